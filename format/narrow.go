package format

import (
	"context"
	"iter"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/record"
)

// reader describes the file's points. Only COPC has an index: the header of any other lone file has no witness.
func (f *File) reader() *record.Reader {
	reader := &record.Reader{Schema: f.schemaWithColorDepth, Len: f.Len(), Runs: f.runs}
	if f.opened != nil && !f.isPart {
		reader.Stored = &record.Stored{
			Files:  []record.File{tileOf(f.name, f).stored(0)},
			Only:   func(spans []record.Span) *record.Reader { return f.only(spans).reader() },
			Octree: f.table.Octree,
		}
	}
	if f.table.Octree != nil {
		reader.Index = &record.Index{
			Parts: func(context.Context, record.Region) ([]record.Part, error) { return f.parts(), nil },
			Only:  func(spans []record.Span) *record.Reader { return f.only(spans).reader() },
		}
	}
	return reader
}

// parts returns a COPC file's nodes, or else one part.
func (f *File) parts() (parts []record.Part) {
	if f.table.Octree != nil {
		tree, err := f.table.Octree()
		if err == nil {
			for _, node := range tree.Nodes {
				parts = append(parts, node.Part)
			}
			return parts
		}
		f.table.Warnf("is read whole, since its COPC octree cannot be used: %v; write it again to repair that", err)
	}
	return []record.Part{{Span: record.Span{Rows: f.Len()}, Box: record.Everywhere}}
}

// only returns a view of some of the file's rows, which needs no closing.
func (f *File) only(spans []record.Span) *File {
	if spans == nil || record.RowsOf(spans) == f.Len() {
		return f
	}
	return &File{
		name: f.name, file: f.file, opened: f.opened, table: f.table.Only(spans), progress: f.progress, closed: f.closed,
		skipAttributes: f.skipAttributes, isPart: true,
	}
}

// reader describes the points of some tiles. It has an index if they are all whole.
func (t *Tiles) reader(tiles []tile) *record.Reader {
	reader := &record.Reader{Schema: t.Schema, Len: rowsOf(tiles), Runs: func(ctx context.Context, end int) iter.Seq2[record.Run, error] {
		return t.pass(ctx, tiles, end, false)
	}}
	if !slices.ContainsFunc(tiles, func(tile tile) bool { return tile.spans != nil }) {
		reader.Index = &record.Index{
			Parts: func(ctx context.Context, region record.Region) ([]record.Part, error) {
				return t.parts(ctx, tiles, region)
			},
			Only: func(spans []record.Span) *record.Reader { return t.reader(tilesIn(tiles, spans)) },
		}
		if !slices.ContainsFunc(tiles, func(tile tile) bool { return tile.info == nil }) {
			reader.Stored = &record.Stored{Only: reader.Index.Only}
			first := 0
			for _, tile := range tiles {
				reader.Stored.Files, first = append(reader.Stored.Files, tile.stored(first)), first+tile.rows
			}
		}
	}
	return reader
}

// stored describes a whole tile whose rows start at first.
func (t tile) stored(first int) record.File {
	file := record.File{Path: t.path, Info: t.info, Starts: t.starts, Part: record.Part{Span: record.Span{First: first, Rows: t.rows}, Box: record.Everywhere}}
	if t.claim != nil && !t.claim.IsWrong {
		file.Box = t.claim.Box
	}
	return file
}

// parts trusts no header if one is known to be wrong, since the same program has probably written them all.
func (t *Tiles) parts(ctx context.Context, tiles []tile, region record.Region) (parts []record.Part, err error) {
	first, trustsHeaders := 0, !slices.ContainsFunc(t.tiles, func(tile tile) bool { return tile.claim != nil && tile.claim.IsWrong })
	for _, tile := range tiles {
		box := record.Everywhere
		if tile.claim != nil && trustsHeaders {
			box = tile.claim.Box
		}
		own := []record.Part{{Span: record.Span{Rows: tile.rows}, Box: box}}
		if tile.hasOctree && (box == record.Everywhere || region(box)) {
			file, err := tile.reopen(ctx, t.options)
			if err != nil {
				return nil, err
			}
			own = file.parts()
			_ = file.Close() // Nothing was written.
		}
		for _, part := range own {
			if part.First += first; part.Box == record.Everywhere {
				part.Box = box
			}
			parts = append(parts, part)
		}
		first += tile.rows
	}
	return parts, nil
}

// tilesIn returns the tiles that have rows in spans. One that has others too lists its own spans.
func tilesIn(tiles []tile, spans []record.Span) (taken []tile) {
	first := 0
	for _, tile := range tiles {
		end := first + tile.rows
		var own []record.Span
		for len(spans) > 0 && spans[0].First < end {
			from, to := max(spans[0].First, first), min(spans[0].End(), end)
			if own = append(own, record.Span{First: from - first, Rows: to - from}); spans[0].End() > end {
				break
			}
			spans = spans[1:]
		}
		if rows := record.RowsOf(own); rows < tile.rows {
			tile.rows, tile.spans = rows, own
		}
		if first = end; tile.rows > 0 {
			taken = append(taken, tile)
		}
	}
	return taken
}
