package neighbors

import "math"

// selectRank returns the value that sorting would put at an index, and how many values are less. It reorders them.
func selectRank(values []float64, rank int) (value float64, below int) {
	for seed := uint32(len(values)); len(values) > 1; {
		pivot := pivotNear(values, rank, &seed)
		less := moveLessFirst(values, pivot)
		if less == 0 {
			if less = moveLessFirst(values, math.Nextafter(pivot, math.Inf(1))); rank < less {
				return pivot, below
			}
		}
		if rank < less {
			values = values[:less]
		} else {
			values, rank, below = values[less:], rank-less, below+less
		}
	}
	return values[0], below
}

// pivotNear returns one of the values. Where they are many, it aims just past the rank, to leave that in a short part.
func pivotNear(values []float64, rank int, seed *uint32) float64 {
	random := func() float64 {
		*seed = *seed*1664525 + 1013904223
		return values[uint64(*seed)*uint64(len(values))>>32]
	}
	const sampled = 63
	if len(values) < 16*sampled {
		return random()
	}
	var sample [sampled]float64
	for i := range sample {
		sample[i] = random()
	}
	pivot, _ := selectRank(sample[:], 2+rank*(sampled-4)/len(values))
	return pivot
}

// moveLessFirst returns how many values are less than the pivot. It takes no branch that depends on them.
//
//go:noinline
func moveLessFirst(values []float64, pivot float64) (less int) {
	for i, value := range values {
		values[i], values[less] = values[less], value
		less += oneIf(value < pivot)
	}
	return less
}
