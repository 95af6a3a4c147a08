package grid

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// withColored lends work the members of each voxel that have a colour, and their number in all. A voxel that has none
// keeps one member, and so is black.
func withColored(ctx context.Context, members reduce.Groups, cloud *device.Cloud, work func(colored reduce.Groups, count int) error) error {
	if !cloud.Schema.PartlyColored {
		return work(members, members.Order.Len)
	}
	colored, count, err := reduce.Colored(ctx, members, cloud.Columns[record.Colors])
	if err != nil {
		return err
	}
	if colored != members {
		defer colored.Close()
	}
	return work(colored, count)
}

// leaveOutUncolored colours a new grid again, from only the points that have a colour.
func (g *Grid) leaveOutUncolored(ctx context.Context, members reduce.Groups, cloud *device.Cloud, mode ColorMode) error {
	voxels := g.Counts.Len
	if voxels == 0 {
		return nil
	}
	return withColored(ctx, members, cloud, func(colored reduce.Groups, _ int) error {
		colors := cloud.Colors()
		if cloud.Device.GPU != nil {
			return cloud.Device.GPU.Run(ctx, func(j *gpu.Job) error {
				j.Stage("means")
				j.Launch(meansKernel.With("COLORS", true), gpu.Groups(voxels, gpu.Threads), []uint32{uint32(voxels), uint32(mode)}, gpu.Arrays{
					"starts": colored.Splits.Buffer, "counts": j.Alloc(4 * voxels), "sums": addColors(j, colored, colors, mode), "means": g.Colors.Buffer,
				})
				return nil
			})
		}
		return parallel.For(ctx, voxels, blockSize, func(_, first, end int) {
			for voxel := first; voxel < end; voxel++ {
				rows := colored.Order.Host[colored.Splits.Host[voxel]:colored.Splits.Host[voxel+1]]
				for channel, sum := range sumColors(ctx, colors.Host, rows, mode) {
					g.Colors.Host[3*voxel+channel] = colorOf(sum, uint32(len(rows)), mode)
				}
			}
		})
	})
}
