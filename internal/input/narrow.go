package input

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/record"
)

// CanNarrow reports whether the item's files may say where their points lie.
func (item *Item) CanNarrow() bool {
	reader := record.ReaderOf(item.Points)
	return reader != nil && reader.Index != nil
}

// Narrow leaves out of an item's Points the tiles and the COPC nodes that do not meet a region. Doing so before the
// device is chosen lets the choice, and the reading ahead, go by what is left.
func (r *Reader) Narrow(ctx context.Context, item *Item, region record.Region) error {
	if !item.CanNarrow() {
		return nil
	}
	whole := record.ReaderOf(item.Points)
	near, err := whole.Within(ctx, region)
	if err != nil {
		return err
	}
	if item.file != nil {
		r.warn(item.file.Warnings()...)
	}
	if near != whole {
		item.whole, item.Points, item.Skipped = item.Points, near.Source(), whole.Len-near.Len
	}
	return nil
}

// Widen undoes Narrow, and reports whether there was anything to undo.
func (r *Reader) Widen() (wasNarrow bool) {
	for _, item := range r.opened {
		if item.whole != nil {
			item.Points, item.whole, item.Skipped, wasNarrow = item.whole, nil, 0, true
		}
	}
	return wasNarrow
}

// ShareRead returns the fraction of the points that Narrow has left.
func (r *Reader) ShareRead() float64 {
	at := slices.IndexFunc(r.opened, func(item *Item) bool { return item.whole != nil })
	if at < 0 {
		return 1
	}
	return 1 - float64(r.opened[at].Skipped)/float64(record.ReaderOf(r.opened[at].whole).Len)
}
