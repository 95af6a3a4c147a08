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
//
// That half alone bounds an integrated GPU that reports nothing, or whose buffers are mapped: those lie in the host's
// memory, and not in the small part that is set aside for the GPU, of which its driver reports.
func (o Options) defaultBudget(kind wgpu.AdapterType, mapped bool, freeMemory func() (int64, bool)) int64 {
	budget, share := int64(sharedBudget), memory.Budget(o.HostBudget)/2
	switch kind {
	case wgpu.AdapterDiscrete:
		budget = discreteBudget
	case wgpu.AdapterIntegrated:
		budget = share
	}
	if kind != wgpu.AdapterSoftware && !mapped { // a software one would report the host's
		if free, known := freeMemory(); known {
			budget = free / 4 * 3
		}
	}
	if kind != wgpu.AdapterDiscrete {
		budget = min(budget, share)
	}
	return max(budget, leastDefault)
}

// Budget returns the present cap on the bytes of all buffers.
func (d *Device) Budget() int64 { return d.pool.budget.Load() }

// Usable returns the part of the budget by which to size pieces of work. Staging and the rounding of buffers take the rest.
func (d *Device) Usable() int64 { return d.Budget() / 4 * 3 }
