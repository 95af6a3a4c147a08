package table

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"iter"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/record"
)

// plainRunBytes keeps word of progress coming while a large file is read.
const plainRunBytes = 256 << 20

// Runs yields the points as records if a layout can describe them, and else as pieces. See record.Reader.
func (t *Table) Runs(ctx context.Context, end int) iter.Seq2[record.Run, error] {
	return func(yield func(record.Run, error) bool) {
		layout, err := t.layout(ctx, end)
		switch {
		case err != nil:
			yield(record.Run{}, err)
		case layout == nil:
			for piece, err := range t.PiecesBelow(ctx, end) {
				run := record.Run{Piece: piece}
				if err == nil {
					run.Rows = piece.Len()
				}
				if !yield(run, err) {
					return
				}
			}
		case t.Compressed:
			t.decompressedRuns(ctx, layout, yield)
		default:
			t.plainRuns(ctx, layout, yield)
		}
	}
}

func (t *Table) decompressedRuns(ctx context.Context, layout *record.Layout, yield func(record.Run, error) bool) {
	pass, err := t.begin(ctx)
	if err != nil {
		yield(record.Run{}, err)
		return
	}
	for left, more := t.Rows, true; left > 0 && more; {
		rows, release, err := pass.Batch()
		if err = cmp.Or(EndIsTruncation(err), ctx.Err()); err != nil {
			yield(record.Run{}, err)
			return
		}
		run, isKept := record.Run{Rows: len(rows) / layout.Stride, Layout: layout, Records: bytes.NewReader(rows)}, false
		run.Keep = func() func() {
			isKept = true
			return release
		}
		if left, more = left-run.Rows, yield(run, nil); !isKept {
			release()
		}
	}
}

// plainRuns yields the last run only if the rest of the file is sound.
func (t *Table) plainRuns(ctx context.Context, layout *record.Layout, yield func(record.Run, error) bool) {
	stride := int64(layout.Stride)
	for done := 0; done < t.Rows; {
		rows := min(t.Rows-done, plainRunBytes/layout.Stride)
		run := record.Run{Rows: rows, Layout: layout, Records: io.NewSectionReader(t.Records, int64(done)*stride, int64(rows)*stride)}
		err := ctx.Err()
		if done += rows; err == nil && done == t.Rows && t.CheckRest != nil {
			err = t.CheckRest(ctx)
		}
		if !yield(run, err) || err != nil {
			return
		}
	}
}

// layout returns where the arrays that are numbered below end lie in the first part, or nil if that is not enough.
func (t *Table) layout(ctx context.Context, end int) (*record.Layout, error) {
	if (t.Records == nil && !t.Compressed) || t.Grid != nil || t.Rows == 0 || (t.harmonic && end > record.Colors) {
		return nil, nil
	}
	layout := &record.Layout{Stride: t.Strides[0]}
	for array, field := range t.fields(end) {
		if slices.ContainsFunc(field.Columns, func(c record.Column) bool { return c.Part != 0 }) {
			return nil, nil
		}
		slot := record.Slot{Array: array, Count: 1}
		if array == record.Colors {
			var err error
			if slot.White, err = t.findWhite(ctx); err != nil {
				return nil, err
			}
		}
		for slot.Component, slot.Column = range field.Columns {
			slot.BigEndian = slot.BigEndian && slot.Type.Size() > 1
			layout.Add(slot)
		}
	}
	return layout, nil
}
