package tsdf

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// A Forecast goes on counting blocks after a refusal, so that the size it names fits the frames to come as well.
// It holds no samples, and doubles its blocks whenever they get too many to list quickly.
type Forecast struct {
	refusal TooLarge
	coarse  Layout
	blocks  Directory
}

// NewForecast starts from the blocks of a volume that has refused to grow.
func NewForecast(v *Volume, refusal *TooLarge) *Forecast {
	f := &Forecast{refusal: *refusal, coarse: v.Layout}
	for _, b := range v.Blocks {
		f.blocks.Insert(b)
	}
	return f
}

// Add counts valid frames.
func (f *Forecast) Add(ctx context.Context, frames []Frame) error {
	const mostArea = 4096
	for batch := range slices.Chunk(frames, BatchFrames) {
		for i := range batch {
			for {
				b := newBand(f.coarse, &batch[i])
				if e := b.extent(0, b.tileRows()); e.area <= mostArea && e.reach < MaxBlock && f.blocks.Len() <= max(4*f.refusal.Most, mostArea) {
					break
				}
				if !f.coarsen() {
					return nil
				}
			}
		}
		found := make([]Directory, len(batch))
		if err := parallel.For(ctx, len(batch), 1, func(i, _, _ int) {
			b := newBand(f.coarse, &batch[i])
			b.addBlocks(&found[i], 0, b.tileRows())
		}); err != nil {
			return err
		}
		for _, ofFrame := range found {
			for _, b := range ofFrame.Blocks {
				f.blocks.Insert(b)
			}
		}
	}
	return nil
}

// coarsen doubles the blocks, unless that passes the largest size.
func (f *Forecast) coarsen() bool {
	if cells.CheckSize(2*f.coarse.Size) != nil {
		f.refusal.Blocks = math.Inf(1)
		return false
	}
	fine := f.blocks.Blocks
	f.coarse.Size, f.coarse.Truncation, f.blocks = 2*f.coarse.Size, 2*f.coarse.Truncation, Directory{}
	for _, b := range fine {
		f.blocks.Insert(Block{b[0] >> 1, b[1] >> 1, b[2] >> 1})
	}
	return true
}

// Refusal returns the one that holds for all that has been counted.
func (f *Forecast) Refusal() *TooLarge {
	refusal, times := f.refusal, f.coarse.Size/f.refusal.Layout.Size
	refusal.Blocks = max(refusal.Blocks, float64(f.blocks.Len())*times*times)
	return &refusal
}
