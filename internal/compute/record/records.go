package record

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

const (
	// blockBytes of records are made while as many are in use, and one core makes taskBytes of them at a time.
	blockBytes, taskBytes = 8 << 20, 256 << 10
	// firstRows is the most points that a plan is shown.
	firstRows = 4096
)

// Records makes the pass of an Encoder over any source. Where the source has none, all cores encode the records, or
// copy them if they are stored in the very layout that is wanted. Calls of use never overlap.
func Records(ctx context.Context, src geom.Source, plan func(first *geom.Cloud) (*Layout, error), use func(records []byte) error) error {
	if encoder := EncoderOf(src); encoder != nil {
		return encoder.Records(ctx, plan, use)
	}
	e := &hostEncoder{ctx: ctx, plan: plan, use: use, ready: blocks.Get().(*[]byte), spare: blocks.Get().(*[]byte)}
	defer blocks.Put(e.ready)
	defer blocks.Put(e.spare)
	*e.ready = (*e.ready)[:0]
	var err error
	if reader := ReaderOf(src); reader != nil {
		err = e.addRuns(reader)
	} else {
		err = e.addPieces(src)
	}
	if err != nil {
		return err
	}
	return e.useReady()
}

// blocks serve one pass after another, since a batch makes thousands.
var blocks = sync.Pool{New: func() any { return new([]byte) }}

type hostEncoder struct {
	ctx  context.Context
	plan func(first *geom.Cloud) (*Layout, error)
	use  func(records []byte) error

	layout *Layout
	// ready holds the records that have yet to be used.
	ready, spare *[]byte
	scratches    sync.Pool
}

func (e *hostEncoder) addPieces(src geom.Source) error {
	for piece, err := range CheckedPieces(e.ctx, src) {
		if err == nil && e.layout == nil {
			e.layout, err = e.plan(Cut(piece, 0, min(piece.Len(), firstRows)))
		}
		if err == nil {
			err = e.addPiece(piece)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *hostEncoder) addPiece(piece *geom.Cloud) error {
	arrays := Arrays(piece)
	return e.add(piece.Len(), e.layout.Stride, func(records []byte, row int) error { return e.layout.Encode(records, arrays, row) })
}

func (e *hostEncoder) addRuns(reader *Reader) error {
	schema, err := reader.Schema(e.ctx)
	if err != nil {
		return err
	}
	for run, err := range reader.Runs(e.ctx, math.MaxInt) {
		if err == nil && e.layout == nil {
			err = e.planFor(run, schema)
		}
		if err == nil {
			err = e.addRun(run, schema)
		}
		if err != nil {
			return err
		}
	}
	if e.layout == nil {
		_, err = e.plan(schema)
	}
	return err
}

func (e *hostEncoder) planFor(run Run, schema *geom.Cloud) (err error) {
	var first *geom.Cloud
	if run.Piece != nil {
		rows := min(run.Rows, firstRows)
		arrays := Arrays(Cut(run.Piece, 0, rows))
		first = WithArrays(schema, rows, func(array int, _ geom.Array) any { return arrays[array].Data })
	} else {
		rows := min(run.Rows, firstRows, max(1, taskBytes/run.Layout.Stride))
		records := make([]byte, rows*run.Layout.Stride)
		if _, err := run.Records.ReadAt(records, 0); err != nil {
			return err
		}
		first = Make(schema, rows)
		run.Layout.Decode(Arrays(first), 0, records)
	}
	e.layout, err = e.plan(first)
	return err
}

// scratch is where one core decodes stored records.
type scratch struct {
	stored []byte
	rows   int
	arrays []geom.Array
}

func (e *hostEncoder) addRun(run Run, schema *geom.Cloud) error {
	if run.Piece != nil {
		return e.addPiece(run.Piece)
	}
	stride := run.Layout.Stride
	if run.Layout.isCopyOf(e.layout) {
		return e.add(run.Rows, stride, func(records []byte, row int) error {
			_, err := run.Records.ReadAt(records, int64(row)*int64(stride))
			return err
		})
	}
	return e.add(run.Rows, max(stride, e.layout.Stride), func(records []byte, row int) error {
		s, _ := e.scratches.Get().(*scratch)
		rows := len(records) / e.layout.Stride
		if s == nil || s.rows < rows {
			s = &scratch{rows: rows, arrays: Arrays(Make(schema, rows))}
		}
		defer e.scratches.Put(s)
		s.stored = slices.Grow(s.stored[:0], rows*stride)[:rows*stride]
		if _, err := run.Records.ReadAt(s.stored, int64(row)*int64(stride)); err != nil {
			return err
		}
		run.Layout.Decode(s.arrays, 0, s.stored)
		return e.layout.Encode(records, s.arrays, 0)
	})
}

// add has all cores fill so many records, block by block, while the block before is in use.
// RowBytes is the size of the largest record that fill handles.
func (e *hostEncoder) add(rows, rowBytes int, fill func(records []byte, row int) error) error {
	stride := e.layout.Stride
	for done := 0; done < rows; {
		count := min(rows-done, max(1, blockBytes/stride))
		block := slices.Grow((*e.spare)[:0], count*stride)[:count*stride]
		if err := parallel.Both(e.useReady, func() error {
			return parallel.Try(e.ctx, count, max(1, taskBytes/rowBytes), func(_, start, end int) error {
				return fill(block[start*stride:end*stride], done+start)
			})
		}); err != nil {
			return err
		}
		*e.ready, *e.spare, done = block, *e.ready, done+count
	}
	return nil
}

func (e *hostEncoder) useReady() error {
	if len(*e.ready) == 0 {
		return nil
	}
	return e.use(*e.ready)
}

// isCopyOf reports whether two layouts have the same values in the same places, and no bit that is not a value's.
func (l *Layout) isCopyOf(other *Layout) bool {
	values, used := l.values(), 0
	for _, s := range values {
		used += cmp.Or(bits.OnesCount8(s.Mask), 8*s.Type.Size())
	}
	return l.Stride == other.Stride && used == 8*l.Stride && slices.Equal(values, other.values())
}

// values returns a slot for each value, in the order of the record.
func (l *Layout) values() (values []Slot) {
	for _, s := range l.Slots {
		for i, column := range s.Repeat(s.Count) {
			values = append(values, Slot{Array: s.Array, Component: s.Component + i, Count: 1, Column: column, White: s.White})
		}
	}
	slices.SortFunc(values, func(a, b Slot) int { return cmp.Or(a.Offset-b.Offset, int(a.Mask)-int(b.Mask)) })
	return values
}
