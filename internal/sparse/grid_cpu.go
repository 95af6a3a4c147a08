package sparse

import (
	"context"

	"github.com/voxcast/voxcast/internal/lattice"
	"github.com/voxcast/voxcast/internal/parallel"
	"github.com/voxcast/voxcast/internal/prim"
	"github.com/voxcast/voxcast/internal/resident"
)

const blockSize = 1 << 13

func fillCPU[T prim.Float](ctx context.Context, grid *Grid, l lattice.Lattice, points *resident.Array[T], colors *resident.Array[float32]) error {
	groups, err := lattice.GroupCPU(ctx, l, points.Host)
	if err != nil {
		return err
	}
	voxels := len(groups.Starts) - 1
	cells, err := groups.Cells(ctx, groups.Starts[:voxels])
	if err != nil {
		return err
	}
	grid.Dropped = l.Points() - len(groups.Order)
	grid.Cells = resident.OnCPU(points.Device, cells)
	grid.Counts = resident.OnCPU(points.Device, make([]uint32, voxels))
	if colors != nil {
		grid.Colors = resident.OnCPU(points.Device, make([]float32, 3*voxels))
	}
	return parallel.For(ctx, voxels, blockSize, func(_, first, end int) {
		for voxel := first; voxel < end; voxel++ {
			members := groups.Order[groups.Starts[voxel]:groups.Starts[voxel+1]]
			grid.Counts.Host[voxel] = uint32(len(members))
			if colors != nil {
				meanColor(grid.Colors.Host[3*voxel:], colors.Host, members)
			}
		}
	})
}

func meanColor(mean, colors []float32, members []uint32) {
	var sum [3]float64
	for _, point := range members {
		for channel, value := range colors[3*int(point):][:3] {
			if value > 0 { // not NaN either
				sum[channel] += float64(min(value, 1))
			}
		}
	}
	for channel := range sum {
		mean[channel] = float32(sum[channel] / float64(len(members)))
	}
}
