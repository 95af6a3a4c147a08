package reduce

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func checkMeans[T float32 | float64](t *testing.T, lowest, highest int, tolerance float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		values, exponent := make([]T, 1+random.IntN(40)), lowest+random.IntN(highest-lowest)
		exact, largest := new(big.Float).SetPrec(2400), 0.0
		for i := range values {
			values[i] = T(math.Ldexp(2*random.Float64()-1, exponent-random.IntN(90)))
			exact.Add(exact, big.NewFloat(float64(values[i])))
			largest = max(largest, math.Abs(float64(values[i])))
		}
		count, cut := uint32(len(values)), random.IntN(len(values))
		whole, parts := sumOf(values, 1), sumOf(values[cut:], 1).Plus(sumOf(values[:cut], 1))
		got := MeanOf[T](&whole, count)
		if merged := MeanOf[T](&parts, count); merged != got {
			t.Fatalf("%v has the mean %v, but %v if cut at %d", values, got, merged, cut)
		}
		want, _ := exact.Quo(exact, big.NewFloat(float64(count))).Float64()
		if !(math.Abs(float64(got-T(want))) <= tolerance*largest+math.Ldexp(1, lowest)) {
			t.Fatalf("%v has the mean %v, want %v", values, got, want)
		}
		if equal := sumOf(slices.Repeat(values[:1], len(values)), 1); MeanOf[T](&equal, count) != values[0] {
			t.Fatalf("%d times %v has the mean %v", count, values[0], MeanOf[T](&equal, count))
		}
	}
}

func TestAMeanIsAccurateAtAnyMagnitudeAndWhereverItIsCut(t *testing.T) {
	checkMeans[float32](t, -149, 128, 0x1p-23)
	checkMeans[float64](t, -1074, 1024, 0x1p-52)
}

func TestASumHoldsTheMostValues(t *testing.T) {
	for _, value := range []float64{-math.MaxFloat64, math.Nextafter(1<<33, 0)} {
		sum := sumOf([]float64{value}, 1)
		for place := range sum.Places {
			sum.Places[place] *= MaxCount
		}
		if got := MeanOf[float64](&sum, MaxCount); got != value {
			t.Errorf("got %v, want %v", got, value)
		}
	}
}

func TestTheShortCutForTriplesGivesTheBitsOfASum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), math.MaxFloat32, 0x1p-149}
	for round := range 50_000 {
		count, exponent, spread := 1+random.IntN(6), random.IntN(277)-149, 1+random.IntN(16)
		if round%25_000 == 0 {
			count, spread = mostStretch-random.IntN(9), 4
		}
		values := make([]float32, 3*count)
		for i := range values {
			values[i] = float32(math.Ldexp(1+random.Float64(), exponent-random.IntN(spread)) * float64(1-2*random.IntN(2)))
		}
		if round%7 == 1 {
			values[random.IntN(len(values))] = float32(odd[random.IntN(len(odd))])
		}
		var means [3]float32
		meansOfTriples(means[:], []uint32{5, 5 + uint32(count)}, values)
		for channel, got := range means {
			sum := sumOf(values[channel:], 3)
			if want := MeanOf[float32](&sum, uint32(count)); math.Float32bits(got) != math.Float32bits(want) {
				t.Fatalf("round %d, channel %d: got %v, want %v", round, channel, got, want)
			}
		}
	}
}

func TestTheShortCutForPositionsGivesTheBitsOfASum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	odd := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), math.MaxFloat64, 5e-324}
	for round := range 300_000 {
		count, exponent, spread := 1+random.IntN([]int{6, 40}[round%2]), random.IntN(2097)-1074, random.IntN(56)
		middle := math.Ldexp([]float64{1, 1 + random.Float64()}[round%4/2], exponent) * float64(1-2*random.IntN(2))
		values := make([]float64, 3*count)
		for i := range values {
			values[i] = middle + math.Ldexp(2*random.Float64()-1, exponent-spread)
		}
		if round%7 == 1 {
			values[random.IntN(len(values))] = odd[random.IntN(len(odd))]
		}
		var means [3]float64
		meansOfPositions(means[:], []uint32{5, 5 + uint32(count)}, values)
		for channel, got := range means {
			sum := sumOf(values[channel:], 3)
			if want := MeanOf[float64](&sum, uint32(count)); math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("round %d, channel %d of %x: got %x, want %x", round, channel, values, got, want)
			}
		}
	}
}
