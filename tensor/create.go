package tensor

import (
	"context"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/ndarray"
	"github.com/voxcast/voxcast/internal/compute/opaque"
)

// Fill returns an array whose values all equal value. Without a shape it has no axes, and so broadcasts to any.
func Fill[T Element](ctx context.Context, dev *engine.Device, value T, shape ...int) (*Array[T], error) {
	return create[T](ctx, opaque.Unwrap(dev), func(c *ndarray.Calc) ndarray.Array {
		return c.Fill(ndarray.Constant(c, value), shape...)
	})
}

// Arange returns start, start + step and so on, up to but without stop.
func Arange[T float32 | float64 | int32 | uint32 | int64](ctx context.Context, dev *engine.Device, start, stop, step T) (*Array[T], error) {
	return create[T](ctx, opaque.Unwrap(dev), func(c *ndarray.Calc) ndarray.Array { return ndarray.Arange(c, start, stop, step) })
}

func create[T Element](ctx context.Context, dev *device.Device, work func(*ndarray.Calc) ndarray.Array) (*Array[T], error) {
	var result *device.Array[T]
	if err := ndarray.Run(ctx, dev, func(c *ndarray.Calc) { result = ndarray.Keep[T](c, work(c)) }); err != nil {
		return nil, err
	}
	return &Array[T]{opaque.Wrap(result)}, nil
}

// derive computes an array on the device of a.
func derive[R, T Element](ctx context.Context, a *Array[T], work func(*ndarray.Calc, ndarray.Array) ndarray.Array) (*Array[R], error) {
	if err := a.inside().Check(); err != nil {
		return nil, err
	}
	return create[R](ctx, a.inside().Device, func(c *ndarray.Calc) ndarray.Array { return work(c, use(c, a)) })
}

func use[T Element](c *ndarray.Calc, a *Array[T]) ndarray.Array { return ndarray.Use(c, a.inside()) }

func (a *Array[T]) inside() *device.Array[T] { return opaque.Unwrap(a) }
