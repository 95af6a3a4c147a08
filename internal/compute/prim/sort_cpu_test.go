package prim

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func checkCrowdedSort[K Key](t *testing.T, bits int, key func() K) {
	t.Helper()
	keys, mask := make([]K, 2*mostBucketKeys), K(1)<<bits-1
	for i := range keys {
		keys[i] = key()
	}
	sorted, order, err := SortCPU(t.Context(), slices.Clone(keys), bits)
	if err != nil || len(order) != len(keys) {
		t.Fatalf("got %d positions and the error %v", len(order), err)
	}
	for i, position := range order {
		if sorted[i] != keys[position] {
			t.Fatalf("%d bits: key %d is not the one from position %d", bits, i, position)
		}
		if i == 0 {
			continue
		}
		if before, own := sorted[i-1]&mask, sorted[i]&mask; before > own || before == own && order[i-1] >= position {
			t.Fatalf("%d bits: key %d is out of order", bits, i)
		}
	}
}

func TestTheHostSortsKeysThatCrowdIntoOneBucket(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	checkCrowdedSort(t, 29, func() uint32 { return 12345 })
	checkCrowdedSort(t, 20, func() uint32 { return random.Uint32() &^ 0xff000 }) // the highest bits do not count
	checkCrowdedSort(t, 32, func() uint32 { return random.Uint32N(1000) - 1 })   // a few are void
	checkCrowdedSort(t, 63, func() uint64 {                                      // crowded at every depth
		if random.IntN(4) == 0 {
			return random.Uint64() >> (1 + random.IntN(63))
		}
		return random.Uint64N(4)
	})
}
