package tensor

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/ndarray"
)

// Cast converts each value. A float becomes an integer toward zero and saturates, with NaN as 0; an integer wraps.
// Anything but zero is true.
func Cast[To, T Element](ctx context.Context, a *Array[T]) (*Array[To], error) {
	return derive[To](ctx, a, func(c *ndarray.Calc, x ndarray.Array) ndarray.Array {
		return c.Cast(x, ndarray.TypeOf[To]())
	})
}

// Reshape copies the values into another shape, in which one length may be -1 for whatever fits.
func Reshape[T Element](ctx context.Context, a *Array[T], shape ...int) (*Array[T], error) {
	return derive[T](ctx, a, func(c *ndarray.Calc, x ndarray.Array) ndarray.Array {
		return c.Reshape(x, shape)
	})
}

// Slice copies every step-th entry along an axis, from start up to but without end.
func Slice[T Element](ctx context.Context, a *Array[T], axis, start, end, step int) (*Array[T], error) {
	return derive[T](ctx, a, func(c *ndarray.Calc, x ndarray.Array) ndarray.Array {
		return c.Slice(x, axis, start, end, step)
	})
}

// NonZero returns the indices of the n values that are true or not zero, in order, with the shape [axes, n].
func NonZero[T Element](ctx context.Context, a *Array[T]) (*Array[int64], error) {
	return derive[int64](ctx, a, func(c *ndarray.Calc, x ndarray.Array) ndarray.Array {
		return c.NonZero(x)
	})
}

// Gather returns the rows of a that indices name. Its shape is that of indices, then the rest of a's.
// An index that is negative or too large is an error.
func Gather[T Element](ctx context.Context, a *Array[T], indices *Array[int64]) (*Array[T], error) {
	return derive[T](ctx, a, func(c *ndarray.Calc, x ndarray.Array) ndarray.Array {
		return c.Gather(x, use(c, indices))
	})
}

// Scatter returns a copy of a in which the rows that indices name are those of updates, which has the shape that
// Gather would give. Of equal indices, the last wins.
func Scatter[T Element](ctx context.Context, a *Array[T], indices *Array[int64], updates *Array[T]) (*Array[T], error) {
	return derive[T](ctx, a, func(c *ndarray.Calc, x ndarray.Array) ndarray.Array {
		return c.Scatter(x, use(c, indices), use(c, updates))
	})
}

// Select returns, in order, the entries of a where mask is true. The mask has the shape of a's first axes, which
// become one.
func Select[T Element](ctx context.Context, a *Array[T], mask *Array[bool]) (*Array[T], error) {
	return derive[T](ctx, a, func(c *ndarray.Calc, x ndarray.Array) ndarray.Array {
		return c.Select(x, use(c, mask))
	})
}
