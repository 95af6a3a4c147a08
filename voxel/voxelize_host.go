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
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// VoxelizeHost is Voxelize from the host to the host, for float32 or float64 points [N,D]. What the device cannot
// hold at once, it sorts in pieces, with the same result. Small clouds from concurrent calls share one job on a GPU.
func VoxelizeHost(ctx context.Context, dev *engine.Device, points geom.Array, options Options) (*Batch, error) {
	if err := errors.Join(opaque.Unwrap(dev).Check(), points.Validate(), checkShape(points.Shape)); err != nil {
		return nil, err
	}
	if points.Rows() > device.MaxElements {
		return nil, fmt.Errorf("%w: %d points, but a batch holds at most %d; split the input", gpu.ErrTooLarge, points.Rows(), device.MaxElements)
	}
	switch values := points.Data.(type) {
	case []float32:
		return voxelizeHost(ctx, opaque.Unwrap(dev), values, points.Shape, options)
	case []float64:
		return voxelizeHost(ctx, opaque.Unwrap(dev), values, points.Shape, options)
	}
	return nil, fmt.Errorf("the points are %T; they must be float32 or float64", points.Data)
}

func voxelizeHost[T prim.Float](ctx context.Context, dev *device.Device, values []T, shape []int, options Options) (*Batch, error) {
	const leastSortBytes = 16 // a key and a position, twice
	if dev.GPU == nil {
		result, err := voxelizeResident(ctx, device.OnCPU(dev, values), shape, options)
		if err != nil {
			return nil, err
		}
		return result.Read(ctx)
	}
	onHost := func() ([]prim.Interval, error) { return prim.BoundsCPU(ctx, values, shape[1]) }
	bytes := len(values) * int(unsafe.Sizeof(T(0)))
	if bytes <= frameBytes && (options.RowSplits == nil || len(options.RowSplits) == 2) {
		l, limits, err := plan[T](shape, options, onHost)
		if err != nil {
			return nil, err
		}
		if batch := voxelizeFrame[T](ctx, &frame{device: dev, values: values, bytes: bytes, cells: l, limits: limits}); batch != nil {
			return batch, nil
		}
	}
	if len(values) <= device.MaxElements && int64(bytes)+leastSortBytes*int64(shape[0]) <= dev.GPU.Budget() {
		if batch, err := voxelizeAtOnce(ctx, dev, values, shape, options); !errors.Is(err, gpu.ErrTooLarge) {
			return batch, err
		}
	}
	l, limits, err := plan[T](shape, options, onHost)
	if err != nil {
		return nil, err
	}
	groups, err := cells.GroupInPieces(ctx, dev.GPU, l, values)
	if err != nil {
		return nil, err
	}
	result, err := selectOnHost(ctx, new(device.Device), l, groups, limits)
	if err != nil {
		return nil, err
	}
	return result.Read(ctx)
}

func voxelizeAtOnce[T prim.Float](ctx context.Context, dev *device.Device, values []T, shape []int, options Options) (batch *Batch, err error) {
	var result *Result
	if err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		points := gpu.Upload(j, values)
		l, limits, err := plan[T](shape, options, func() ([]prim.Interval, error) { return prim.Bounds[T](j, points, shape[0], shape[1]) })
		if err != nil {
			return err
		}
		if result, err = recordVoxelize[T](j, dev, points, l, limits); err != nil {
			return err
		}
		batch = result.newBatch()
		return result.download(j, batch)
	}); err != nil {
		return nil, err
	}
	result.free()
	return batch, nil
}
