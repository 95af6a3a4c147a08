package rasterize

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestPlacesAreWhatLocateGives(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		l := NewLattice([]float64{0.5, 0.1, 3, 1e-18, 1e18, 0.37}[random.IntN(6)])
		places, cells := make([]Place, random.IntN(200)), math.Ldexp(1, random.IntN(38))
		points := make([]float64, 3*len(places))
		for i := range points {
			points[i] = math.Round(cells*(2*random.Float64()-1)) * l.Size
			points[i] += l.Size * []float64{0, random.Float64(), 1e-4 * random.NormFloat64(), 1e-15 * cells * random.NormFloat64()}[random.IntN(4)]
		}
		if len(points) > 0 && seed%4 == 0 {
			points[random.IntN(len(points))] = []float64{math.NaN(), math.Inf(1), -5e-324, math.Copysign(0, -1)}[random.IntN(4)]
		}
		Places(&l, places, points)
		for i, got := range places {
			cell, offset, ok := l.Locate(points[3*i], points[3*i+1])
			if ok != (got.East != nowhere) || ok && (got.Cell() != cell || offset != [2]float32{offsetOf(float64(uint16(got.East))), offsetOf(float64(uint16(got.North)))}) {
				t.Fatalf("seed %d: %v at size %g is at %x, want %v, %v and %t", seed, points[3*i:][:2], l.Size, got, cell, offset, ok)
			}
		}
	}
}
