package record

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// ErrMisfit means that a value is outside its slot's range or, unless the slot rounds, would not be read back as it is.
var ErrMisfit = errors.New("a value does not fit its place in the record")

// Encode fills little-endian records with the rows of arrays, from the given one on, or returns ErrMisfit.
func (l *Layout) Encode(records []byte, arrays []geom.Array, row int) error {
	if clear(records[:min(len(records), l.Stride)]); len(records) > 0 {
		copy(records, l.Blank)
	}
	for done := l.Stride; done < len(records); {
		done += copy(records[done:], records[:min(done, l.Stride*max(1, cachedBytes/l.Stride))])
	}
	for s := range l.stretches(arrays, row, records) {
		for slots := l.Slots; len(slots) > 0; {
			count, fits := s.sharingAByte(slots), false
			if count > 1 {
				fits = s.encodeByte(slots[:count])
			} else if p, ok := s.scaledPointsIn(slots); ok {
				count = p.slots
				fits = s.after(p.encodeFast()).encode(slots[:count])
			} else {
				count = 1
				fits = s.encode(slots[:count])
			}
			if slots = slots[count:]; !fits {
				return ErrMisfit
			}
		}
	}
	return nil
}

func (s stretch) encode(slots []Slot) (fits bool) {
	for _, slot := range slots {
		data, width := s.arrays[slot.Array].Data, Width(s.arrays[slot.Array].Shape)
		for i := range slot.Count {
			if !slot.encode(slot.in(s.records, s.stride, s.rows), valuesIn(data, s.row*width+slot.Component+i, width, s.rows), ElementType(data), s.rows) {
				return false
			}
			slot.Offset += slot.Type.Size()
		}
	}
	return true
}

func (s Slot) encode(to, from strided, element Type, n int) (fits bool) {
	switch {
	case s.Scale != 0 && s.Type != Int32:
		return encodePacked(to, from, element, n, s)
	case s.Scale != 0 && element == Float32:
		return encodeScaled[float32](to, from, n, s)
	case s.Scale != 0:
		return encodeScaled[float64](to, from, n, s)
	case s.White != 0 && s.Type == Uint8:
		return encodeColors[uint8](to, from, n, s)
	case s.White != 0 && s.Type == Uint16:
		return encodeColors[uint16](to, from, n, s)
	case s.White > 1:
		return false
	case s.Mask != 0 && element != Uint8:
		bytes := valuesIn(make([]uint8, n), 0, 1, n)
		return convert(bytes, Uint8, from, element, n, true) && encodeBits(to, bytes, n, s.Mask)
	case s.Mask != 0:
		return encodeBits(to, from, n, s.Mask)
	}
	return convert(to, s.Type, from, element, n, !s.Rounds)
}

// Step returns the whole number of steps of a scale that is nearest to a value, as Encode finds it on every device.
func Step(value, scale, bias float64) float64 { return stepBy(value, 1/scale, bias) }

// Adding wholeNumbers leaves no room for a fraction, so it rounds to the nearest, and to even in a tie.
const wholeNumbers = 0x1.8p52

func stepBy(value, inverse, bias float64) float64 {
	return float64(float64((value-bias)*inverse)+wholeNumbers) - wholeNumbers
}

func encodeScaled[From float32 | float64](to, from strided, n int, s Slot) bool {
	scale, inverse, bias, rounds := s.Scale, 1/s.Scale, s.Bias, s.Rounds
	for i := range n {
		value := float64(*at[From](from, i))
		step := stepBy(value, inverse, bias)
		if !(step >= math.MinInt32 && step <= math.MaxInt32) || (!rounds && math.Float64bits(float64(step*scale)+bias) != math.Float64bits(value)) {
			return false
		}
		*at[int32](to, i) = int32(step)
	}
	return true
}

// encodePacked is encodeScaled for the rarer stored types.
func encodePacked(to, from strided, element Type, n int, s Slot) bool {
	all := make([]float64, 2*n)
	values, numbers := valuesIn(all, 0, 1, n), valuesIn(all, n, 1, n)
	convert(values, Float64, from, element, n, false)
	for i, value := range all[:n] {
		if all[n+i] = (value - s.Bias) / s.Scale; s.Type.IsInteger() {
			all[n+i] = Step(value, s.Scale, s.Bias)
		}
	}
	if fits := convert(to, s.Type, numbers, Float64, n, s.Type.IsInteger()); !fits || s.Rounds {
		return fits
	}
	convert(numbers, Float64, to, s.Type, n, false)
	decodeScaled[float64](numbers, numbers, n, s.Scale, s.Bias)
	return slices.Compare(all[:n], all[n:]) == 0
}

func encodeColors[To uint8 | uint16](to, from strided, n int, s Slot) bool {
	for i := range n {
		var level To
		color := *at[float32](from, i)
		if color >= 1 {
			level = To(s.White)
		} else if color > 0 {
			level = To(float64(float64(color)*float64(s.White)) + 0.5)
		}
		if !s.Rounds && math.Float32bits(float32(level)/s.White) != math.Float32bits(color) {
			return false
		}
		*at[To](to, i) = level
	}
	return true
}

func encodeBits(to, from strided, n int, mask uint8) bool {
	shift, all := uint(bits.TrailingZeros8(mask))&7, uint8(0)
	for i := range n {
		value := *at[uint8](from, i)
		all |= value
		*at[uint8](to, i) |= value << shift
	}
	return all <= mask>>shift
}
