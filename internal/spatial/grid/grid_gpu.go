package grid

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

func fillGPU[T prim.Float](ctx context.Context, grid *Grid, members *reduce.Groups, l cells.Lattice, points *device.Array[T], colors *device.Array[float32], mode ColorMode) error {
	dev := points.Device
	return dev.GPU.Run(ctx, func(j *gpu.Job) error {
		sorted := cells.Sort[T](j, l, points.Buffer)
		if err := sorted.Count(j); err != nil {
			return err
		}
		groups, found := sorted.ListWithCells(j)
		voxels := groups.Len
		grid.Dropped = l.Points() - groups.End
		members.Order, members.Splits = device.Keep[uint32](j, dev, sorted.Order, groups.End), device.Keep[uint32](j, dev, groups.Starts, voxels+1)
		grid.Cells = device.Keep[int32](j, dev, found, 3*voxels)
		grid.Counts = device.Keep[uint32](j, dev, j.Alloc(4*voxels), voxels)

		j.Stage("means")
		arrays := gpu.Arrays{"starts": groups.Starts, "counts": grid.Counts.Buffer}
		if colors != nil {
			arrays["sums"] = addColors(j, *members, colors, mode)
			arrays["means"] = j.Alloc(3 * 4 * voxels)
			grid.Colors = device.Keep[float32](j, dev, arrays["means"], 3*voxels)
		}
		j.Launch(meansKernel.With("COLORS", colors != nil), gpu.Groups(voxels, gpu.Threads), []uint32{uint32(voxels), uint32(mode)}, arrays)
		return nil
	})
}

func addColors(j *gpu.Job, members reduce.Groups, colors *device.Array[float32], mode ColorMode) *gpu.Buffer {
	sums := j.Zeros(3 * 8 * members.Len())
	j.Launch(colorSumsKernel, gpu.Groups(members.Order.Len, 16*gpu.Threads),
		[]uint32{uint32(members.Order.Len), uint32(members.Len()), uint32(mode)},
		gpu.Arrays{"splits": members.Splits.Buffer, "order": members.Order.Buffer, "colors": colors.Buffer, "sums": sums})
	return sums
}

func colorSumsGPU(ctx context.Context, members reduce.Groups, colors *device.Array[float32], mode ColorMode) ([]uint64, error) {
	sums := make([]uint64, 3*members.Len())
	return sums, colors.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("means")
		return gpu.Download(j, sums, addColors(j, members, colors, mode))
	})
}

// colorGPU turns one voxel's sums into its colour. The host cannot, since each GPU divides in its own way.
func colorGPU(ctx context.Context, dev *gpu.Device, sums [3]uint64, count uint32, mode ColorMode) ([]float32, error) {
	color := make([]float32, 3)
	return color, dev.Run(ctx, func(j *gpu.Job) error {
		j.Stage("means")
		means := j.Alloc(3 * 4)
		j.Launch(meansKernel.With("COLORS", true), 1, []uint32{1, uint32(mode)},
			gpu.Arrays{"starts": gpu.Upload(j, []uint32{0, count}), "counts": j.Alloc(4), "sums": gpu.Upload(j, sums[:]), "means": means})
		return gpu.Download(j, color, means)
	})
}
