// Package memory says how much of the host's memory the process may use, and refuses what would pass that.
package memory

import (
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// leastBudget is what any job needs for its reading and writing. A lower budget would refuse jobs that may yet succeed.
const leastBudget = 64 << 20

// Available returns what the process could have when it first asked: the least of the machine's available memory,
// the container's limit, the room under ulimit's, and GOMEMLIMIT. It does not fall as the process allocates.
func Available() int64 { return available().Load() }

var available = sync.OnceValue(func() *atomic.Int64 {
	var bytes atomic.Int64
	bytes.Store(least(append(systemLimits(), memlimit.FromSystem, memlimit.FromCgroup)))
	return &bytes
})

// DefaultBudget is the share of Available that a job's data may take. The rest is for garbage, drivers and other programs.
func DefaultBudget() int64 { return max(leastBudget, Available()/3*2) }

// mostBudget is the most that a job is given, whatever it asks for.
func mostBudget() int64 { return max(leastBudget, Available()/8*7) }

// Budget returns what a job's data may take under the cap that the user has asked for, which is 0 for none.
func Budget(asked int64) int64 {
	if asked <= 0 {
		return DefaultBudget()
	}
	return min(asked, mostBudget())
}

func least(limits []memlimit.Provider) int64 {
	bytes := uint64(debug.SetMemoryLimit(-1))
	for _, provider := range limits {
		if limit, err := provider(); err == nil { // An error means that there is no such limit.
			bytes = min(bytes, limit)
		}
	}
	return int64(bytes)
}
