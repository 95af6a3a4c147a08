package gpu

import (
	"testing"
	"time"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/host/memory"
)

func TestTheDefaultBudgetFollowsTheCardAndTheHost(t *testing.T) {
	const unknown, gib = -1, 1 << 30
	for _, c := range []struct {
		kind             wgpu.AdapterType
		free, host, want int64
	}{
		{wgpu.AdapterDiscrete, 80 * gib, gib, 60 * gib},
		{wgpu.AdapterDiscrete, 0, gib, leastDefault},
		{wgpu.AdapterDiscrete, unknown, gib, 16 * gib},
		{wgpu.AdapterIntegrated, 8 * gib, 64 * gib, 6 * gib},
		{wgpu.AdapterIntegrated, 8 * gib, 4 * gib, 2 * gib},
		{wgpu.AdapterIntegrated, unknown, 64 * gib, memory.Budget(64*gib) / 2},
		{wgpu.AdapterIntegrated, unknown, 2 * gib, gib},
		{wgpu.AdapterSoftware, 80 * gib, 64 * gib, 4 * gib},
		{wgpu.AdapterSoftware, 80 * gib, 2 * gib, gib},
	} {
		if got := (Options{HostBudget: c.host}).defaultBudget(c.kind, false, func() (int64, bool) { return c.free, c.free != unknown }); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
	setAside := func() (int64, bool) { return gib / 2, true }
	if got := (Options{HostBudget: 4 * gib}).defaultBudget(wgpu.AdapterIntegrated, true, setAside); got != 2*gib {
		t.Errorf("with mapped buffers: got %d, want half of the host's", got)
	}
}

func TestALargerIdleBlockIsLentOnlyWhereItIsSafe(t *testing.T) {
	const mib = 1 << 18 // in words
	eachMode(t, setup{budget: 4 << 30}, func(t *testing.T, d *Device) {
		for _, c := range []struct {
			name                string
			binding, budget     int64
			first, second, want int
		}{
			{"a little smaller", 8 << 20, 4 << 30, 5 * mib, 9 * mib / 2, 0},
			{"much smaller", 8 << 20, 4 << 30, 5 * mib, 3 * mib, 1},
			{"a tight budget", 8 << 20, 64 << 20, 5 * mib, 9 * mib / 2, 1},
			{"a last segment", 2 << 20, 4 << 30, 4 * mib, 15 * mib / 4, 0},
			{"segments, after a whole buffer that is larger than one", 5 << 19, 4 << 30, 9 * mib / 4, 4 * mib, 2},
		} {
			d.Drain()
			d.Limits.BindingBytes = c.binding
			d.pool.budget.Store(c.budget)
			succeed(t, fillAndCheck(t.Context(), d, c.first, 1))
			before := storageBlocks(t, d)
			succeed(t, fillAndCheck(t.Context(), d, c.second, 2))
			if made := storageBlocks(t, d) - before; made != c.want || d.pool.slack != 0 {
				t.Errorf("%s: %d new blocks, want %d; %d bytes of slack are still counted", c.name, made, c.want, d.pool.slack)
			}
		}
	})
}

func storageBlocks(t *testing.T, d *Device) (count int) {
	succeed(t, d.Run(t.Context(), func(*Job) error {
		for b := range d.pool.blocks {
			if b.usage == storageUsage {
				count++
			}
		}
		return nil
	}))
	return count
}

func TestAnIdleDeviceGivesItsPoolBack(t *testing.T) {
	eachMode(t, setup{}, func(t *testing.T, d *Device) {
		// Counting is a job too, after which the wait starts again.
		await := func(want int) {
			for pause := time.Millisecond; storageBlocks(t, d) != want; pause *= 2 {
				if time.Sleep(pause); pause > 10*time.Second {
					t.Fatalf("the pool has %d blocks, want %d", storageBlocks(t, d), want)
				}
			}
		}
		d.pool.idleTime = time.Millisecond
		var kept *Buffer
		succeed(t, d.Run(t.Context(), func(j *Job) error {
			j.Alloc(1 << 20)
			kept = j.Alloc(1 << 10)
			j.Keep(kept)
			return nil
		}))
		await(1)
		kept.Free()
		await(0)
		if d.pool.jobs >= idleJobs {
			t.Errorf("it took %d jobs, which would have emptied the pool anyway", d.pool.jobs)
		}
	})
}
