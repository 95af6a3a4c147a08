package sparse

import (
	"context"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/lattice"
	"github.com/voxcast/voxcast/internal/pool"
	"github.com/voxcast/voxcast/internal/prim"
	"github.com/voxcast/voxcast/internal/resident"
)

func fillGPU[T prim.Float](ctx context.Context, grid *Grid, members *pool.Groups, l lattice.Lattice, points *resident.Array[T], colors *resident.Array[float32], mode ColorMode) error {
	device := points.Device
	return device.GPU.Run(ctx, func(j *gpu.Job) error {
		groups, err := lattice.Group[T](j, l, points.Buffer)
		if err != nil {
			return err
		}
		voxels := groups.Len
		grid.Dropped = l.Points() - groups.End
		members.Order, members.Splits = resident.Keep[uint32](j, device, groups.Order, groups.End), resident.Keep[uint32](j, device, groups.Starts, voxels+1)
		grid.Cells = resident.Keep[int32](j, device, groups.Cells(j, groups.Starts, voxels), 3*voxels)
		grid.Counts = resident.Keep[uint32](j, device, j.Alloc(4*voxels), voxels)

		j.Stage("means")
		arrays := gpu.Arrays{"starts": groups.Starts, "counts": grid.Counts.Buffer}
		if colors != nil {
			arrays["sums"] = j.Zeros(3 * 8 * voxels)
			j.Launch(gpu.Kernel{File: "grid_color_sums"}, gpu.Groups(groups.End, 16*gpu.Threads), []uint32{uint32(groups.End), uint32(voxels), uint32(mode)},
				gpu.Arrays{"splits": groups.Starts, "order": groups.Order, "colors": colors.Buffer, "sums": arrays["sums"]})
			arrays["means"] = j.Alloc(3 * 4 * voxels)
			grid.Colors = resident.Keep[float32](j, device, arrays["means"], 3*voxels)
		}
		j.Launch(gpu.Kernel{File: "grid_means"}.With("COLORS", colors != nil), gpu.Groups(voxels, gpu.Threads), []uint32{uint32(voxels), uint32(mode)}, arrays)
		return nil
	})
}
