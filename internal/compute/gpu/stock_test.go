package gpu

import "testing"

func TestStockedBlocksOutlastManyJobsButNotAShortage(t *testing.T) {
	const words = 1 << 18
	d := openAs(t, asItIs)
	before := storageBlocks(t, d)
	for range 2 {
		succeed(t, d.Stock(t.Context(), 3, 4*words))
	}
	for range 2 * idleJobs {
		storageBlocks(t, d)
	}
	stocked := storageBlocks(t, d)
	succeed(t, fillAndCheck(t.Context(), d, words, 1))
	if used := storageBlocks(t, d); stocked < 3 || stocked > before+3 || used != stocked {
		t.Errorf("%d blocks at first, %d after stocking 3, and %d after using one", before, stocked, used)
	}
	d.pool.budget.Store(d.pool.held)
	succeed(t, d.Run(t.Context(), func(j *Job) error {
		j.Alloc(3 * 4 * words)
		return nil
	}))
}

func TestSheddingReleasesOneLargeIdleBlockAtATime(t *testing.T) {
	d := openAs(t, asItIs)
	var kept *Buffer
	succeed(t, d.Run(t.Context(), func(j *Job) error {
		kept = j.Zeros(leastShedBytes)
		j.Keep(kept)
		j.Alloc(leastShedBytes / 8)
		j.Alloc(leastShedBytes)
		fill(j, j.Alloc(leastShedBytes), 1, 7)
		return nil
	}))
	held := d.pool.held
	for i, want := range []int64{leastShedBytes, 2 * leastShedBytes, 2 * leastShedBytes} {
		if succeed(t, d.Shed(t.Context())); held-d.pool.held != want {
			t.Errorf("%d calls shed %d bytes, want %d", i+1, held-d.pool.held, want)
		}
	}
	succeed(t, fillAndCheck(t.Context(), d, 1<<10, 3))
	succeed(t, d.Run(t.Context(), func(j *Job) error { return Download(j, make([]uint32, 1), kept) }))
}
