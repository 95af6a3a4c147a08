package voxel

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// Result is the outcome of Voxelize, on the device. Until it is closed, it may hold room for a voxel at every point.
type Result struct {
	dims, points, dropped                     int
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
}

// Len returns the number of voxels in all items.
func (r *Result) Len() int { return r.coords.Len / r.dims }

// Dropped returns how many points were outside the range or not finite. It leaves out those that a cap removed.
func (r *Result) Dropped() int { return r.dropped }

// Read copies the result to the host.
func (r *Result) Read(ctx context.Context) (batch *Batch, err error) {
	if err := errors.Join(r.coords.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	batch = r.newBatch()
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

// newBatch returns room for the result.
func (r *Result) newBatch() *Batch {
	return &Batch{
		Dims: r.dims, Dropped: r.dropped,
		Coords:         parallel.Unzeroed[int32](r.coords.Len),
		PointIndices:   parallel.Unzeroed[int64](r.pointIndices.Len),
		PointRowSplits: parallel.Unzeroed[int64](r.pointRowSplits.Len),
		BatchSplits:    parallel.Unzeroed[int64](r.batchSplits.Len),
	}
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
