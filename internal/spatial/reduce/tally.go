package reduce

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
)

// Tally finds the Majority of one voxel whose points come a block at a time. Its zero value has no votes.
type Tally struct {
	labels map[string]*candidate
	best   candidate
}

// Add counts the labels of the next points, which are one group. First is the number of their first row in the voxel.
func (t *Tally) Add(ctx context.Context, g Groups, labels *device.Column, first int) error {
	votes, err := withWords(ctx, labels, func(w words) ([]uint32, error) { return w.votes(ctx, g, labelBits(labels)) })
	if err != nil {
		return err
	}
	values, err := labels.Read(ctx)
	if err != nil {
		return err
	}
	if t.labels == nil {
		t.labels = map[string]*candidate{}
	}
	for row, count := range votes {
		if count == 0 {
			continue
		}
		label := values[row*labels.RowBytes():][:labels.RowBytes()]
		own := t.labels[string(label)]
		if own == nil {
			own = &candidate{row: uint32(first + row)}
			t.labels[string(label)] = own
		}
		if own.score += float64(count); own.score > t.best.score || own.score == t.best.score && own.row < t.best.row {
			t.best = *own
		}
	}
	return nil
}

// Winner returns the row of the first point with the most common label.
func (t *Tally) Winner() int { return int(t.best.row) }
