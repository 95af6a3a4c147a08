package las

import (
	"fmt"
	"math"
	"slices"
)

// coarsestRounding is the largest step to which coordinates are rounded, unless their source's was larger:
// a millimetre, if they are in metres.
const coarsestRounding = 0.001

// lattice is the values that an int32 can stand for on one axis.
type lattice struct{ scale, offset float64 }

func (l lattice) step(value float64) float64 { return math.Round((value - l.offset) / l.scale) }

// value rounds as the reader does, without a fused multiply-add.
func (l lattice) value(step float64) float64 { return float64(step*l.scale) + l.offset }

// holds reports whether each value has a step that gives it back within the tolerance.
func (l lattice) holds(values []float64, tolerance float64) bool {
	return !slices.ContainsFunc(values, func(value float64) bool {
		step := l.step(value)
		return !(step >= math.MinInt32 && step <= math.MaxInt32 && math.Abs(l.value(step)-value) <= tolerance)
	})
}

// lastBits is how far a decimal that was parsed may lie from the same one made from a scale and an offset.
func lastBits(low, high float64) float64 { return max(-low, high) * 0x1p-51 }

// chooseLattice returns the source's lattice if it still holds the finite values, and otherwise the best one.
func chooseLattice(values []float64, source lattice) (lattice, error) {
	if source.scale != 0 && source.holds(values, 0) {
		return source, nil
	}
	if len(values) == 0 {
		return lattice{scale: coarsestRounding}, nil
	}
	low, high := slices.Min(values), slices.Max(values)
	middle := low/2 + high/2
	// A power of two, with an offset that is a multiple of it, adds no rounding of its own.
	_, exponent := math.Frexp(max((high/2-low/2)/(math.MaxInt32-2), math.Abs(middle)*0x1p-53, 0x1p-100))
	finest := lattice{scale: math.Ldexp(1, exponent)}
	finest.offset = finest.value(finest.step(middle))

	var candidates []lattice
	for digits := 2; digits <= 12; digits++ {
		candidates = append(candidates, lattice{math.Pow10(-digits), 0}, lattice{math.Pow10(-digits), math.Round(middle)})
	}
	candidates = append(candidates, lattice{0.1, math.Round(middle)}, lattice{1, math.Round(middle)}, finest)
	for _, tolerance := range []float64{0, lastBits(low, high)} {
		if i := slices.IndexFunc(candidates, func(l lattice) bool { return l.holds(values, tolerance) }); i >= 0 {
			return candidates[i], nil
		}
	}
	if finest.scale > max(coarsestRounding, source.scale) {
		return lattice{}, fmt.Errorf("runs from %g to %g, which LAS's 32-bit integers would round to steps of %.2g; remove stray points, or write .ply", low, high, finest.scale)
	}
	return finest, nil
}
