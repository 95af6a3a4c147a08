package census

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// MostCounted is the most different values of an attribute that are counted.
const MostCounted = 4096

// Summary describes the values of an attribute that are finite, and not its no-data mark.
type Summary struct {
	// Least and Greatest have the attribute's type, or uint8 for bool. They are nil if there is no such value.
	Least, Greatest any
	// Counts is nil if it was not asked for, or there are over MostCounted values.
	Counts map[float64]int
}

// column gathers a Summary.
type column interface {
	add(data any)
	merge(other column)
	summary() Summary
}

func newColumn(a geom.NamedArray, isCounted bool) column {
	return map[record.Type]func(geom.NamedArray, bool) column{
		record.Bool: newColumnOf[uint8], record.Float32: newColumnOf[float32], record.Float64: newColumnOf[float64],
		record.Int8: newColumnOf[int8], record.Int16: newColumnOf[int16], record.Int32: newColumnOf[int32], record.Int64: newColumnOf[int64],
		record.Uint8: newColumnOf[uint8], record.Uint16: newColumnOf[uint16], record.Uint32: newColumnOf[uint32], record.Uint64: newColumnOf[uint64],
	}[record.ElementType(a.Data)](a, isCounted)
}

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

type columnOf[T number] struct {
	least, greatest, mark T
	hasValue, hasMark     bool
	counts                map[float64]int
}

func newColumnOf[T number](a geom.NamedArray, isCounted bool) column {
	c := new(columnOf[T])
	if a.NoData != nil {
		t := record.ElementType([]T{})
		if stored := t.Store(*a.NoData); stored != nil {
			c.mark, c.hasMark = record.DecodeAll(t, stored).([]T)[0], true
		}
	}
	if isCounted {
		c.counts = map[float64]int{}
	}
	return c
}

func (c *columnOf[T]) add(data any) {
	values, ok := data.([]T)
	if !ok { // They are bools.
		values = any(record.Bytes(data)).([]T)
	}
	if c.counts != nil {
		c.addRuns(values)
		return
	}
	for len(values) > 0 {
		c.addRepeated(values[0], 1)
		if values = values[1:]; c.hasValue {
			values = values[within(values, c.least, c.greatest):]
		}
	}
}

// within returns how many values in a row lie in a range.
func within[T number](values []T, least, greatest T) int {
	for i, value := range values {
		if isInside := value >= least && value <= greatest; !isInside { // NaN is outside.
			return i
		}
	}
	return len(values)
}

func (c *columnOf[T]) addRuns(values []T) {
	for len(values) > 0 {
		length := 1 + within(values[1:], values[0], values[0])
		c.addRepeated(values[0], length)
		values = values[length:]
	}
}

func (c *columnOf[T]) addRepeated(value T, times int) {
	if (c.hasMark && value == c.mark) || !(math.Abs(float64(value)) <= math.MaxFloat64) {
		return
	}
	if c.extend(value); c.counts != nil {
		c.count(float64(value), times)
	}
}

func (c *columnOf[T]) extend(value T) {
	if !c.hasValue || value < c.least {
		c.least = value
	}
	if !c.hasValue || value > c.greatest {
		c.greatest = value
	}
	c.hasValue = true
}

func (c *columnOf[T]) count(value float64, times int) {
	if c.counts[value] += times; len(c.counts) > MostCounted {
		c.counts = nil
	}
}

func (c *columnOf[T]) merge(other column) {
	o := other.(*columnOf[T])
	if o.hasValue {
		c.extend(o.least)
		c.extend(o.greatest)
	}
	if o.counts == nil {
		c.counts = nil
	}
	for value, times := range o.counts {
		if c.counts != nil {
			c.count(value, times)
		}
	}
}

func (c *columnOf[T]) summary() Summary {
	if !c.hasValue {
		return Summary{Counts: c.counts}
	}
	return Summary{c.least, c.greatest, c.counts}
}
