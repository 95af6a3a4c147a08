package prim

import (
	"context"
	"sort"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/parallel"
)

const runsTile = 16 * gpu.Threads

// Runs are the stretches of equal keys in a sorted array. Void keys are in none.
type Runs struct {
	// Starts has Len+1 words: where each run starts, then End.
	Starts   *gpu.Buffer
	Len, End int
}

// FindRuns finds the runs of sorted keys, disregarding their lowest ignoredBits. It waits for the device, to learn
// how many there are.
func FindRuns(j *gpu.Job, keys Keys, ignoredBits int) (Runs, error) {
	j.Stage("runs")
	tiles := gpu.Groups(keys.Len+1, runsTile)
	marks, counts := j.Alloc(4*gpu.Threads*tiles), j.Alloc(4*(tiles+2))
	defer j.Free(marks, counts)
	j.Launch(gpu.Kernel{File: "runs_mark"}.With("WIDE", keys.Wide()), tiles,
		[]uint32{uint32(keys.Len), uint32(tiles), 1<<ignoredBits - 1},
		gpu.Arrays{"low": keys.Low, "high": keys.High, "marks": marks, "tile_counts": counts})
	Scan(j, counts, tiles)
	found, err := j.ReadWords(counts, tiles, 2)
	if err != nil {
		return Runs{}, err
	}
	runs := Runs{Starts: j.Alloc(4 * int(found[0])), Len: int(found[0]) - 1, End: int(found[1])}
	j.Launch(gpu.Kernel{File: "runs_list"}, tiles, uint32(0), gpu.Arrays{"marks": marks, "tile_offsets": counts, "starts": runs.Starts})
	return runs, nil
}

// FindRunsCPU is FindRuns on the host. It returns where each run starts, and then where the last one ends.
func FindRunsCPU[K Key](ctx context.Context, keys []K, ignoredBits int) ([]uint32, error) {
	keys = keys[:sort.Search(len(keys), func(i int) bool { return keys[i] == ^K(0) })]
	compared := ^K(0) << ignoredBits
	startsRun := func(i int) (count uint32) { // a number, so that its callers need not branch
		if i == 0 || (keys[i]^keys[i-1])&compared != 0 {
			count = 1
		}
		return count
	}
	offsets := make([]uint32, parallel.Blocks(len(keys), blockSize)+1)
	if err := parallel.For(ctx, len(keys), blockSize, func(block, start, end int) {
		count := uint32(0)
		for i := start; i < end; i++ {
			count += startsRun(i)
		}
		offsets[block] = count
	}); err != nil {
		return nil, err
	}
	ScanCPU(offsets)
	starts := make([]uint32, offsets[len(offsets)-1]+1)
	starts[len(starts)-1] = uint32(len(keys))
	return starts, parallel.For(ctx, len(keys), blockSize, func(block, start, _ int) {
		for i, next, end := start, offsets[block], offsets[block+1]; next < end; i++ {
			starts[next] = uint32(i)
			next += startsRun(i)
		}
	})
}
