package output

import (
	"context"
	"iter"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// finitePoints is a source without its points that are NaN or infinite.
type finitePoints struct{ source geom.Source }

func (s finitePoints) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for piece, err := range record.CheckedPieces(ctx, s.source) {
			if err != nil {
				yield(nil, err)
				return
			}
			for row := 0; row == 0 || row < piece.Len(); row += surveyRows {
				if !yield(finiteOf(record.Cut(piece, row, min(piece.Len(), row+surveyRows))), nil) {
					return
				}
			}
		}
	}
}

func finiteOf(piece *geom.Cloud) *geom.Cloud {
	rows := make([]int, 0, piece.Len())
	for row := range piece.Len() {
		if piece.Point(row).IsFinite() {
			rows = append(rows, row)
		}
	}
	if len(rows) == piece.Len() {
		return piece
	}
	return record.WithArrays(piece, len(rows), func(_ int, own geom.Array) any {
		element, width := record.ElementType(own.Data), record.Width(own.Shape)
		kept := element.Make(len(rows) * width)
		to, from, size := record.Bytes(kept), record.Bytes(own.Data), width*element.Size()
		for i, row := range rows {
			copy(to[i*size:], from[row*size:][:size])
		}
		return kept
	})
}
