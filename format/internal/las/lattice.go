package las

import (
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/record"
)

// coarsestRounding is the largest step to which coordinates are rounded, unless their source's was larger:
// a millimetre, if they are in metres.
const coarsestRounding = 0.001

// meanShare of a thinned cloud's size is the most that its step may be, if its source had none. The finest step would
// leave no room in 32 bits for a neighbouring tile.
const meanShare = 1e-6

// lattice is the values that an int32 can stand for on one axis.
type lattice struct{ scale, offset float64 }

// centimetres is the first lattice that is tried for a source without one.
var centimetres = lattice{scale: 0.01}

func (l lattice) step(value float64) float64 { return record.Step(value, l.scale, l.offset) }

// value rounds as the reader does, without a fused multiply-add.
func (l lattice) value(step float64) float64 { return float64(step*l.scale) + l.offset }

func (l lattice) spans(low, high float64) bool {
	first, last := l.step(low), l.step(high)
	return l.scale != 0 && min(first, last) >= math.MinInt32 && max(first, last) <= math.MaxInt32
}

// candidate is a lattice, and the most that it has moved a value so far.
type candidate struct {
	lattice
	moved float64
}

// search finds the best lattice for finite values between two bounds.
type search struct {
	low, high  float64
	source     lattice
	candidates []candidate
	finest     lattice
	// noise is the share of a value that depends on how a decimal was turned into binary, and
	// rounding is the most that the finest lattice moves one beyond that.
	noise, rounding float64
	// chosen is set if the values need not be seen.
	chosen *lattice
}

// newSearch keeps the source's scale for computed values, which have no true digits beyond it.
// Values that fit no decimal scale are rounded to lastResort, unless that is 0 or too fine to span them.
func newSearch(low, high float64, source lattice, computed bool, noise, lastResort float64) *search {
	s := &search{low: low, high: high, source: source, noise: noise}
	middle := low/2 + high/2
	switch shifted := (lattice{source.scale, math.Round(middle)}); {
	case low > high && source.scale == 0:
		s.chosen = &lattice{scale: coarsestRounding}
	case low > high, computed && source.spans(low, high):
		s.chosen = &source
	case computed && shifted.spans(low, high):
		s.chosen = &shifted
	}
	if s.chosen != nil {
		return s
	}
	// A power of two, with an offset that is a multiple of it, adds no rounding of its own.
	_, exponent := math.Frexp(max((high/2-low/2)/(math.MaxInt32-2), math.Abs(middle)*0x1p-53, 0x1p-100))
	s.finest.scale = math.Ldexp(1, exponent)
	s.finest.offset = math.Round(middle/s.finest.scale) * s.finest.scale
	if lastResort > s.finest.scale && (lattice{lastResort, math.Round(middle)}).spans(low, high) {
		s.finest = lattice{lastResort, math.Round(middle)}
	}

	all := []lattice{source}
	for digits := 2; digits <= 12; digits++ {
		all = append(all, lattice{math.Pow10(-digits), 0}, lattice{math.Pow10(-digits), math.Round(middle)})
	}
	for _, l := range append(all, lattice{0.1, math.Round(middle)}, lattice{1, math.Round(middle)}, s.finest) {
		if l.spans(low, high) {
			s.candidates = append(s.candidates, candidate{lattice: l})
		}
	}
	return s
}

// lastBits is how far a decimal that was parsed may lie from the same one made from a scale and an offset.
func (s *search) lastBits() float64 { return max(-s.low, s.high) * 0x1p-51 }

// look drops the candidates that move one of the values by more than its last bits.
func (s *search) look(values []float64) {
	tolerance := s.lastBits()
	for i := range s.candidates {
		c := &s.candidates[i]
		for _, value := range values {
			if moved := math.Abs(c.value(c.step(value)) - value); moved > c.moved {
				if c.moved = moved; moved > tolerance {
					break
				}
			}
		}
	}
	s.candidates = slices.DeleteFunc(s.candidates, func(c candidate) bool { return c.moved > tolerance })
	for _, value := range values {
		if moved := math.Abs(s.finest.value(s.finest.step(value)) - value); moved > max(s.rounding, tolerance, s.noise*math.Abs(value)) {
			s.rounding = moved
		}
	}
}

// best returns the first lattice that gives back every value, or else all but their last bits, or else the finest.
// With that comes the most that it moves one beyond those bits.
func (s *search) best() (_ lattice, rounding float64, _ error) {
	switch {
	case s.chosen != nil:
		return *s.chosen, 0, nil
	case len(s.candidates) > 0:
		exact := slices.IndexFunc(s.candidates, func(c candidate) bool { return c.moved == 0 })
		return s.candidates[max(0, exact)].lattice, 0, nil
	case s.finest.scale > max(coarsestRounding, s.source.scale):
		return lattice{}, 0, fmt.Errorf("runs from %g to %g, which LAS's 32-bit integers would round to steps of %.2g; remove stray points, or write .ply",
			s.low, s.high, s.finest.scale)
	}
	return s.finest, s.rounding, nil
}
