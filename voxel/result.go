package voxel

import (
	"cmp"
	"context"
	"errors"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// Result is the outcome of Voxelize, on the device. Until it is closed, it may hold room for a voxel at every point.
type Result struct {
	dims, points, dropped, cappedVoxels       int
	coords                                    *device.Array[int32]
	pointIndices, pointRowSplits, batchSplits *device.Array[uint32]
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
	// Dropped counts the points that were outside the range or not finite.
	Dropped int
	// CappedVoxels counts the voxels that MaxVoxels removed.
	CappedVoxels int
}

// Len returns the number of voxels in all items.
func (r *Result) Len() int { return r.coords.Len / r.dims }

// Dropped returns how many points were outside the range or not finite. It leaves out those that a cap removed.
func (r *Result) Dropped() int { return r.dropped }

// Read copies the result to the host.
func (r *Result) Read(ctx context.Context) (*Batch, error) { return r.ReadInto(ctx, nil) }

// ReadInto is Read, reusing the memory of a previous batch, which may be nil. As with append, each slice is overwritten
// if it has the capacity, and replaced if not. Use only what the call returns from then on.
func (r *Result) ReadInto(ctx context.Context, previous *Batch) (*Batch, error) {
	if err := errors.Join(r.coords.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	batch := newBatch(previous, r.dims, r.batchSplits.Len-1, r.Len(), r.pointIndices.Len)
	batch.Dropped, batch.CappedVoxels = r.dropped, r.cappedVoxels
	if dev := r.coords.Device.GPU; dev != nil {
		if err := dev.Run(ctx, func(j *gpu.Job) error { return r.download(j, batch) }); err != nil {
			return nil, err
		}
		return batch, nil
	}
	parallel.Copy(batch.Coords, r.coords.Host)
	parallel.Widen(batch.PointIndices, r.pointIndices.Host)
	parallel.Widen(batch.PointRowSplits, r.pointRowSplits.Host)
	parallel.Widen(batch.BatchSplits, r.batchSplits.Host)
	return batch, nil
}

// newBatch returns room for so many items, voxels and points. What previous cannot give is made side by side.
func newBatch(previous *Batch, dims, items, voxels, points int) *Batch {
	previous = cmp.Or(previous, &Batch{})
	batch := &Batch{Dims: dims, BatchSplits: parallel.Reuse(previous.BatchSplits, items+1)}
	makes := []func(){
		func() { batch.PointIndices = parallel.Reuse(previous.PointIndices, points) },
		func() { batch.Coords = parallel.Reuse(previous.Coords, dims*voxels) },
		func() { batch.PointRowSplits = parallel.Reuse(previous.PointRowSplits, voxels+1) },
	}
	spread := parallel.Burst
	if points-cap(previous.PointIndices) > 1<<18 { // clearing them takes longer than waking a core
		spread = parallel.Do
	}
	spread(len(makes), func(i int) { makes[i]() })
	return batch
}

func (r *Result) download(j *gpu.Job, batch *Batch) error {
	return j.Read(
		gpu.Into(batch.Coords, r.coords.Buffer),
		gpu.WidenedInto(batch.PointIndices, r.pointIndices.Buffer),
		gpu.WidenedInto(batch.PointRowSplits, r.pointRowSplits.Buffer),
		gpu.WidenedInto(batch.BatchSplits, r.batchSplits.Buffer))
}

// Close frees the result's memory on the device.
func (r *Result) Close() error {
	if r != nil {
		r.free()
	}
	return nil
}

func (r *Result) free() {
	r.coords.Close()
	r.pointIndices.Close()
	r.pointRowSplits.Close()
	r.batchSplits.Close()
}
