package device

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// Bounds returns, for each axis, the interval of the points whose coordinates are all finite; nil if there are none.
func Bounds[T prim.Float](ctx context.Context, points *Array[T], dims int) (bounds []prim.Interval, err error) {
	if points.Device.GPU == nil {
		return prim.BoundsCPU(ctx, points.Host, dims)
	}
	err = points.Device.GPU.Run(ctx, func(j *gpu.Job) (err error) {
		bounds, err = prim.Bounds[T](j, points.Buffer, points.Len/dims, dims)
		return err
	})
	return bounds, err
}
