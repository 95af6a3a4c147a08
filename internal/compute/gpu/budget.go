package gpu

import (
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/host/memory"
)

const (
	// These are guesses, for a driver that does not report its free memory. A failed allocation lowers them.
	discreteBudget = 16 << 30
	sharedBudget   = 4 << 30
	// leastDefault lets small jobs try, however little seems to be free.
	leastDefault = 64 << 20
)

// defaultBudget leaves a quarter of the free memory to the driver and to other programs. An adapter that has no memory
// of its own also keeps to half of the host's budget, since a job holds data on both sides.
func (o Options) defaultBudget(kind wgpu.AdapterType, freeMemory func() (int64, bool)) int64 {
	budget := int64(sharedBudget)
	if kind == wgpu.AdapterDiscrete {
		budget = discreteBudget
	}
	if kind != wgpu.AdapterSoftware { // which would report the host's
		if free, known := freeMemory(); known {
			budget = free / 4 * 3
		}
	}
	if kind != wgpu.AdapterDiscrete {
		budget = min(budget, memory.Budget(o.HostBudget)/2)
	}
	return max(budget, leastDefault)
}

// Budget returns the present cap on the bytes of all buffers.
func (d *Device) Budget() int64 { return d.pool.budget.Load() }

// Usable returns the part of the budget by which to size pieces of work. Staging and the rounding of buffers take the rest.
func (d *Device) Usable() int64 { return d.Budget() / 4 * 3 }
