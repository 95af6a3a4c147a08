package occupancy

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

const (
	labelBits = 16
	// MaxLabel is the highest label.
	MaxLabel = 1<<labelBits - 1
	voteBits = cellBits + labelBits + 1 // the spare bit is for the sort's void key
)

// Vote is one point's label for its cell.
type Vote = uint64

// NoVote counts for nothing. It is the sort's void key.
const NoVote = ^Vote(0)

// NewVote returns the vote for a label from 0 to MaxLabel.
func NewVote(cell, label int32) Vote { return Vote(cell)<<labelBits | Vote(label) }

// Labels returns the commonest label of each occupied cell, the lowest of equals, and -1 for cells without one.
// It overwrites votes, and no scan may come after it.
func (m *Map) Labels(ctx context.Context, states []uint8, votes []Vote) ([]int32, error) {
	labels := make([]int32, len(states))
	if err := parallel.For(ctx, len(labels), wordsPerTask*cellsPerWord, func(_, start, end int) {
		for cell := start; cell < end; cell++ {
			labels[cell] = -1
		}
	}); err != nil {
		return nil, err
	}
	return labels, m.elect(ctx, votes, 0, int32(len(states)), func(winners []int32) {
		for i := 0; i < len(winners); i += 2 {
			if cell := winners[i]; cell >= 0 && states[cell] == Occupied {
				labels[cell] = winners[i+1]
			}
		}
	})
}

// elect takes the votes for a range of cells, and halves that range while the device has no room for them.
// The host counts for a single cell that is still too much.
func (m *Map) elect(ctx context.Context, votes []Vote, first, end int32, announce func(winners []int32)) error {
	winners, err := m.store.elect(ctx, votes)
	if errors.Is(err, gpu.ErrTooLarge) && end-first == 1 {
		winners, err = new(cpuStore).elect(ctx, votes)
	}
	if !errors.Is(err, gpu.ErrTooLarge) {
		announce(winners)
		return err
	}
	middle, lower := first+(end-first)/2, 0
	for i, vote := range votes {
		if vote < NewVote(middle, 0) {
			votes[i], votes[lower] = votes[lower], vote
			lower++
		}
		if i%maxBatch == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if err := m.elect(ctx, votes[:lower], first, middle, announce); err != nil {
		return err
	}
	return m.elect(ctx, votes[lower:], middle, end, announce)
}
