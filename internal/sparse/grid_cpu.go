package sparse

import (
	"context"

	"github.com/voxcast/voxcast/internal/lattice"
	"github.com/voxcast/voxcast/internal/parallel"
	"github.com/voxcast/voxcast/internal/pool"
	"github.com/voxcast/voxcast/internal/prim"
	"github.com/voxcast/voxcast/internal/resident"
)

const blockSize = 1 << 13

func fillCPU[T prim.Float](ctx context.Context, grid *Grid, members *pool.Groups, l lattice.Lattice, points *resident.Array[T], colors *resident.Array[float32], mode ColorMode) error {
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
	members.Order, members.Splits = resident.OnCPU(points.Device, groups.Order), resident.OnCPU(points.Device, groups.Starts)
	grid.Cells = resident.OnCPU(points.Device, cells)
	grid.Counts = resident.OnCPU(points.Device, make([]uint32, voxels))
	if colors != nil {
		grid.Colors = resident.OnCPU(points.Device, make([]float32, 3*voxels))
	}
	return parallel.For(ctx, voxels, blockSize, func(_, first, end int) {
		for voxel := first; voxel < end; voxel++ {
			rows := groups.Order[groups.Starts[voxel]:groups.Starts[voxel+1]]
			grid.Counts.Host[voxel] = uint32(len(rows))
			if colors != nil {
				poolColor(grid.Colors.Host[3*voxel:], colors.Host, rows, mode)
			}
		}
	})
}

func poolColor(pooled, colors []float32, members []uint32, mode ColorMode) {
	var sum [3]float64
	low, high := [3]float32{1, 1, 1}, [3]float32{}
	for _, point := range members {
		for channel, value := range colors[3*int(point):][:3] {
			if !(value > 0) { // NaN too
				value = 0
			}
			switch value = min(value, 1); mode {
			case Min:
				low[channel] = min(low[channel], value)
			case Max:
				high[channel] = max(high[channel], value)
			default:
				sum[channel] += float64(value)
			}
		}
	}
	for channel, total := range sum {
		pooled[channel] = [...]float32{Mean: float32(total / float64(len(members))), Min: low[channel], Max: high[channel], Sum: float32(total)}[mode]
	}
}
