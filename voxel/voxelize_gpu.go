package voxel

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// Waiting to learn the number of voxels leaves the GPU idle for a round trip. So outputs get room for a voxel at each
// point instead, as long as the memory budget holds that so many times.
const aheadShare = 64

// selection is the voxels and points that go into a result. Its buffers may be longer than they need to be.
type selection struct {
	voxels, points, dropped, allVoxels               int
	cells, pointIndices, pointRowSplits, batchSplits *gpu.Buffer
	// allStarts and firstVoxels are pointRowSplits and batchSplits before the caps.
	allStarts, firstVoxels *gpu.Buffer
}

func voxelizeGPU[T prim.Float](ctx context.Context, points *device.Array[T], l cells.Lattice, limits caps) (result *Result, err error) {
	if err := points.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		result, err = recordVoxelize[T](j, points.Device, points.Buffer, l, limits)
		return err
	}); err != nil {
		return nil, err
	}
	return result, nil
}

// recordVoxelize returns a result that outlives the job, provided that the job succeeds.
func recordVoxelize[T prim.Float](j *gpu.Job, dev *device.Device, points *gpu.Buffer, l cells.Lattice, limits caps) (*Result, error) {
	kept, err := selectVoxels[T](j, dev, points, l, limits)
	if err != nil {
		return nil, err
	}
	return &Result{
		dims:           len(l.Axes),
		points:         l.Points(),
		dropped:        kept.dropped,
		cappedVoxels:   kept.allVoxels - kept.voxels,
		coords:         device.Keep[int32](j, dev, kept.cells, kept.voxels*len(l.Axes)),
		pointIndices:   device.Keep[uint32](j, dev, kept.pointIndices, kept.points),
		pointRowSplits: device.Keep[uint32](j, dev, kept.pointRowSplits, kept.voxels+1),
		batchSplits:    device.Keep[uint32](j, dev, kept.batchSplits, len(l.Splits)),
	}, nil
}

func selectVoxels[T prim.Float](j *gpu.Job, dev *device.Device, points *gpu.Buffer, l cells.Lattice, limits caps) (kept selection, err error) {
	var groups cells.Groups
	if mostBytes := 4 * int64(len(l.Axes)+1) * int64(l.Points()); mostBytes <= dev.GPU.Budget()/aheadShare {
		groups = cells.GroupAhead[T](j, l, points)
	} else if groups, err = cells.Group[T](j, l, points); err != nil {
		return kept, err
	}

	j.Stage("items")
	items := l.Items()
	firstVoxels, keptPerItem := j.Alloc(4*(items+1)), j.Alloc(4*(items+1))
	j.Launch(voxelizeItemsKernel, gpu.Groups(items+1, gpu.Threads),
		[]uint32{uint32(items), uint32(groups.Totals.At), limits.voxels},
		gpu.Arrays{
			"totals": groups.Totals.Buffer, "row_splits": groups.Splits, "starts": groups.Starts, "order": groups.Order,
			"first_voxels": firstVoxels, "kept": keptPerItem,
		})
	// Without caps, the sorted order and its runs are the result as they stand.
	kept = selection{pointIndices: groups.Order, pointRowSplits: groups.Starts, batchSplits: firstVoxels, allStarts: groups.Starts, firstVoxels: firstVoxels}
	starts, mostVoxels, keptPoints := groups.Starts, groups.Len, prim.Word{Buffer: groups.Totals.Buffer, At: groups.Totals.At + 1}
	if int(limits.voxels) < groups.Len || int(limits.points) < groups.End {
		mostVoxels, kept.batchSplits = min(groups.Len, items*int(limits.voxels)), keptPerItem
		starts = kept.applyCaps(j, groups, items, mostVoxels, limits.points)
		keptPoints = prim.Word{Buffer: kept.pointRowSplits, At: mostVoxels}
	}
	keptVoxels := prim.Word{Buffer: kept.batchSplits, At: items}
	kept.cells = groups.Cells(j, starts, keptVoxels, mostVoxels)

	var inRange [2]uint32
	var voxelCount, pointCount [1]uint32
	err = j.Read(groups.Totals.Into(inRange[:]), keptVoxels.Into(voxelCount[:]), keptPoints.Into(pointCount[:]))
	kept.voxels, kept.points, kept.dropped = int(voxelCount[0]), int(pointCount[0]), l.Points()-int(inRange[1])
	kept.allVoxels = int(inRange[0])
	return kept, err
}

// applyCaps starts from the number of voxels that each item keeps, in batchSplits. It returns where each kept voxel
// starts in the sorted order.
func (s *selection) applyCaps(j *gpu.Job, groups cells.Groups, items, mostVoxels int, maxPoints uint32) (starts *gpu.Buffer) {
	j.Stage("caps")
	prim.Scan(j, s.batchSplits, items)
	starts, s.pointRowSplits = j.Alloc(4*mostVoxels), j.Alloc(4*(mostVoxels+1))
	j.Launch(voxelizeCapVoxelsKernel, gpu.Groups(mostVoxels, gpu.Threads),
		[]uint32{uint32(mostVoxels), uint32(items), maxPoints},
		gpu.Arrays{
			"splits": s.batchSplits, "first_voxels": s.firstVoxels, "starts": groups.Starts,
			"kept_starts": starts, "kept_sizes": s.pointRowSplits,
		})
	prim.Scan(j, s.pointRowSplits, mostVoxels)
	mostPoints := min(groups.End, mostVoxels*int(maxPoints))
	s.pointIndices = j.Alloc(4 * mostPoints)
	j.Launch(voxelizeCapPointsKernel, gpu.Groups(mostPoints, 4*gpu.Threads), uint32(mostVoxels),
		gpu.Arrays{"splits": s.pointRowSplits, "kept_starts": starts, "order": groups.Order, "point_indices": s.pointIndices})
	j.Free(groups.Order)
	return starts
}
