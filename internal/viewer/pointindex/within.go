package pointindex

import (
	"context"
	"iter"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// pieceRows of nodes are read at once, on all cores.
const pieceRows = 1 << 19

// Source returns every point in the source's order, but for those that are known to be unreadable; see State.Problems.
// It does not wait for the index, and may be used until Close.
func (ix *Index) Source() geom.Source {
	spans, isAll := ix.source.sound()
	switch {
	case isAll:
		return ix.source.Source
	case spans == nil:
		return ix.source.schema
	}
	return ix.source.stored.Only(spans).Source()
}

// Within returns the finite points of Source that lie in a region, in no stated order.
// A pass reads only the nodes that meet it, or only the tiles while the index is not complete.
func (ix *Index) Within(region Region) geom.Source { return &within{ix, region} }

type within struct {
	index  *Index
	region Region
}

// Pieces makes it a geom.Source.
func (w *within) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		tree := w.index.Tree()
		pieces := w.fromSource(ctx)
		if tree.IsComplete {
			pieces = tree.pieces(ctx, tree.In(w.region))
		}
		isEmpty := true
		for piece, err := range pieces {
			if err != nil {
				yield(nil, err)
				return
			}
			if piece = w.inside(piece); piece.Len() > 0 {
				if isEmpty = false; !yield(piece, nil) {
					return
				}
			}
		}
		if isEmpty {
			yield(record.Make(tree.Schema, 0), nil)
		}
	}
}

func (w *within) fromSource(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		src := w.index.Source()
		if reader := record.ReaderOf(src); reader != nil {
			narrowed, err := reader.Within(ctx, w.region)
			if err != nil {
				yield(nil, err)
				return
			}
			src = narrowed.Source()
		}
		record.CheckedPieces(ctx, src)(yield)
	}
}

func (w *within) inside(piece *geom.Cloud) *geom.Cloud {
	var rows []uint32
	for row := range piece.Len() {
		if p := piece.Point(row); p.IsFinite() && w.region(geom.Box{Min: p, Max: p}) {
			rows = append(rows, uint32(row))
		}
	}
	return device.TakeRows(piece, rows)
}

// pieces yields the points of some nodes of a complete tree. They come by block, so that the source is read at most once.
func (t *Tree) pieces(ctx context.Context, keys []Key) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		reads, _ := t.readsOf(keys) // They all exist.
		for len(reads) > 0 {
			rows := 0
			count := slices.IndexFunc(reads, func(r partRead) bool { rows += int(r.count); return rows >= pieceRows }) + 1
			if count == 0 {
				count = len(reads)
			}
			piece, err := t.read(ctx, reads[:count])
			if !yield(piece, err) || err != nil {
				return
			}
			reads = reads[count:]
		}
	}
}
