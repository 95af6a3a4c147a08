package rasterize

import (
	"errors"
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/device"
)

// totals is what a cell holds while points arrive. It starts as zeros, and is the same in any order of the points.
// wgsl/rasterize/add.wgsl is the twin.
//
//   - Max and Min keep the greatest key, of one word or two. A key sorts like the value, or against it for Min.
//     That of a float32 may have the point's offsets as its low word.
//   - Count is one word.
//   - Mean is a 128-bit sum of the values in whole units, and then a 32-bit count. With offsets, their two sums of
//     48 bits follow; without, a spare word.
type totals struct {
	Statistic Statistic
	Offsets   bool
	isDouble  bool
	// words is the size of a cell.
	words int
	// A mean's unit is 2^-fractionBits.
	fractionBits int
	// Values must be smaller than valueLimit.
	valueLimit float64
}

// valueBits leaves a sum room for 2^32 values and a sign.
const valueBits = 95

func newTotals(options Options, isDouble, isCoarse bool) (totals, error) {
	t := totals{Statistic: options.Statistic, Offsets: options.Offsets, isDouble: isDouble, words: 1, valueLimit: math.Inf(1)}
	switch {
	case t.Statistic == Mean:
		if t.words, t.fractionBits = 6, 48; t.Offsets {
			t.words = 8
		}
		if isCoarse {
			t.fractionBits = 30
		}
		t.valueLimit = math.Ldexp(1, valueBits-t.fractionBits)
	case t.Offsets && (isDouble || t.Statistic == Count):
		return t, errors.New("only a mean, and the extremes of float32 values, have offsets")
	case t.Statistic == Count:
	case isDouble:
		t.words = 2
	default:
		if t.valueLimit = math.MaxFloat32; t.Offsets {
			t.words = 2
		}
	}
	return t, nil
}

func (t *totals) bands() int {
	if t.Offsets {
		return 3
	}
	return 1
}

func (t *totals) pageBytes() int { return 4 * t.words * PageCells }

// flips turns an ordinal into a key, and back.
func (t *totals) flips() uint64 {
	if t.Statistic == Min {
		return math.MaxUint64
	}
	return 0
}

func singleOrdinal(value float32) uint32 {
	bits := math.Float32bits(value)
	return bits ^ (uint32(int32(bits)>>31) | 1<<31)
}

func singleOf(ordinal uint32) float32 {
	return math.Float32frombits(ordinal ^ (uint32(int32(^ordinal)>>31) | 1<<31))
}

func doubleOrdinal(value float64) uint64 {
	bits := math.Float64bits(value)
	return bits ^ (uint64(int64(bits)>>63) | 1<<63)
}

func doubleOf(ordinal uint64) float64 {
	return math.Float64frombits(ordinal ^ (uint64(int64(^ordinal)>>63) | 1<<63))
}

// inUnits rounds a value towards zero, to a 128-bit integer.
func inUnits(value float64, fractionBits int) (low, high uint64) {
	raw := math.Float64bits(value)
	significand, shift := raw&(1<<52-1)|1<<52, int(raw>>52&0x7ff)-1075+fractionBits
	if shift < 0 {
		low = significand >> uint(-shift)
	} else {
		low, high = significand<<uint(shift), significand>>uint(64-shift)
	}
	if value < 0 {
		return negated(low, high)
	}
	return low, high
}

func negated(low, high uint64) (uint64, uint64) {
	low, borrow := bits.Sub64(0, low, 0)
	return low, -high - borrow
}

// meanInUnits divides in integers, so that the mean of equal values is that value.
func meanInUnits(low, high uint64, count uint32) float64 {
	sign := 1.0
	if int64(high) < 0 {
		sign = -1
		low, high = negated(low, high)
	}
	var above uint64
	if high >= uint64(count) {
		above, high = high/uint64(count), high%uint64(count)
	}
	below, _ := bits.Div64(high, low, uint64(count))
	return sign * (float64(above)*0x1p64 + float64(below))
}

// finishPage turns a page of totals into bands. The two may share their memory if a cell has one size in both.
func finishPage[T Value](t totals, values []T, page []uint32) {
	empty, flips, pairs := emptyValue[T](), t.flips(), device.Reinterpret[uint64](page)
	switch {
	case t.Statistic == Count:
		for i, count := range page {
			if values[i] = T(count); count == 0 {
				values[i] = empty
			}
		}
	case t.Statistic == Mean:
		finishMeans(t, values, pairs)
	case t.isDouble:
		for i, key := range pairs {
			if values[i] = T(doubleOf(key ^ flips)); key == 0 {
				values[i] = empty
			}
		}
	case t.Offsets:
		for i, key := range pairs {
			value, east, north := empty, empty, empty
			if key != 0 {
				value, east, north = T(singleOf(uint32((key^flips)>>32))), T(offsetOf(float64(uint16(key)))), T(offsetOf(float64(uint16(key>>16))))
			}
			values[i], values[EastBand*PageCells+i], values[NorthBand*PageCells+i] = value, east, north
		}
	default:
		emptyKey := singleOrdinal(float32(empty)) ^ uint32(flips)
		for i, key := range page {
			if key == 0 {
				key = emptyKey
			}
			values[i] = T(singleOf(key ^ uint32(flips)))
		}
	}
}

func finishMeans[T Value](t totals, values []T, pairs []uint64) {
	fill(values, emptyValue[T]())
	unit := math.Ldexp(1, -t.fractionBits)
	for i := range PageCells {
		cell := pairs[i*t.words/2:]
		count := uint32(cell[2])
		if count == 0 {
			continue
		}
		values[i] = T(meanInUnits(cell[0], cell[1], count) * unit)
		if t.Offsets {
			east, north := cell[2]>>32|cell[3]&0xffff<<32, cell[3]>>16
			values[EastBand*PageCells+i], values[NorthBand*PageCells+i] = T(offsetOf(float64(east)/float64(count))), T(offsetOf(float64(north)/float64(count)))
		}
	}
}
