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
	// readsAhead says that the outputs will be read right after their lengths.
	readsAhead bool
}

// readLengths lets the outputs travel with them, if they are wanted on the host.
func (s *selection) readLengths(j *gpu.Job, lengths ...gpu.Readback) error {
	if s.readsAhead {
		j.ReadAhead(s.cells, s.pointIndices, s.pointRowSplits, s.batchSplits)
	}
	return j.Read(lengths...)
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
	kept, err := selectVoxels[T](j, dev, points, l, limits, false)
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

func selectVoxels[T prim.Float](j *gpu.Job, dev *device.Device, points *gpu.Buffer, l cells.Lattice, limits caps, readsAhead bool) (kept selection, err error) {
	kept.readsAhead = readsAhead
	sorted := cells.Sort[T](j, l, points)
	if mostBytes := 4 * int64(len(l.Axes)+1) * int64(l.Points()); mostBytes > dev.GPU.Budget()/aheadShare {
		if err := sorted.Count(j); err != nil {
			return kept, err
		}
	}
	var totals [3]uint32
	if int(limits.voxels) < sorted.Len || int(limits.points) < sorted.End {
		err = kept.selectCapped(j, sorted, l.Items(), limits, totals[:])
	} else { // The sorted order and its runs are the result as they stand.
		var voxels prim.Runs
		voxels, kept.cells = sorted.ListWithCells(j)
		kept.pointIndices, kept.pointRowSplits, kept.allStarts = sorted.Order, voxels.Starts, voxels.Starts
		if kept.batchSplits = voxels.Totals; l.Items() != 1 {
			kept.batchSplits, _ = findItems(j, sorted, voxels, l.Items(), limits)
		}
		kept.firstVoxels = kept.batchSplits
		err = kept.readLengths(j, gpu.Into(totals[:], voxels.Totals))
		kept.voxels, kept.points = int(totals[1]), int(totals[2])
	}
	kept.allVoxels, kept.dropped = int(totals[1]), l.Points()-int(totals[2])
	return kept, err
}

// findItems returns each item's first voxel, and how many of its voxels the cap keeps.
func findItems(j *gpu.Job, sorted *cells.Sorted, voxels prim.Runs, items int, limits caps) (firstVoxels, keptPerItem *gpu.Buffer) {
	j.Stage("items")
	firstVoxels, keptPerItem = j.Alloc(4*(items+1)), j.Alloc(4*(items+1))
	j.Launch(voxelizeItemsKernel, gpu.Groups(items+1, gpu.Threads), []uint32{uint32(items), limits.voxels},
		gpu.Arrays{
			"totals": voxels.Totals, "row_splits": sorted.Splits, "starts": voxels.Starts, "order": sorted.Order,
			"first_voxels": firstVoxels, "kept": keptPerItem,
		})
	return firstVoxels, keptPerItem
}

// selectCapped also reads the totals of all voxels.
func (s *selection) selectCapped(j *gpu.Job, sorted *cells.Sorted, items int, limits caps, totals []uint32) error {
	voxels := sorted.List(j)
	s.allStarts = voxels.Starts
	s.firstVoxels, s.batchSplits = findItems(j, sorted, voxels, items, limits)
	mostVoxels := min(voxels.Len, items*int(limits.voxels))
	starts := s.applyCaps(j, sorted, items, mostVoxels, limits.points)
	keptVoxels, keptPoints := prim.Word{Buffer: s.batchSplits, At: items}, prim.Word{Buffer: s.pointRowSplits, At: mostVoxels}
	s.cells = sorted.Cells(j, starts, keptVoxels, mostVoxels)
	var counts [2]uint32
	err := s.readLengths(j, gpu.Into(totals, voxels.Totals), keptVoxels.Into(counts[:1]), keptPoints.Into(counts[1:]))
	s.voxels, s.points = int(counts[0]), int(counts[1])
	return err
}

// applyCaps starts from the number of voxels that each item keeps, in batchSplits. It returns where each kept voxel
// starts in the sorted order.
func (s *selection) applyCaps(j *gpu.Job, sorted *cells.Sorted, items, mostVoxels int, maxPoints uint32) (starts *gpu.Buffer) {
	j.Stage("caps")
	prim.Scan(j, s.batchSplits, items)
	starts, s.pointRowSplits = j.Alloc(4*mostVoxels), j.Alloc(4*(mostVoxels+1))
	j.Launch(voxelizeCapVoxelsKernel, gpu.Groups(mostVoxels, gpu.Threads),
		[]uint32{uint32(mostVoxels), uint32(items), maxPoints},
		gpu.Arrays{
			"splits": s.batchSplits, "first_voxels": s.firstVoxels, "starts": s.allStarts,
			"kept_starts": starts, "kept_sizes": s.pointRowSplits,
		})
	prim.Scan(j, s.pointRowSplits, mostVoxels)
	mostPoints := min(sorted.End, mostVoxels*int(maxPoints))
	s.pointIndices = j.Alloc(4 * mostPoints)
	j.Launch(voxelizeCapPointsKernel, gpu.Groups(mostPoints, 4*gpu.Threads), uint32(mostVoxels),
		gpu.Arrays{"splits": s.pointRowSplits, "kept_starts": starts, "order": sorted.Order, "point_indices": s.pointIndices})
	j.Free(sorted.Order)
	return starts
}
