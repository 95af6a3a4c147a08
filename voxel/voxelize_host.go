package voxel

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// VoxelizeHost is Voxelize from the host to the host, for float32 or float64 points [N,D]. What the device cannot
// hold at once, it takes in parts, with the same result. Small clouds from concurrent calls share one job on a GPU.
func VoxelizeHost(ctx context.Context, dev *engine.Device, points geom.Array, options Options) (*Batch, error) {
	return VoxelizeHostInto(ctx, nil, dev, points, options)
}

// VoxelizeHostInto is VoxelizeHost, reusing the memory of a previous batch as [Result.ReadInto] does.
// A loop over large clouds runs faster with it, since new slices have to be cleared first.
func VoxelizeHostInto(ctx context.Context, previous *Batch, dev *engine.Device, points geom.Array, options Options) (*Batch, error) {
	if err := errors.Join(opaque.Unwrap(dev).Check(), points.Validate(), checkShape(points.Shape)); err != nil {
		return nil, err
	}
	if points.Rows() > device.MaxElements {
		return nil, fmt.Errorf("%w: %d points, but a batch holds at most %d; split the input", gpu.ErrTooLarge, points.Rows(), device.MaxElements)
	}
	switch points.Data.(type) {
	case []float32:
		return voxelizeHost[float32](ctx, previous, opaque.Unwrap(dev), points, options)
	case []float64:
		return voxelizeHost[float64](ctx, previous, opaque.Unwrap(dev), points, options)
	}
	return nil, fmt.Errorf("the points are %T; they must be float32 or float64", points.Data)
}

func voxelizeHost[T prim.Float](ctx context.Context, previous *Batch, dev *device.Device, points geom.Array, options Options) (*Batch, error) {
	values := points.Data.([]T)
	l, limits, err := plan[T](points.Shape, options, func() ([]prim.Interval, error) { return prim.BoundsCPU(ctx, values, points.Shape[1]) })
	if err != nil {
		return nil, err
	}
	// At worst each point has a voxel of its own, with its cell and its split, and is sorted on the host.
	need := memory.Need{Count: points.Rows(), Each: 16 + 4*points.Shape[1], What: "points, to be voxelized,", Remedy: memory.AtATime}
	if dev.GPU == nil {
		need.Each += 12 + 4*points.Shape[1]
	}
	release, err := need.Reserve(dev.HostMemory)
	if err != nil {
		return nil, err
	}
	defer release()
	if dev.GPU == nil {
		result, err := voxelizeCPU(ctx, device.OnCPU(dev, values), l, limits)
		if err != nil {
			return nil, err
		}
		return result.ReadInto(ctx, previous)
	}
	r := &request{device: dev, values: values, bytes: len(values) * int(unsafe.Sizeof(T(0))), lattice: l, limits: limits, previous: previous}
	const leastSortBytes = 16 // a key and a position, twice
	if len(values) <= device.MaxElements && int64(r.bytes+leastSortBytes*l.Points()) <= dev.GPU.Budget() {
		if batch, err := voxelizeQueued[T](ctx, r); !errors.Is(err, gpu.ErrTooLarge) {
			return batch, err
		}
	}
	return voxelizeInParts[T](ctx, r, &geom.Cloud{Points: points, RowSplits: options.RowSplits})
}
