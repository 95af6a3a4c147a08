package record

import (
	"context"
	"iter"
	"math"
	"runtime"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

type readerHandle = opaque.Handle[Reader]

type readerSource struct {
	readerHandle
	reader *Reader
}

// Source returns the source that carries r. All cores decode its pieces.
func (r *Reader) Source() geom.Source { return &readerSource{opaque.Wrap(r), r} }

// Len returns the number of points.
func (s *readerSource) Len() int { return s.reader.Len }

func (s *readerSource) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		if schema, err := s.reader.Schema(ctx); err != nil {
			yield(nil, err)
		} else {
			decoded(ctx, s.reader.Runs(ctx, math.MaxInt), schema)(yield)
		}
	}
}

// decoded yields runs as at least one piece. Each is described like schema, which has the runs' arrays.
func decoded(ctx context.Context, runs iter.Seq2[Run, error], schema *geom.Cloud) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		storage, isEmpty := Make(schema, 0), true
		for run, err := range runs {
			if isEmpty = false; err != nil {
				yield(nil, err)
				return
			}
			if run.Piece != nil {
				if !yield(DescribedLike(run.Piece, schema), nil) {
					return
				}
				continue
			}
			most := min(run.Rows, max(1, 4*runtime.GOMAXPROCS(0)*taskBytes/run.Layout.Stride))
			if storage.Len() < most {
				storage = Make(schema, most)
			}
			for first := 0; first < run.Rows; first += most {
				piece := Cut(storage, 0, min(most, run.Rows-first))
				if err := run.decodeInto(ctx, piece, first); !yield(piece, err) || err != nil {
					return
				}
			}
		}
		if isEmpty {
			yield(storage, nil)
		}
	}
}

// decodeInto fills a piece with the records from the first given.
func (r Run) decodeInto(ctx context.Context, piece *geom.Cloud, first int) error {
	arrays, stride := Arrays(piece), r.Layout.Stride
	return parallel.Try(ctx, piece.Len(), max(1, taskBytes/stride), func(_, start, end int) error {
		stored := blocks.Get().(*[]byte)
		defer blocks.Put(stored)
		*stored = slices.Grow((*stored)[:0], (end-start)*stride)[:(end-start)*stride]
		if n, err := r.Records.ReadAt(*stored, int64(first+start)*int64(stride)); n < len(*stored) {
			return err
		}
		r.Layout.Decode(arrays, start, *stored)
		return nil
	})
}
