package filter

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/polygons"
)

// A core takes coreRows at a time, in stretches whose marks and values stay in its nearest cache.
const coreRows, stretchRows = 1 << 13, 1 << 9

func (f *filter) rowsCPU(ctx context.Context, block *device.Cloud, first int) (*device.Column, error) {
	listed := device.NewHostColumn(block.Device, record.Uint32, block.Len, 1)
	rows, counts := device.Values[uint32](listed).Host, make([]int, parallel.Blocks(block.Len, coreRows))
	if err := parallel.For(ctx, block.Len, coreRows, func(part, start, end int) {
		var marks [stretchRows]uint8
		next := start
		for row := start; row < end; row += stretchRows {
			own := marks[:min(stretchRows, end-row)]
			stretch{block, f.area, row, first + row}.mark(own, f.condition, replace)
			for i, mark := range own {
				rows[next] = uint32(row + i)
				next += int(mark)
			}
		}
		counts[part] = next - start
	}); err != nil {
		listed.Close()
		return nil, err
	}
	listed.Len = 0
	for part, count := range counts {
		listed.Len += copy(rows[listed.Len:], rows[part*coreRows:][:count])
	}
	return listed, nil
}

// stretch is some rows of a block. The first has the number row there, and first in the whole.
type stretch struct {
	block      *device.Cloud
	area       *polygons.Index
	row, first int
}

// mark joins a condition to marks, which are 0 or 1.
func (s stretch) mark(marks []uint8, c *condition, how join) {
	if how != replace {
		var own [stretchRows]uint8
		s.mark(own[:len(marks)], c, replace)
		how.apply(marks, own[:len(marks)])
		return
	}
	switch c.kind {
	case allOf, anyOf:
		for _, part := range c.parts {
			s.mark(marks, part, how)
			how = c.join()
		}
		return
	case inRange:
		s.markRange(marks, c)
	case inPolygons:
		if single := s.block.Single(); single != nil {
			markInside(marks, single.Host[3*s.row:], s.area)
		} else {
			markInside(marks, s.block.Double().Host[3*s.row:], s.area)
		}
	case everyNth:
		clear(marks)
		for i := firstNth(s.first, c.n); i < len(marks); i += min(c.n, len(marks)) {
			marks[i] = 1
		}
	}
	for i := 0; c.isNegated && i < len(marks); i++ {
		marks[i] ^= 1
	}
}

func (how join) apply(marks, others []uint8) {
	if how == and {
		for i, other := range others {
			marks[i] &= other
		}
		return
	}
	for i, other := range others {
		marks[i] |= other
	}
}

func oneIf(holds bool) uint8 {
	if holds {
		return 1
	}
	return 0
}

func markInside[T prim.Float](marks []uint8, xyz []T, area *polygons.Index) {
	for i := range marks {
		marks[i] = oneIf(area.Contains(float64(xyz[3*i]), float64(xyz[3*i+1])))
	}
}

// memoryOf returns a field's column from its first value on, and the number of values in a row.
func (s stretch) memoryOf(f field) (memory []byte, width int) {
	column := s.block.Columns[f.array]
	return column.Bytes[(s.row*column.Width+f.component)*f.stored.Size():], column.Width
}

func (s stretch) markRange(marks []uint8, c *condition) {
	if c.value.kind == calculatedValue || c.value.bit != 0 {
		var values [stretchRows]float64
		s.calculate(values[:len(marks)], c.value)
		for i := range marks {
			key := prim.Ordinal(values[i])
			if c.value.bit != 0 {
				key = uint64(values[i])
			}
			marks[i] = oneIf(key-c.low <= c.high-c.low)
		}
		return
	}
	switch memory, width := s.memoryOf(c.value.field); c.value.stored.Size() {
	case 1:
		markKeys(marks, memory, width, c)
	case 2:
		markKeys(marks, device.Reinterpret[uint16](memory), width, c)
	case 4:
		markKeys(marks, device.Reinterpret[uint32](memory), width, c)
	case 8:
		markKeys(marks, device.Reinterpret[uint64](memory), width, c)
	}
}

func markKeys[T uint8 | uint16 | uint32 | uint64](marks []uint8, values []T, width int, c *condition) {
	always, ifNegative := keyFlips(c.value.stored)
	low, span := T(c.low), T(c.high-c.low)
	for i := range marks {
		bits := values[i*width]
		key := bits ^ T(always) ^ T(ifNegative)&-T(oneIf(bits > ^T(0)>>1))
		marks[i] = oneIf(key-low <= span)
	}
}

func (s stretch) calculate(values []float64, v *value) {
	switch v.kind {
	case constantValue:
		for i := range values {
			values[i] = v.number
		}
	case calculatedValue:
		var right [stretchRows]float64
		s.calculate(values, v.left)
		s.calculate(right[:len(values)], v.right)
		v.operator.apply(values, right[:len(values)])
	case fieldValue:
		s.load(values, v.field)
	}
}

func (s stretch) load(values []float64, f field) {
	switch memory, width := s.memoryOf(f); f.stored {
	case record.Bool, record.Uint8:
		if f.bit == 0 {
			widen[uint8](values, memory, width)
			return
		}
		for i := range values {
			values[i] = float64(oneIf(memory[i*width]&f.bit != 0))
		}
	case record.Int8:
		widen[int8](values, memory, width)
	case record.Int16:
		widen[int16](values, memory, width)
	case record.Uint16:
		widen[uint16](values, memory, width)
	case record.Int32:
		widen[int32](values, memory, width)
	case record.Uint32:
		widen[uint32](values, memory, width)
	case record.Int64:
		widen[int64](values, memory, width)
	case record.Uint64:
		widen[uint64](values, memory, width)
	case record.Float32:
		widen[float32](values, memory, width)
	default:
		widen[float64](values, memory, width)
	}
}

func widen[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | prim.Float](values []float64, memory []byte, width int) {
	stored := device.Reinterpret[T](memory)
	for i := range values {
		values[i] = float64(stored[i*width])
	}
}

// apply puts its results in left.
func (o operator) apply(left, right []float64) {
	left = left[:len(right)]
	switch o {
	case add:
		for i, b := range right {
			left[i] += b
		}
	case subtract:
		for i, b := range right {
			left[i] -= b
		}
	case multiply:
		for i, b := range right {
			left[i] *= b
		}
	case divide:
		for i, b := range right {
			left[i] /= b
		}
	case order:
		for i, b := range right {
			a := left[i]
			if left[i] = float64(int(oneIf(a > b)) - int(oneIf(a < b))); math.IsNaN(a) || math.IsNaN(b) {
				left[i] = math.NaN()
			}
		}
	}
}
