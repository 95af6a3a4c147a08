package parallel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestForNearbyVisitsEachRowOnce(t *testing.T) {
	for _, n := range []int{0, 1, NearbyRows, 40*NearbyRows + 3} {
		random, rows, visits := rand.New(rand.NewPCG(1, 0)), make([]uint32, n), make([]int, n)
		for i := range rows {
			rows[i] = random.Uint32() >> random.IntN(33)
		}
		err := ForNearby(t.Context(), rows, func(start, end int) {
			for i := start; i < end; i++ {
				visits[i]++
			}
		})
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d rows: %v, or some were not visited once", n, err)
		}
	}
}

func TestSweepsAreNearbyAndAShuffleIsNot(t *testing.T) {
	const layers, length = 5, 500 * NearbyRows
	var rows []uint32
	for layer := range uint32(layers) {
		for row := layer; row < length; row += layers {
			rows = append(rows, row)
		}
	}
	if !AreNearby(rows, length) {
		t.Error("the sweeps are not nearby")
	}
	rand.New(rand.NewPCG(2, 0)).Shuffle(length, func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	if AreNearby(rows, length) {
		t.Error("the shuffle is nearby")
	}
}
