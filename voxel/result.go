package voxel

import (
	"context"

	"github.com/voxcast/voxcast/internal/resident"
)

// Result is the outcome of Voxelize, on the device.
type Result struct {
	dims, points, dropped                     int
	coords                                    *resident.Array[int32]
	pointIndices, pointRowSplits, batchSplits *resident.Array[uint32]
}

// Batch is a Result on the host, in Open3D's types. Its M voxels are sorted by item, then by cell, with axis 0
// varying fastest.
type Batch struct {
	// Dims is the number of axes, D.
	Dims int
	// Coords is [M,D]: each voxel's cell, counted from the range's minimum.
	Coords []int32
	// PointIndices lists each voxel's points in turn, as ascending rows of the whole input.
	PointIndices []int64
	// PointRowSplits holds where each voxel starts in PointIndices, and then its length.
	PointRowSplits []int64
	// BatchSplits holds where each item starts among the voxels, and then M.
	BatchSplits []int64
	// Dropped is that of the Result.
	Dropped int
}

// Len returns the number of voxels in all items.
func (r *Result) Len() int { return r.coords.Len / r.dims }

// Dropped returns how many points were outside the range or not finite. It leaves out those that a cap removed.
func (r *Result) Dropped() int { return r.dropped }

// Read copies the result to the host.
func (r *Result) Read(ctx context.Context) (batch *Batch, err error) {
	batch = &Batch{Dims: r.dims, Dropped: r.dropped}
	if batch.Coords, err = r.coords.Read(ctx); err != nil {
		return nil, err
	}
	if batch.PointIndices, err = resident.ReadWidened(ctx, r.pointIndices); err != nil {
		return nil, err
	}
	if batch.PointRowSplits, err = resident.ReadWidened(ctx, r.pointRowSplits); err != nil {
		return nil, err
	}
	if batch.BatchSplits, err = resident.ReadWidened(ctx, r.batchSplits); err != nil {
		return nil, err
	}
	return batch, nil
}

// Close frees the result's memory on the device.
func (r *Result) Close() error {
	r.free()
	return nil
}

func (r *Result) free() {
	r.coords.Close()
	r.pointIndices.Close()
	r.pointRowSplits.Close()
	r.batchSplits.Close()
}
