package grid

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// search launches a kernel that includes wgsl/lib/grid_pair.wgsl.
func (s Shifted) search(j *gpu.Job, kernel gpu.Kernel, searched Shifted, tag bool, arrays gpu.Arrays) {
	params := struct {
		Shift              [3]int32
		Count              uint32
		SearchedShift      [3]int32
		SearchedCount, Tag uint32
	}{s.By, uint32(s.Counts.Len), searched.By, uint32(searched.Counts.Len), 0}
	if tag {
		params.Tag = 1
	}
	arrays["cells"], arrays["searched"] = s.Cells.Buffer, searched.Cells.Buffer
	j.Launch(kernel, gpu.Groups(s.Counts.Len, gpu.Threads), &params, arrays)
}

func mergeGPU(ctx context.Context, grids [2]Shifted, n int, colored bool) (merged columns, err error) {
	dev := grids[0].Cells.Device
	err = dev.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("merge")
		merged = deviceColumns(j, dev, n, colored)
		origins, tags := j.Alloc(4*n), j.Alloc(4*n)
		for side, grid := range grids {
			grid.search(j, mergeVoxelsKernel, grids[1-side], side == 1, gpu.Arrays{"merged": merged.cells.Buffer, "origins": origins, "tags": tags})
		}
		for side, grid := range grids {
			merged.gatherValues(j, grid.Grid, prim.Gather{Rows: origins, Len: n, Tags: tags, Tag: uint32(side)})
		}
		return nil
	})
	return merged, err
}

func containsGPU[T prim.Float](ctx context.Context, g *Grid, points *device.Array[T]) (marks *device.Array[bool], err error) {
	n := points.Len / 3
	params := struct {
		Origin            [3][2]float64
		Size, InverseSize float64
		// Reach lies past every voxel, and short of where a cell's index would overflow.
		Reach       float32
		Count, Rows uint32
	}{[3][2]float64{{g.Origin[0]}, {g.Origin[1]}, {g.Origin[2]}}, g.Size, 1 / g.Size, float32(1.5 * CellLimit * g.Size), uint32(n), uint32(g.Counts.Len)}
	err = points.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("find")
		marks = device.Keep[bool](j, points.Device, j.Alloc(4*n), n)
		j.Launch(findPointsKernel.With("DOUBLE", prim.IsDouble[T]()), gpu.Groups(n, gpu.Threads), &params,
			gpu.Arrays{"points": points.Buffer, "searched": g.Cells.Buffer, "marks": marks.Buffer})
		return nil
	})
	return marks, err
}
