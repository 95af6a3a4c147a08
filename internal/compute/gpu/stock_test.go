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

func TestSheddingReleasesOnlyLargeIdleBlocksAndLetsJobsGoOn(t *testing.T) {
	d := openAs(t, asItIs)
	var kept *Buffer
	succeed(t, d.Run(t.Context(), func(j *Job) error {
		kept = j.Zeros(leastShedBytes)
		j.Keep(kept)
		j.Alloc(leastShedBytes / 8)
		fill(j, j.Alloc(leastShedBytes), 1, 7)
		return nil
	}))
	held, budget := d.pool.held, d.Budget()
	d.pool.budget.Store(held)
	if d.Shed(t.Context())(); d.pool.held != held {
		t.Error("a full device shed its blocks")
	}
	d.pool.budget.Store(budget)
	defer d.Shed(t.Context())()
	if shed := held - d.pool.held; shed != leastShedBytes {
		t.Errorf("%d bytes were shed, want %d", shed, leastShedBytes)
	}
	succeed(t, fillAndCheck(t.Context(), d, 1<<10, 3))
	succeed(t, d.Run(t.Context(), func(j *Job) error { return Download(j, make([]uint32, 1), kept) }))
}
