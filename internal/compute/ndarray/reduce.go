package ndarray

import (
	"slices"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// foldWidth is how many values become one in a pass of a reduction. Passes form a tree, which keeps the rounding
// error of a long sum small.
const foldWidth = 64

// fold is a pass that turns [outer, length, inner] into [outer, parts, inner].
type fold struct {
	op                   Op
	length, parts, inner int
	in, out              Array
	// For ArgMin and ArgMax, where each value first was. The first pass has no inPlaces.
	inPlaces, outPlaces Array
}

func (op Op) findsPlace() bool { return op == ArgMin || op == ArgMax }

// Reduce folds the given axes of a away, or all if none is given.
func (c *Calc) Reduce(op Op, a Array, axes ...int) Array {
	if !c.supports(op, a.Type) {
		return Array{}
	}
	if len(axes) == 0 {
		return c.reduceAxis(op, a.As(a.Len()), 0)
	}
	sorted := make([]int, len(axes))
	for i, axis := range axes {
		sorted[i], _ = c.axis(a, axis)
	}
	slices.Sort(sorted)
	if len(slices.Compact(sorted)) != len(axes) {
		c.Failf("%v: axes %v name one twice", op, axes)
	} else if op.findsPlace() && len(axes) > 1 {
		c.Failf("%v takes one axis or none, but got %v", op, axes)
	}
	for _, axis := range slices.Backward(sorted) {
		a = c.reduceAxis(op, a, axis)
	}
	return a
}

func (c *Calc) reduceAxis(op Op, a Array, axis int) Array {
	if c.err != nil {
		return Array{}
	}
	shape := slices.Concat(a.Shape[:axis], a.Shape[axis+1:])
	f := fold{op: op, length: a.Shape[axis], inner: product(a.Shape[axis+1:]), in: a}
	if f.length == 0 {
		identity, ok := map[Op]uint32{Sum: 0, Prod: 1, All: 1, Any: 0}[op]
		if !ok {
			c.Failf("%v of no values has no result", op)
		}
		return c.Fill(c.Cast(Constant(c, identity), a.Type), shape...)
	}
	for f.parts != 1 {
		f.parts = parallel.Blocks(f.length, foldWidth)
		var needed bool
		f.out, needed = c.alloc(a.Type, product(shape)*f.parts)
		if op.findsPlace() {
			f.outPlaces, needed = c.alloc(Uint32, f.out.Len())
		}
		if needed && c.job != nil {
			c.foldGPU(f)
		} else if needed {
			types[a.Type].host.fold(c, f)
		}
		f.in, f.inPlaces, f.length = f.out, f.outPlaces, f.parts
	}
	if op.findsPlace() {
		return c.Cast(f.outPlaces.As(shape...), Int64)
	}
	return f.out.As(shape...)
}

// MatMul multiplies [m, k] by [k, n], or by a vector [k].
func (c *Calc) MatMul(a, b Array) Array {
	if c.supports(MatMul, a.Type) && (len(a.Shape) != 2 || len(b.Shape) < 1 || len(b.Shape) > 2 || a.Shape[1] != b.Shape[0]) {
		c.Failf("MatMul needs shapes [m k] and [k n] or [k], but got %v and %v", a.Shape, b.Shape)
	}
	if c.err != nil {
		return Array{}
	}
	k, shape := a.Shape[1], slices.Concat(a.Shape[:1], b.Shape[1:])
	// A small product of long factors, such as a covariance, is summed in parts, to occupy every thread.
	const busyThreads, shortestPart = 1 << 20, 256
	span := max(shortestPart, parallel.Blocks(k, max(1, busyThreads/max(1, product(shape)))))
	parts := parallel.Blocks(k, span)
	out, needed := c.alloc(a.Type, append([]int{parts}, shape...)...)
	if needed && c.job != nil {
		c.matMulGPU(a, b, out, span)
	} else if needed {
		types[a.Type].host.matMul(c, a, b, out, span)
	}
	if parts == 1 {
		return out.As(shape...)
	}
	return c.Reduce(Sum, out, 0)
}
