package table

import (
	"bytes"
	"context"
	"io"
	"iter"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// plainRunBytes keeps word of progress coming while a large file is read.
	plainRunBytes = 256 << 20
	// decompressedRunBytes is enough to be worth a transfer to a device.
	decompressedRunBytes = 8 << 20
)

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
			for rows, err := range t.blocks(ctx, min(t.Rows, max(1, decompressedRunBytes/layout.Stride))) {
				run := record.Run{Rows: rows.rows, Layout: layout}
				if err == nil {
					run.Records = bytes.NewReader(rows.parts[0])
				}
				if !yield(run, err) {
					return
				}
			}
		default:
			t.plainRuns(ctx, layout, yield)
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
