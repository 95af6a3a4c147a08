package discs

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// A visit is a block's slot, and its discs among those of a batch.
type visit struct{ slot, first, end, _ uint32 }

// fuseGPU sends the blocks' discs in batches, each of which needs one launch.
func (c *cover) fuseGPU(ctx context.Context, v *tsdf.Volume, how blend, l *lists, slots []uint32) error {
	const placedBytes, batchBytes = 48, 32 << 20
	most := int(min(batchBytes, v.Device.GPU.Budget()/16) / placedBytes)
	var batch []placed
	for first, end := 0, 0; first < len(slots); first = end {
		base := l.starts[first]
		for end++; end < len(slots) && l.starts[end+1]-base <= most; {
			end++
		}
		batch = parallel.Reuse(batch, l.starts[end]-base)
		visits := make([]visit, end-first)
		if err := parallel.For(ctx, len(visits), 64, func(_, start, stop int) {
			for i := first + start; i < first+stop; i++ {
				visits[i-first] = visit{slot: slots[i], first: uint32(l.starts[i] - base), end: uint32(l.starts[i+1] - base)}
				c.placeAll(l.Blocks[i], l.rows[l.starts[i]:l.starts[i+1]], how.Truncation, batch[l.starts[i]-base:])
			}
		}); err != nil {
			return err
		}
		if err := v.Device.GPU.Run(ctx, func(j *gpu.Job) error {
			j.RoundSizes()
			j.Launch(fuseKernel.With("COLOR", v.Colored), len(visits)*tsdf.Samples/gpu.Threads, how, gpu.Arrays{
				"visits": gpu.Upload(j, device.Reinterpret[uint32](visits)), "discs": gpu.Upload(j, device.Reinterpret[float32](batch)),
				"distances": v.Distance.Buffer, "weights": v.Weight.Buffer, "colors": v.Color.Buffer,
			})
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}
