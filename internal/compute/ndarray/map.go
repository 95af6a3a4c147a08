package ndarray

import (
	"math"
	"slices"
)

// A stride is an axis of a result, and how far a step along it moves in each operand.
type stride struct{ length, a, b int }

// walk says where the operands of each value of a result lie. Its axes start with the fastest.
type walk struct {
	offset int // of the first operand
	axes   []stride
}

// add appends a slower axis, joining it with the last where it carries straight on.
func (w *walk) add(s stride) {
	last := len(w.axes) - 1
	switch {
	case s.length == 1:
	case last >= 0 && s.a == w.axes[last].a*w.axes[last].length && s.b == w.axes[last].b*w.axes[last].length:
		w.axes[last].length *= s.length
	default:
		w.axes = append(w.axes, s)
	}
}

func (c *Calc) apply(op Op, a, b Array, w walk, shape []int) Array {
	if !c.supports(op, a.Type) {
		return Array{}
	}
	t := a.Type
	if op.givesBool() {
		t = Bool
	}
	out, needed := c.alloc(t, shape...)
	if needed && c.job != nil {
		c.mapGPU(op, a, b, out, w)
	} else if needed {
		types[a.Type].host.apply(c, op, a, b, out, w)
	}
	return out
}

// Unary applies op to each value.
func (c *Calc) Unary(op Op, a Array) Array { return c.Binary(op, a, a) }

// Binary applies op to the values of two arrays of one type, whose shapes broadcast.
func (c *Calc) Binary(op Op, a, b Array) Array {
	shape := make([]int, max(len(a.Shape), len(b.Shape)))
	var w walk
	stepA, stepB := 1, 1
	for back := 1; back <= len(shape); back++ {
		m, n := lengthFromEnd(a, back), lengthFromEnd(b, back)
		s := stride{m, stepA, stepB}
		switch {
		case m == n:
		case m == 1:
			s.length, s.a = n, 0
		case n == 1:
			s.b = 0
		default:
			c.Failf("%v: shapes %v and %v do not broadcast; from the last axis, lengths must be equal or 1", op, a.Shape, b.Shape)
		}
		w.add(s)
		shape[len(shape)-back], stepA, stepB = s.length, stepA*m, stepB*n
	}
	return c.apply(op, a, b, w, shape)
}

func lengthFromEnd(a Array, back int) int {
	if back > len(a.Shape) {
		return 1
	}
	return a.Shape[len(a.Shape)-back]
}

// Fill repeats the one value of a.
func (c *Calc) Fill(a Array, shape ...int) Array { return c.apply(Copy, a, a, walk{}, shape) }

// positions returns 0 to n-1.
func (c *Calc) positions(n int) Array {
	unused := Constant(c, uint32(0))
	return c.apply(Position, unused, unused, walk{}, []int{n})
}

// Arange returns start + i*step for each i at which that comes before stop.
func Arange[T float32 | float64 | int32 | uint32 | int64](c *Calc, start, stop, step T) Array {
	if step == 0 || start-start != 0 || stop-stop != 0 || step-step != 0 { //nolint:staticcheck // only finite x has x-x == 0
		c.Failf("the range from %v to %v by %v must be finite, with a step that is not 0", start, stop, step)
		return Array{}
	}
	var n float64
	switch t := TypeOf[T](); {
	case start == stop || (start < stop) != (step > 0):
	case slices.Contains(floats, t):
		n = max(1, math.Ceil((float64(stop)-float64(start))/float64(step)))
		if n > 1 && n < 1<<40 && (start+T(T(n-1)*step) >= stop) == (step > 0) { // rounding reached the end
			n--
		}
	default:
		distance := uint64(int64(max(start, stop)) - int64(min(start, stop)))
		n = float64((distance-1)/uint64(max(int64(step), -int64(step)))) + 1
	}
	positions := c.positions(int(min(n, 1<<62)))
	counts := c.Cast(positions, TypeOf[T]())
	c.Free(positions)
	offsets := c.Binary(Mul, counts, Constant(c, step))
	c.Free(counts)
	return c.Binary(Add, offsets, Constant(c, start))
}

// Reshape copies a into a shape, in which one length may be -1.
func (c *Calc) Reshape(a Array, shape []int) Array {
	resolved := slices.Clone(shape)
	open := slices.Index(shape, -1)
	if open >= 0 {
		resolved[open] = 1
	}
	if !c.fits(resolved) {
		return Array{}
	}
	rest := product(resolved)
	if open >= 0 && rest > 0 {
		resolved[open] = a.Len() / rest
	}
	if product(resolved) != a.Len() {
		c.Failf("the %d values of shape %v cannot take shape %v", a.Len(), a.Shape, shape)
		return Array{}
	}
	return c.Unary(Copy, a.As(resolved...))
}

// Slice copies every step-th entry from start up to end along an axis.
func (c *Calc) Slice(a Array, axis, start, end, step int) Array {
	axis, ok := c.axis(a, axis)
	if !ok {
		return Array{}
	}
	length, inner := a.Shape[axis], product(a.Shape[axis+1:])
	if start < 0 || start > end || end > length || step < 1 {
		c.Failf("cannot slice from %d to %d by %d: it needs 0 <= start <= end <= %d, and a step of 1 or more", start, end, step, length)
		return Array{}
	}
	step = min(step, max(length, 1))
	shape := slices.Clone(a.Shape)
	shape[axis] = (end - start + step - 1) / step
	w := walk{offset: start * inner}
	w.add(stride{length: inner, a: 1})
	w.add(stride{length: shape[axis], a: step * inner})
	w.add(stride{length: product(shape[:axis]), a: length * inner})
	return c.apply(Copy, a, a, w, shape)
}

// Cast copies a into another type.
func (c *Calc) Cast(a Array, t Type) Array {
	if t == a.Type {
		return c.Unary(Copy, a)
	}
	out, needed := c.alloc(t, a.Shape...)
	if needed && c.job != nil {
		c.castGPU(a, out)
	} else if needed {
		types[a.Type].host.cast(c, a, out)
	}
	return out
}
