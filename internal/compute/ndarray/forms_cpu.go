package ndarray

import (
	"math"
	"runtime"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// number lists the types of values on cpu, where uint8 stands for bool.
type number interface {
	float32 | float64 | int32 | uint32 | int64 | uint8
}

// hostForms are the loops of the cpu device that depend on the type.
type hostForms interface {
	apply(c *Calc, op Op, a, b, out Array, w walk)
	cast(c *Calc, a, out Array)
	fold(c *Calc, f fold)
	matMul(c *Calc, a, b, out Array, span int)
}

type host[T number] struct{}

func (host[T]) apply(c *Calc, op Op, a, b, out Array, w walk) {
	switch {
	case op == Position:
		positions := values[uint32](out)
		c.spread(len(positions), 1, func(start, end int) {
			for i := start; i < end; i++ {
				positions[i] = uint32(i)
			}
		})
	case op.givesBool():
		mapCPU(c, predicate[T](op), values[T](a), values[T](b), values[bool](out), w)
	default:
		mapCPU(c, arithmetic[T](op), values[T](a), values[T](b), values[T](out), w)
	}
}

func mapCPU[T, R any](c *Calc, f func(x, y T) R, a, b []T, out []R, w walk) {
	fastest := stride{length: len(out)}
	if len(w.axes) > 0 {
		fastest = w.axes[0]
	}
	c.spread(len(out), 1, func(i, end int) {
		for i < end {
			p, q, rest := w.offset, 0, i
			for _, s := range w.axes {
				p, q, rest = p+rest%s.length*s.a, q+rest%s.length*s.b, rest/s.length
			}
			for stop := min(end, i+fastest.length-i%fastest.length); i < stop; i++ {
				out[i] = f(a[p], b[q])
				p, q = p+fastest.a, q+fastest.b
			}
		}
	})
}

func (host[T]) cast(c *Calc, a, out Array) {
	switch out.Type {
	case Float32:
		convert(c, a, out, func(x T) float32 { return float32(x) })
	case Float64:
		convert(c, a, out, func(x T) float64 { return float64(x) })
	case Int32:
		convert(c, a, out, toInteger[T, int32](math.MinInt32, math.MaxInt32))
	case Uint32:
		convert(c, a, out, toInteger[T, uint32](0, math.MaxUint32))
	case Int64:
		convert(c, a, out, toInteger[T, int64](math.MinInt64, math.MaxInt64))
	case Bool:
		convert(c, a, out, func(x T) bool { return x != 0 })
	}
}

func convert[T, R any](c *Calc, a, out Array, f func(T) R) {
	from, to := values[T](a), values[R](out)
	c.spread(len(from), 1, func(start, end int) {
		for i := start; i < end; i++ {
			to[i] = f(from[i])
		}
	})
}

func (host[T]) fold(c *Calc, f fold) {
	in, out, inPlaces, outPlaces := values[T](f.in), values[T](f.out), values[uint32](f.inPlaces), values[uint32](f.outPlaces)
	combine, beats := arithmetic[T](f.op), predicate[T](f.op)
	c.spread(len(out), min(f.length, foldWidth), func(start, end int) {
		for i := start; i < end; i++ {
			first := i / f.inner % f.parts * foldWidth
			base := i/f.inner/f.parts*f.length*f.inner + i%f.inner
			result, place := in[base+first*f.inner], first
			for k := first + 1; k < min(first+foldWidth, f.length); k++ {
				if x := in[base+k*f.inner]; beats == nil {
					result = combine(result, x)
				} else if beats(x, result) {
					result, place = x, k
				}
			}
			out[i] = result
			if len(inPlaces) > 0 {
				outPlaces[i] = inPlaces[base+place*f.inner]
			} else if beats != nil {
				outPlaces[i] = uint32(place)
			}
		}
	})
}

func (host[T]) matMul(c *Calc, a, b, out Array, span int) {
	left, right, sums := values[T](a), values[T](b), values[T](out)
	m, k, n := a.Shape[0], a.Shape[1], product(b.Shape[1:])
	c.spread(len(sums)/n, min(span, k)*n, func(start, end int) {
		for i := start; i < end; i++ {
			row, first := sums[i*n:][:n], i/m*span
			for at := first; at < min(first+span, k); at++ {
				x := left[i%m*k+at]
				for column, y := range right[at*n:][:n] {
					row[column] += x * y
				}
			}
		}
	})
}

func (c *Calc) markedCPU(mask Array) Array {
	flags := values[uint8](mask)
	before := make([]uint32, parallel.Blocks(len(flags), blockSize)+1)
	c.spread(len(flags), 1, func(start, end int) {
		count := uint32(0)
		for _, flag := range flags[start:end] {
			count += uint32(flag)
		}
		before[start/blockSize] = count
	})
	prim.ScanCPU(before)
	out, needed := c.alloc(Uint32, int(before[len(before)-1]))
	if positions := values[uint32](out); needed {
		c.spread(len(flags), 1, func(start, end int) {
			next := before[start/blockSize]
			for i := start; i < end; i++ {
				if flags[i] != 0 {
					positions[next] = uint32(i)
					next++
				}
			}
		})
	}
	return out
}

func (c *Calc) rowsCPU(a, rows, out Array) {
	width, from := len(out.host)/rows.Len(), values[uint32](rows)
	c.spread(len(from), width/8, func(start, end int) {
		for i := start; i < end; i++ {
			copy(out.host[i*width:][:width], a.host[int(from[i])*width:])
		}
	})
}

// scatterCPU gives each core its own rows, which it updates in order.
func (c *Calc) scatterCPU(a, rows, updates, out Array) {
	parallel.Copy(out.host, a.host)
	n, width := a.Shape[0], len(a.host)/a.Shape[0]
	c.fail(parallel.For(c.ctx, n, parallel.Blocks(n, runtime.GOMAXPROCS(0)), func(_, start, end int) {
		for i, row := range values[uint32](rows) {
			if at := int(row); at >= start && at < end {
				copy(out.host[at*width:][:width], updates.host[i*width:])
			}
		}
	}))
}
