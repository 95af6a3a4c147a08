package reduce

import (
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// MaxCount is the most values in one Sum.
const MaxCount = math.MaxInt32

// Sum adds values up so that neither their order nor their grouping matters; wgsl/lib/sum.wgsl is its twin.
//
// Each value is cut into digits of 32 bits, at places that do not depend on the other values, and no carry passes from
// one place to the next. Of floats only the highest places that any value reaches are kept: two for float32, and three
// for float64. That is 32, or 64, bits below the largest value's first. Integers are exact.
type Sum struct {
	// Places holds the sum of the digits at each place, the lowest first.
	Places [3]int64
	// Top, from 0 to 63, says that a digit at the highest place is worth 2^(32*Top - 1023).
	Top uint32
	// Infinities has a bit for each sign that was met. A NaN sets both.
	Infinities uint32
}

const positiveInfinity, negativeInfinity = 1, 2

// PlacesOf returns the range of a Sum's places that values of type T use.
func PlacesOf[T gpu.Word]() (first, end int) {
	if numberOf[T]() == float {
		return 2 - wordsIn[T](), 3
	}
	return 0, wordsIn[T]()
}

// Plus returns the sum of both sums' values.
func (s Sum) Plus(other Sum) Sum {
	if other.Top > s.Top {
		s, other = other, s
	}
	for place, drop := 0, int(s.Top-other.Top); place+drop < len(s.Places); place++ {
		s.Places[place] += other.Places[place+drop]
	}
	s.Infinities |= other.Infinities
	return s
}

// sumOf adds up every stride-th value, from the first.
func sumOf[T gpu.Word](values []T, stride int) Sum {
	if numberOf[T]() != float {
		var low, high int64
		for i := 0; i < len(values); i += stride {
			switch value := values[i]; {
			case wordsIn[T]() == 1:
				low += int64(value)
			case numberOf[T]() == signed:
				low, high = low+int64(uint32(int64(value))), high+int64(value)>>32
			default:
				low, high = low+int64(uint32(uint64(value))), high+int64(uint64(value)>>32)
			}
		}
		return Sum{Places: [3]int64{low, high}}
	}
	var largest uint64
	for i := 0; i < len(values); i += stride {
		largest = max(largest, math.Float64bits(float64(values[i]))<<1)
	}
	if largest>>53 == 0x7ff {
		return Sum{Infinities: infinitiesOf(values, stride)}
	}
	top := largest >> 58
	scale := math.Float64frombits((2046 - 32*top) << 52)
	var low, middle, high int64
	for i := 0; i < len(values); i += stride { // no step rounds
		rest := float64(float64(values[i]) * scale)
		digit := int64(rest)
		high, rest = high+digit, (rest-float64(digit))*(1<<32)
		digit = int64(rest)
		if middle += digit; wordsIn[T]() == 2 {
			low += int64((rest - float64(digit)) * (1 << 32))
		}
	}
	return Sum{Places: [3]int64{low, middle, high}, Top: uint32(top)}
}

func infinitiesOf[T gpu.Word](values []T, stride int) (infinities uint32) {
	for i := 0; i < len(values); i += stride {
		if !(float64(values[i]) <= math.MaxFloat64) {
			infinities |= positiveInfinity
		}
		if !(float64(values[i]) >= -math.MaxFloat64) {
			infinities |= negativeInfinity
		}
	}
	return infinities
}

// MeanOf returns the mean of the count values in a sum. That of integers is rounded towards zero.
func MeanOf[T gpu.Word](s *Sum, count uint32) T {
	lowest := s.Places[0]
	if first, _ := PlacesOf[T](); first > 0 {
		lowest = 0
	}
	low, carry := bits.Add64(uint64(lowest), uint64(s.Places[1])<<32, 0)
	high := uint64(s.Places[2]+s.Places[1]>>32+lowest>>63) + carry
	negative := uint64(int64(high) >> 63)
	low, carry = bits.Add64(low^negative, 0, negative&1)
	high = high ^ negative + carry
	if numberOf[T]() != float {
		magnitude, _ := bits.Div64(high, low, uint64(count))
		return T(magnitude ^ negative - negative)
	}
	if s.Infinities != 0 {
		return T(math.Float64frombits([...]uint64{positiveInfinity: 0x7ff0, negativeInfinity: 0xfff0, 0x7ff8}[s.Infinities] << 48))
	}
	if high|low == 0 {
		return 0
	}
	// The quotient of 92 bits by 31 has over 60, and is exact whenever the mean is a float64.
	exponent := 32*int(s.Top) - 1087 + 36
	if high == 0 {
		high, low, exponent = low, 0, exponent-64
	}
	shift, countShift := uint(bits.LeadingZeros64(high))&63, uint(bits.LeadingZeros32(count)-1)&31
	high, low, exponent = high<<shift|low>>1>>(63-shift), low<<shift, exponent-int(shift)+int(countShift)
	quotient, _ := bits.Div64(high>>36, high<<28|low>>36, uint64(count<<countShift))
	mean := float64(int64(quotient ^ negative - negative))
	if exponent < -1022 {
		return T(math.Ldexp(mean, exponent))
	}
	return T(mean * math.Float64frombits(uint64(exponent+1023)<<52))
}

// Exceeds orders values as Max does: NaN lowest, and 0 above -0.
func Exceeds[T gpu.Word](a, b T) bool {
	if a == b {
		return a == 0 && math.Signbit(float64(b)) && !math.Signbit(float64(a))
	}
	return a > b || math.IsNaN(float64(b)) && !math.IsNaN(float64(a))
}
