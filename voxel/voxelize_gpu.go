package voxel

import (
	"context"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/lattice"
	"github.com/voxcast/voxcast/internal/prim"
	"github.com/voxcast/voxcast/internal/resident"
)

// selection is the voxels and points that go into a result.
type selection struct {
	voxels, points int
	// starts holds each voxel's first position in the sorted order.
	starts                                    *gpu.Buffer
	pointIndices, pointRowSplits, batchSplits *gpu.Buffer
	// firstVoxels is batchSplits before the caps.
	firstVoxels *gpu.Buffer
}

func voxelizeGPU[T prim.Float](ctx context.Context, points *resident.Array[T], l lattice.Lattice, limits caps) (result *Result, err error) {
	if err := points.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		result, err = recordVoxelize[T](j, points.Device, points.Buffer, l, limits)
		return err
	}); err != nil {
		return nil, err
	}
	return result, nil
}

// recordVoxelize returns a result that is complete once the job's work has run.
func recordVoxelize[T prim.Float](j *gpu.Job, device *resident.Device, points *gpu.Buffer, l lattice.Lattice, limits caps) (*Result, error) {
	groups, err := lattice.Group[T](j, l, points)
	if err != nil {
		return nil, err
	}
	kept, err := selectVoxels(j, groups, l.Items(), limits)
	if err != nil {
		return nil, err
	}
	return &Result{
		dims:           len(l.Axes),
		points:         l.Points(),
		dropped:        l.Points() - groups.End,
		coords:         resident.Keep[int32](j, device, groups.Cells(j, kept.starts, kept.voxels), kept.voxels*len(l.Axes)),
		pointIndices:   resident.Keep[uint32](j, device, kept.pointIndices, kept.points),
		pointRowSplits: resident.Keep[uint32](j, device, kept.pointRowSplits, kept.voxels+1),
		batchSplits:    resident.Keep[uint32](j, device, kept.batchSplits, len(l.Splits)),
	}, nil
}

func selectVoxels(j *gpu.Job, groups lattice.Groups, items int, limits caps) (selection, error) {
	j.Stage("items")
	firstVoxels, keptPerItem := j.Alloc(4*(items+1)), j.Alloc(4*(items+1))
	j.Launch(gpu.Kernel{File: "voxelize_items"}, gpu.Groups(items+1, gpu.Threads),
		[]uint32{uint32(items), uint32(groups.Len), limits.voxels},
		gpu.Arrays{"row_splits": groups.Splits, "starts": groups.Starts, "order": groups.Order, "first_voxels": firstVoxels, "kept": keptPerItem})
	if !limits.bite(groups.Len, groups.End) { // then the sorted order and its runs are the result as they stand
		return selection{
			voxels: groups.Len, points: groups.End,
			starts: groups.Starts, pointIndices: groups.Order, pointRowSplits: groups.Starts, batchSplits: firstVoxels, firstVoxels: firstVoxels,
		}, nil
	}

	j.Stage("caps")
	kept := selection{batchSplits: keptPerItem, firstVoxels: firstVoxels}
	prim.Scan(j, kept.batchSplits, items)
	most := min(groups.Len, items*int(limits.voxels)) // a bound saves waiting for the number
	kept.starts, kept.pointRowSplits = j.Alloc(4*most), j.Alloc(4*(most+1))
	j.Launch(gpu.Kernel{File: "voxelize_cap_voxels"}, gpu.Groups(most, gpu.Threads),
		[]uint32{uint32(most), uint32(items), limits.points},
		gpu.Arrays{
			"splits": kept.batchSplits, "first_voxels": firstVoxels, "starts": groups.Starts,
			"kept_starts": kept.starts, "kept_sizes": kept.pointRowSplits,
		})
	prim.Scan(j, kept.pointRowSplits, most)
	var totals [2]uint32
	if err := j.Read(gpu.Into(totals[:1], kept.batchSplits).From(items), gpu.Into(totals[1:], kept.pointRowSplits).From(most)); err != nil {
		return kept, err
	}
	kept.voxels, kept.points = int(totals[0]), int(totals[1])
	positions := j.Alloc(4 * kept.points)
	j.Launch(gpu.Kernel{File: "voxelize_cap_points"}, gpu.Groups(kept.points, gpu.Threads),
		[]uint32{uint32(kept.points), uint32(kept.voxels)},
		gpu.Arrays{"splits": kept.pointRowSplits, "kept_starts": kept.starts, "positions": positions})
	kept.pointIndices = j.Alloc(4 * kept.points)
	prim.Gather{Source: groups.Order, Rows: positions, Len: kept.points, Width: 1}.Into(j, kept.pointIndices)
	j.Free(positions, groups.Order)
	return kept, nil
}
