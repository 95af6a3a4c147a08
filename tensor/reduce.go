package tensor

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/ndarray"
)

func reduce[R, T Element](ctx context.Context, op ndarray.Op, a *Array[T], axes []int) (*Array[R], error) {
	return derive[R](ctx, a, func(c *ndarray.Calc, x ndarray.Array) ndarray.Array { return c.Reduce(op, x, axes...) })
}

// Sum adds the numbers along the given axes, or all. The sum of none is 0.
func Sum[T Element](ctx context.Context, a *Array[T], axes ...int) (*Array[T], error) {
	return reduce[T](ctx, ndarray.Sum, a, axes)
}

// Prod multiplies the numbers along the given axes, or all. The product of none is 1.
func Prod[T Element](ctx context.Context, a *Array[T], axes ...int) (*Array[T], error) {
	return reduce[T](ctx, ndarray.Prod, a, axes)
}

// Min returns the least value along the given axes, or all; NaN if any is. No values are an error.
func Min[T Element](ctx context.Context, a *Array[T], axes ...int) (*Array[T], error) {
	return reduce[T](ctx, ndarray.Min, a, axes)
}

// Max returns the greatest value along the given axes, or all; NaN if any is. No values are an error.
func Max[T Element](ctx context.Context, a *Array[T], axes ...int) (*Array[T], error) {
	return reduce[T](ctx, ndarray.Max, a, axes)
}

// ArgMin returns the index of the first NaN or else the first least value, along one axis or in the flattened array.
func ArgMin[T Element](ctx context.Context, a *Array[T], axis ...int) (*Array[int64], error) {
	return reduce[int64](ctx, ndarray.ArgMin, a, axis)
}

// ArgMax returns the index of the first NaN or else the first greatest value, along one axis or in the flattened array.
func ArgMax[T Element](ctx context.Context, a *Array[T], axis ...int) (*Array[int64], error) {
	return reduce[int64](ctx, ndarray.ArgMax, a, axis)
}

// All reports whether every value is true along the given axes, or all.
func All(ctx context.Context, a *Array[bool], axes ...int) (*Array[bool], error) {
	return reduce[bool](ctx, ndarray.All, a, axes)
}

// Any reports whether some value is true along the given axes, or all.
func Any(ctx context.Context, a *Array[bool], axes ...int) (*Array[bool], error) {
	return reduce[bool](ctx, ndarray.Any, a, axes)
}

// MatMul returns the matrix product of [m, k] and [k, n], or of [m, k] and a vector [k].
func MatMul[T Element](ctx context.Context, a, b *Array[T]) (*Array[T], error) {
	return derive[T](ctx, a, func(c *ndarray.Calc, x ndarray.Array) ndarray.Array { return c.MatMul(x, use(c, b)) })
}
