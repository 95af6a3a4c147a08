package prim

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

const runsTile = 16 * gpu.Threads

// Word is one uint32 of a buffer: a number that the device knows, and the host may not.
type Word struct {
	Buffer *gpu.Buffer
	At     int
}

// Into is the readback of the word and of those after it.
func (w Word) Into(dst []uint32) gpu.Readback { return gpu.Into(dst, w.Buffer).From(w.At) }

// Runs are the stretches of equal keys in a sorted array. Void keys are in none.
type Runs struct {
	// Starts has Len+1 words: where each run starts, then End.
	Starts   *gpu.Buffer
	Len, End int
	// Totals is Len on the device. The next word is End.
	Totals Word
}

// FindRuns finds the runs of sorted keys, disregarding their lowest ignoredBits. It waits for the device, to learn
// how many there are.
func FindRuns(j *gpu.Job, keys Keys, ignoredBits int) (Runs, error) {
	marks, totals := markRuns(j, keys, ignoredBits)
	var found [2]uint32
	if err := j.Read(totals.Into(found[:])); err != nil {
		return Runs{}, err
	}
	return listRuns(j, marks, totals, int(found[0]), int(found[1])), nil
}

// FindRunsAhead does not wait, so its Len and End are only upper bounds.
func FindRunsAhead(j *gpu.Job, keys Keys) Runs {
	marks, totals := markRuns(j, keys, 0)
	return listRuns(j, marks, totals, keys.Len, keys.Len)
}

// markRuns returns totals that follow each tile's first run in their buffer.
func markRuns(j *gpu.Job, keys Keys, ignoredBits int) (marks *gpu.Buffer, totals Word) {
	j.Stage("runs")
	tiles := gpu.Groups(keys.Len+1, runsTile)
	marks, counts := j.Alloc(4*gpu.Threads*tiles), j.Alloc(4*(tiles+2))
	j.Launch(runsMarkKernel.With("WIDE", keys.Wide()), tiles,
		[]uint32{uint32(keys.Len), uint32(tiles), 1<<ignoredBits - 1},
		gpu.Arrays{"low": keys.Low, "high": keys.High, "marks": marks, "tile_counts": counts})
	Scan(j, counts, tiles)
	return marks, Word{counts, tiles}
}

func listRuns(j *gpu.Job, marks *gpu.Buffer, totals Word, count, end int) Runs {
	runs := Runs{Starts: j.Alloc(4 * (count + 1)), Len: count, End: end, Totals: totals}
	j.Launch(runsListKernel, totals.At, uint32(0), gpu.Arrays{"marks": marks, "tile_offsets": totals.Buffer, "starts": runs.Starts})
	j.Free(marks)
	return runs
}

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
