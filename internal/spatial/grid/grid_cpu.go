package grid

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

const blockSize = 1 << 13

func fillCPU[T prim.Float](ctx context.Context, grid *Grid, members *reduce.Groups, l cells.Lattice, points *device.Array[T], colors *device.Array[float32], mode ColorMode) error {
	groups, err := cells.GroupCPU(ctx, l, points.Host)
	if err != nil {
		return err
	}
	voxels := len(groups.Starts) - 1
	cells, err := groups.Cells(ctx, groups.Starts[:voxels])
	if err != nil {
		return err
	}
	grid.Dropped = l.Points() - len(groups.Order)
	members.Order, members.Splits = device.OnCPU(points.Device, groups.Order), device.OnCPU(points.Device, groups.Starts)
	grid.Cells = device.OnCPU(points.Device, cells)
	grid.Counts = device.OnCPU(points.Device, memory.Large[uint32](voxels))
	if colors != nil {
		grid.Colors = device.OnCPU(points.Device, memory.Large[float32](3*voxels))
	}
	return parallel.For(ctx, voxels, blockSize, func(_, first, end int) {
		for voxel := first; voxel < end; voxel++ {
			rows := groups.Order[groups.Starts[voxel]:groups.Starts[voxel+1]]
			grid.Counts.Host[voxel] = uint32(len(rows))
			if colors != nil {
				for channel, sum := range sumColors(ctx, colors.Host, rows, mode) {
					grid.Colors.Host[3*voxel+channel] = colorOf(sum, uint32(len(rows)), mode)
				}
			}
		}
	})
}

// colorScale is finer than a GPU's, and loses no bit of an 8-bit colour.
const colorScale = 1 << 32

func sumColors(ctx context.Context, colors []float32, members []uint32, mode ColorMode) (sums [3]uint64) {
	for i, point := range members {
		if (i+1)%blockSize == 0 && ctx.Err() != nil { // one voxel may hold every point
			break
		}
		for channel, value := range colors[3*int(point):][:3] {
			if !(value > 0) { // NaN too
				value = 0
			} else if value > 1 {
				value = 1
			}
			switch mode {
			case Min:
				sums[channel] = max(sums[channel], uint64(^math.Float32bits(value)))
			case Max:
				sums[channel] = max(sums[channel], uint64(math.Float32bits(value)))
			default:
				sums[channel] += uint64(int64(value * colorScale))
			}
		}
	}
	return sums
}

func colorOf(sum uint64, count uint32, mode ColorMode) float32 {
	switch mode {
	case Min:
		return math.Float32frombits(^uint32(sum))
	case Max:
		return math.Float32frombits(uint32(sum))
	case Sum:
		return float32(float64(sum) / colorScale)
	default:
		return float32(float64(sum) / colorScale / float64(count))
	}
}

func colorSumsCPU(ctx context.Context, members reduce.Groups, colors *device.Array[float32], mode ColorMode) ([]uint64, error) {
	sums, starts := make([]uint64, 3*members.Len()), members.Splits.Host
	return sums, parallel.For(ctx, members.Len(), blockSize, func(_, first, end int) {
		for voxel := first; voxel < end; voxel++ {
			*(*[3]uint64)(sums[3*voxel:]) = sumColors(ctx, colors.Host, members.Order.Host[starts[voxel]:starts[voxel+1]], mode)
		}
	})
}
