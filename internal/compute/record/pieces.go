package record

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// Cut returns some consecutive rows of a cloud, in the same memory.
func Cut(cloud *geom.Cloud, start, end int) *geom.Cloud {
	return WithArrays(cloud, end-start, func(_ int, own geom.Array) any {
		width := Width(own.Shape)
		return reflect.ValueOf(own.Data).Slice(start*width, end*width).Interface()
	})
}

// DescribedLike returns a piece's arrays with all that belongs to the whole cloud, which the first piece has.
func DescribedLike(piece, first *geom.Cloud) *geom.Cloud {
	described := *first
	described.Points, described.Colors, described.Attributes = piece.Points, piece.Colors, piece.Attributes
	return &described
}

// CheckedPieces yields a source's pieces, or an error for one that is not valid or not like the others.
// Each is described like the whole. It yields at least one, and an empty one only if there are no points.
func CheckedPieces(ctx context.Context, src geom.Source) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		var first, schema *geom.Cloud
		for piece, err := range src.Pieces(ctx) {
			if err == nil {
				err = piece.Validate()
			}
			if err == nil && schema != nil && piece.Len() > 0 && !AreAlike(piece, schema) {
				err = errors.New("the pieces of a cloud differ in their types, colours or attributes")
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if first == nil {
				first = Make(piece, 0)
				first.RowSplits = slices.Clone(piece.RowSplits)
			}
			if piece.Len() == 0 {
				continue
			}
			described := DescribedLike(piece, first)
			if schema == nil {
				schema = Make(described, 0)
			}
			if !yield(described, nil) {
				return
			}
		}
		if first == nil {
			first = geom.NewCloud[float32](nil)
		}
		if schema == nil {
			yield(first, nil)
		}
	}
}

// AreAlike reports whether the arrays of two clouds have the same types, and rows of the same shapes.
func AreAlike(a, b *geom.Cloud) bool {
	return slices.EqualFunc(Arrays(a), Arrays(b), func(a, b geom.Array) bool {
		return ElementType(a.Data) == ElementType(b.Data) && slices.Equal(a.Shape[1:], b.Shape[1:])
	})
}
