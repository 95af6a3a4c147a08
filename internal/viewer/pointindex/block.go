package pointindex

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/octree"
)

// One core takes taskRows at a time, and holds the coordinates of stretchRows.
const taskRows, stretchRows = 32 << 10, 1 << 10

// block is some consecutive points of the source, as its file stores them if that can be.
type block struct {
	record.Span
	layout  *record.Layout
	records []byte
}

func newBuffer(size int) []byte { return memory.Large[byte](size) }

func each(blocks []*block) iter.Seq2[*block, error] {
	return func(yield func(*block, error) bool) {
		for _, b := range blocks {
			if !yield(b, nil) {
				return
			}
		}
	}
}

// appendPoints adds x, y and z of each.
func (b *block) appendPoints(points []float64) []float64 {
	start := len(points)
	points = slices.Grow(points, 3*b.Rows)[:start+3*b.Rows]
	b.layout.Only(record.Colors).Decode([]geom.Array{geom.NewArray(points[start:], b.Rows, 3)}, 0, b.records)
	return points
}

// extents are the boxes around the finite points that lie in the cube, and around all.
type extents struct{ inside, all geom.Box }

func noExtents() extents { return extents{geom.EmptyBox(), geom.EmptyBox()} }

func (e extents) union(other extents) extents {
	return extents{e.inside.Union(other.inside), e.all.Union(other.all)}
}

// encode fills codes with those of the points.
func (b *block) encode(ctx context.Context, space octree.Space, codes []octree.Code) (extents, error) {
	layout, found := b.layout.Only(record.Colors), make([]extents, parallel.Blocks(b.Rows, taskRows))
	err := parallel.For(ctx, b.Rows, taskRows, func(task, start, end int) {
		encoder, points := space.Encoder(), make([]float64, 3*stretchRows)
		arrays := []geom.Array{geom.NewArray(points, stretchRows, 3)}
		for ; start < end; start += stretchRows {
			stop := min(end, start+stretchRows)
			layout.Decode(arrays, 0, b.records[start*layout.Stride:stop*layout.Stride])
			encoder.Encode(codes[start:stop], points)
		}
		found[task] = extents{encoder.Inside, encoder.Inside.Union(encoder.Strays)}
	})
	whole := noExtents()
	for _, own := range found {
		whole = whole.union(own)
	}
	return whole, err
}

func (b *block) run() record.Run {
	return record.Run{Rows: b.Rows, Layout: b.layout, Records: bytes.NewReader(b.records)}
}

// gather returns a block of some rows.
func (b *block) gather(rows []uint32) *block {
	some := &block{record.Span{Rows: len(rows)}, b.layout, make([]byte, len(rows)*b.layout.Stride)}
	device.GatherRows(some.records, b.records, rows, b.layout.Stride)
	return some
}

func (b *block) decode(schema *geom.Cloud) *geom.Cloud {
	cloud := record.Make(schema, b.Rows)
	b.layout.Decode(record.Arrays(cloud), 0, b.records)
	return cloud
}

var errStopped = errors.New("no more blocks are wanted")

// cutter makes blocks of runs.
type cutter struct {
	*source
	most   int
	buffer func(size int) []byte
	yield  func(*block) bool
	// isOneFile says that the rows are not numbered as the source's.
	isOneFile bool

	// next is the row that follows the open block, which has room up to end.
	next, end int
	open      *block
}

func (c *cutter) cut(ctx context.Context, runs iter.Seq2[record.Run, error]) error {
	for run, err := range runs {
		if err != nil {
			return err
		}
		for first := 0; first < run.Rows; {
			if c.open == nil {
				c.begin(run)
			}
			rows, stride := min(run.Rows-first, c.end-c.next), c.open.layout.Stride
			if rows <= 0 {
				return errors.New("the cloud has more points than it counts")
			}
			if err := c.fill(ctx, c.open.records[c.open.Rows*stride:][:rows*stride], run, first); err != nil {
				return err
			}
			first, c.next, c.open.Rows = first+rows, c.next+rows, c.open.Rows+rows
			if c.next == c.end && !c.flush() {
				return errStopped
			}
		}
	}
	return ctx.Err()
}

// begin keeps a file's own layout, unless decoding would swap its bytes.
func (c *cutter) begin(run record.Run) {
	layout := run.Layout
	if c.stored == nil || layout == nil || slices.ContainsFunc(layout.Slots, func(s record.Slot) bool { return s.BigEndian }) {
		layout = c.plain
	}
	switch c.end = c.next + c.most; {
	case c.isOneFile:
	case c.stored != nil:
		c.end = min(c.end, c.fileAt(c.next).End())
	case c.rows >= 0:
		c.end = min(c.end, c.rows)
	}
	c.open = &block{record.Span{First: c.next}, layout, c.buffer((c.end - c.next) * layout.Stride)}
}

func (c *cutter) fill(ctx context.Context, records []byte, run record.Run, first int) error {
	stride := c.open.layout.Stride
	if c.open.layout != c.plain {
		return device.ReadRecords(ctx, io.NewSectionReader(run.Records, int64(first)*int64(stride), int64(len(records))), records)
	}
	return parallel.Try(ctx, len(records)/stride, taskRows, func(_, start, end int) error {
		piece, row := run.Piece, first+start
		if piece == nil {
			stored := &block{record.Span{Rows: end - start}, run.Layout, make([]byte, (end-start)*run.Layout.Stride)}
			if n, err := run.Records.ReadAt(stored.records, int64(row)*int64(run.Layout.Stride)); n < len(stored.records) {
				return err
			}
			piece, row = stored.decode(c.schema), 0
		}
		return c.plain.Encode(records[start*stride:end*stride], record.Arrays(piece), row)
	})
}

// flush reports whether more blocks are wanted.
func (c *cutter) flush() bool {
	b := c.open
	if c.open = nil; b == nil || b.Rows == 0 {
		return true
	}
	b.records = b.records[:b.Rows*b.layout.Stride]
	return c.yield(b)
}
