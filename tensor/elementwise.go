package tensor

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/ndarray"
)

func binary[R, T Element](ctx context.Context, op ndarray.Op, a, b *Array[T]) (*Array[R], error) {
	return derive[R](ctx, a, func(c *ndarray.Calc, x ndarray.Array) ndarray.Array { return c.Binary(op, x, use(c, b)) })
}

// Abs returns the magnitude of each number.
func Abs[T Element](ctx context.Context, a *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Abs, a, a)
}

// Neg negates each number.
func Neg[T Element](ctx context.Context, a *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Neg, a, a)
}

// Sqrt returns the square root of each float.
func Sqrt[T Element](ctx context.Context, a *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Sqrt, a, a)
}

// Exp raises e to each float. A GPU takes only float32.
func Exp[T Element](ctx context.Context, a *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Exp, a, a)
}

// Sin returns the sine of each float, in radians. A GPU takes only float32.
func Sin[T Element](ctx context.Context, a *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Sin, a, a)
}

// Cos returns the cosine of each float, in radians. A GPU takes only float32.
func Cos[T Element](ctx context.Context, a *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Cos, a, a)
}

// Floor rounds each number down.
func Floor[T Element](ctx context.Context, a *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Floor, a, a)
}

// Ceil rounds each number up.
func Ceil[T Element](ctx context.Context, a *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Ceil, a, a)
}

// Round rounds each number to the nearest whole one, and halves away from zero.
func Round[T Element](ctx context.Context, a *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Round, a, a)
}

// Trunc rounds each number toward zero.
func Trunc[T Element](ctx context.Context, a *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Trunc, a, a)
}

// Add returns a + b.
func Add[T Element](ctx context.Context, a, b *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Add, a, b)
}

// Sub returns a - b.
func Sub[T Element](ctx context.Context, a, b *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Sub, a, b)
}

// Mul returns a * b, value by value.
func Mul[T Element](ctx context.Context, a, b *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Mul, a, b)
}

// Div returns a / b. Integers round toward zero, and give 0 where b is 0.
func Div[T Element](ctx context.Context, a, b *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Div, a, b)
}

// Minimum returns the lesser of each pair, or NaN if either is.
func Minimum[T Element](ctx context.Context, a, b *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Minimum, a, b)
}

// Maximum returns the greater of each pair, or NaN if either is.
func Maximum[T Element](ctx context.Context, a, b *Array[T]) (*Array[T], error) {
	return binary[T](ctx, ndarray.Maximum, a, b)
}

// IsNaN marks the values that are NaN.
func IsNaN[T Element](ctx context.Context, a *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.IsNaN, a, a)
}

// IsInf marks the infinite values.
func IsInf[T Element](ctx context.Context, a *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.IsInf, a, a)
}

// IsFinite marks the values that are neither NaN nor infinite.
func IsFinite[T Element](ctx context.Context, a *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.IsFinite, a, a)
}

// Not marks the values that are false or zero.
func Not[T Element](ctx context.Context, a *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.Not, a, a)
}

// Equal marks where a == b.
func Equal[T Element](ctx context.Context, a, b *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.Equal, a, b)
}

// NotEqual marks where a != b.
func NotEqual[T Element](ctx context.Context, a, b *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.NotEqual, a, b)
}

// Less marks where a < b.
func Less[T Element](ctx context.Context, a, b *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.Less, a, b)
}

// LessEqual marks where a <= b.
func LessEqual[T Element](ctx context.Context, a, b *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.LessEqual, a, b)
}

// Greater marks where a > b.
func Greater[T Element](ctx context.Context, a, b *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.Greater, a, b)
}

// GreaterEqual marks where a >= b.
func GreaterEqual[T Element](ctx context.Context, a, b *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.GreaterEqual, a, b)
}

// And marks where both values are true or not zero.
func And[T Element](ctx context.Context, a, b *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.And, a, b)
}

// Or marks where either value is true or not zero.
func Or[T Element](ctx context.Context, a, b *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.Or, a, b)
}

// Xor marks where exactly one value is true or not zero.
func Xor[T Element](ctx context.Context, a, b *Array[T]) (*Array[bool], error) {
	return binary[bool](ctx, ndarray.Xor, a, b)
}
