package e57

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/record"
)

// field is one number of a scan's records.
type field struct {
	name string
	// index is the field's place among the streams of a packet, and width its bits.
	index, width     int
	isFloat          bool
	minimum, maximum int64
	scale, offset    float64
	// limits are the least and greatest value, or equal if they are not stated.
	limits [2]float64
}

func newField(n *node) (*field, error) {
	var parse numbers
	f := &field{scale: parse.real(n.Scale, 1), offset: parse.real(n.Offset, 0)}
	switch n.Type {
	case "Float":
		f.isFloat, f.width = true, 64
		if n.Precision == "single" {
			f.width = 32
		}
		f.limits = [2]float64{parse.real(n.Minimum, 0), parse.real(n.Maximum, 0)}
	case "Integer", "ScaledInteger":
		f.minimum, f.maximum = parse.integer(n.Minimum, math.MinInt64), parse.integer(n.Maximum, math.MaxInt64)
		if parse.err == nil && f.maximum < f.minimum {
			return nil, damaged("its minimum is above its maximum")
		}
		span := uint64(f.maximum - f.minimum)
		f.width = bits.Len64(span)
		f.limits = [2]float64{f.value(0), f.value(span)}
	default:
		return nil, fmt.Errorf("its type is %.40q, which a record cannot hold; export it again", n.Type)
	}
	return f, parse.err
}

func (f *field) isInteger() bool { return !f.isFloat && f.scale == 1 && f.offset == 0 }

func (f *field) value(stored uint64) float64 {
	switch {
	case !f.isFloat:
		// The conversion forbids a fused multiply-add, whose result would differ between processors.
		return float64(float64(int64(stored)+f.minimum)*f.scale) + f.offset
	case f.width == 32:
		return float64(math.Float32frombits(uint32(stored)))
	}
	return math.Float64frombits(stored)
}

// commonType returns the smallest type that holds every value of all the fields.
func commonType(fields []*field) record.Type {
	var least, most int64
	integers, singles := true, true
	for _, f := range fields {
		least, most = min(least, f.minimum), max(most, f.maximum)
		integers, singles = integers && f.isInteger(), singles && f.isFloat && f.width == 32
	}
	switch {
	case singles:
		return record.Float32
	case !integers:
		return record.Float64
	}
	for _, size := range []int{1, 2, 4} {
		switch values := int64(1) << (8 * size); {
		case least == 0 && most < values:
			return record.TypeOf('u', size)
		case least >= -values/2 && most < values/2:
			return record.TypeOf('i', size)
		}
	}
	return record.Int64
}
