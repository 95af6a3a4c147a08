package voxel

import (
	"context"
	"sort"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

func voxelizeCPU[T prim.Float](ctx context.Context, points *device.Array[T], l cells.Lattice, limits caps) (*Result, error) {
	groups, err := cells.GroupCPU(ctx, l, points.Host)
	if err != nil {
		return nil, err
	}
	host, voxels := points.Device, len(groups.Starts)-1
	starts, pointIndices, pointRowSplits := groups.Starts[:voxels], groups.Order, groups.Starts
	batchSplits := make([]uint32, len(l.Splits))
	for item, firstPoint := range l.Splits {
		batchSplits[item] = uint32(sort.Search(voxels, func(voxel int) bool { return groups.Order[groups.Starts[voxel]] >= firstPoint }))
	}
	if limits.bite(voxels, len(groups.Order)) {
		starts, pointRowSplits = capVoxels(groups.Starts, batchSplits, limits)
		pointIndices = make([]uint32, pointRowSplits[len(starts)])
		if err := parallel.For(ctx, len(starts), 1<<14, func(_, first, end int) {
			for voxel := first; voxel < end; voxel++ {
				copy(pointIndices[pointRowSplits[voxel]:pointRowSplits[voxel+1]], groups.Order[starts[voxel]:])
			}
		}); err != nil {
			return nil, err
		}
	}
	coords, err := groups.Cells(ctx, starts)
	if err != nil {
		return nil, err
	}
	return &Result{
		dims:           len(l.Axes),
		points:         l.Points(),
		dropped:        l.Points() - len(groups.Order),
		cappedVoxels:   voxels - len(starts),
		coords:         device.OnCPU(host, coords),
		pointIndices:   device.OnCPU(host, pointIndices),
		pointRowSplits: device.OnCPU(host, pointRowSplits),
		batchSplits:    device.OnCPU(host, batchSplits),
	}, nil
}

// capVoxels returns where each kept voxel starts among all points and among those kept. It renumbers batchSplits
// to count kept voxels.
func capVoxels(starts, batchSplits []uint32, limits caps) (keptStarts, pointRowSplits []uint32) {
	items := len(batchSplits) - 1
	most := min(len(starts)-1, items*int(limits.voxels))
	keptStarts, pointRowSplits = make([]uint32, 0, most), make([]uint32, 0, most+1)
	for item := range items {
		first := batchSplits[item]
		end := first + min(batchSplits[item+1]-first, limits.voxels)
		batchSplits[item] = uint32(len(keptStarts))
		keptStarts = append(keptStarts, starts[first:end]...)
		for voxel := first; voxel < end; voxel++ {
			pointRowSplits = append(pointRowSplits, min(starts[voxel+1]-starts[voxel], limits.points))
		}
	}
	batchSplits[items] = uint32(len(keptStarts))
	pointRowSplits = append(pointRowSplits, 0)
	prim.ScanCPU(pointRowSplits)
	return keptStarts, pointRowSplits
}
