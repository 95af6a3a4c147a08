package prim

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// FindRunsCPU is FindRuns on the host. It returns where each run starts, and then where the last one ends.
func FindRunsCPU[K Key](ctx context.Context, sorted []K, ignoredBits int) ([]uint32, error) {
	valid, _ := slices.BinarySearch(sorted, ^K(0))
	keys := sorted[:valid]
	compared := ^K(0) << ignoredBits
	offsets := make([]uint32, parallel.Blocks(len(keys), blockSize)+1)
	if err := parallel.For(ctx, len(keys), blockSize, func(block, start, end int) {
		offsets[block] = countRuns(keys[start:end], keyBefore(keys, start), compared)
	}); err != nil {
		return nil, err
	}
	ScanCPU(offsets)
	starts := memory.Large[uint32](int(offsets[len(offsets)-1]) + 1)
	starts[len(starts)-1] = uint32(len(keys))
	return starts, parallel.For(ctx, len(keys), blockSize, func(block, start, _ int) {
		fillStarts(starts[offsets[block]:offsets[block+1]], keys, start, compared)
	})
}

// keyBefore makes up one that differs from the first key in every bit.
func keyBefore[K Key](keys []K, i int) K {
	if i == 0 {
		return ^keys[0]
	}
	return keys[i-1]
}

// startsRun returns a number, so that its callers need not branch.
func startsRun(change uint64) int { return int((change | -change) >> 63) }

func countRuns[K Key](keys []K, before, compared K) uint32 {
	count := 0
	for _, key := range keys {
		count += startsRun(uint64((key ^ before) & compared))
		before = key
	}
	return uint32(count)
}

// fillStarts fills starts with those of the runs from keys[first] on.
func fillStarts[K Key](starts []uint32, keys []K, first int, compared K) {
	before := keyBefore(keys, first)
	for i, next := first, 0; next < len(starts); i++ {
		key := keys[i]
		starts[next] = uint32(i)
		next += startsRun(uint64((key ^ before) & compared))
		before = key
	}
}
