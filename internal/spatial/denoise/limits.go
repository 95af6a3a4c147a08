package denoise

import (
	"context"
	"math"
	"math/big"
	"math/bits"

	"github.com/voxcast/voxcast/internal/spatial/regions"
)

// wideLimit is how many times the median distance a limit must be to count as out of proportion.
const wideLimit = 100

// findLimits returns each item's mean of the mean distances, plus so many of their standard deviations.
func findLimits(ctx context.Context, means *regions.Result, splits []int64, stdRatio float64) (limits []float64, isWide bool, err error) {
	limits = make([]float64, len(splits)-1)
	m, current := &moments{least: exponents}, 0
	finish := func() {
		limits[current] = m.limit(stdRatio)
		isWide = isWide || limits[current] > wideLimit*m.roughMedian()
		m.reset()
	}
	err = eachRun(ctx, means, splits, func(item int, run []float64) {
		if item != current {
			finish()
			current = item
		}
		m.add(run)
	})
	if len(limits) > 0 {
		finish()
	}
	return limits, isWide, err
}

const (
	fractionBits = 52
	exponents    = 1 << 11
	// A float64 is its significand times 2 to the power of its stored exponent, less this.
	exponentBias = 1023 + fractionBits
)

// moments sums distances and their squares without rounding, as the integer significands of each exponent.
// It leaves out 0, which copies of a point have and which says nothing of the spacing, and infinity.
// No root of a float64 is subnormal, and no mean of a few.
type moments struct {
	count int
	// Only the exponents from least up to end are in use.
	least, end int
	byExponent [exponents]significands
}

// significands has sums of several words, with the lowest first.
type significands struct {
	count   int
	sum     [2]uint64
	squares [3]uint64
}

func (m *moments) add(distances []float64) {
	for _, distance := range distances {
		if distance == 0 || distance > math.MaxFloat64 {
			continue
		}
		stored := math.Float64bits(distance)
		exponent, significand := int(stored>>fractionBits), stored&(1<<fractionBits-1)|1<<fractionBits
		s := &m.byExponent[exponent]
		m.count, s.count, m.least, m.end = m.count+1, s.count+1, min(m.least, exponent), max(m.end, exponent+1)
		var carry uint64
		s.sum[0], carry = bits.Add64(s.sum[0], significand, 0)
		s.sum[1] += carry
		high, low := bits.Mul64(significand, significand)
		s.squares[0], carry = bits.Add64(s.squares[0], low, 0)
		s.squares[1], carry = bits.Add64(s.squares[1], high, carry)
		s.squares[2] += carry
	}
}

func (m *moments) reset() {
	clear(m.byExponent[min(m.least, m.end):m.end])
	m.count, m.least, m.end = 0, exponents, 0
}

// limit takes the deviation of a sample, whose divisor is one less than the count.
func (m *moments) limit(stdRatio float64) float64 {
	if m.count == 0 {
		return 0
	}
	sum, squares := new(big.Int), new(big.Int)
	for exponent := m.least; exponent < m.end; exponent++ {
		s, shift := &m.byExponent[exponent], uint(exponent-m.least)
		sum.Add(sum, shifted(s.sum[:], shift))
		squares.Add(squares, shifted(s.squares[:], 2*shift))
	}
	count := big.NewInt(int64(m.count))
	spread := squares.Sub(squares.Mul(squares, count), new(big.Int).Mul(sum, sum))
	limit, deviation := quotient(sum, count), quotient(spread, new(big.Int).Mul(count, big.NewInt(int64(max(1, m.count-1)))))
	limit.Add(limit, deviation.Mul(deviation.Sqrt(deviation), big.NewFloat(stdRatio)))
	rounded, _ := limit.SetMantExp(limit, m.least-exponentBias).Float64()
	return min(rounded, math.MaxFloat64)
}

func shifted(words []uint64, shift uint) *big.Int {
	n := new(big.Int)
	for i := len(words) - 1; i >= 0; i-- {
		n.Or(n.Lsh(n, 64), new(big.Int).SetUint64(words[i]))
	}
	return n.Lsh(n, shift)
}

func quotient(a, b *big.Int) *big.Float {
	return new(big.Float).SetPrec(128).Quo(new(big.Float).SetInt(a), new(big.Float).SetInt(b))
}

// roughMedian returns the least power of two that is above it.
func (m *moments) roughMedian() float64 {
	exponent := m.least
	for below := 0; 2*below < m.count; exponent++ {
		below += m.byExponent[exponent].count
	}
	return math.Ldexp(1<<fractionBits, exponent-exponentBias)
}
