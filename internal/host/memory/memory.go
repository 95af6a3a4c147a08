// Package memory says how much of the host's memory the process may use.
package memory

import (
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// leastBudget is what any job needs for its reading and writing. A lower budget would refuse jobs that may yet succeed.
const leastBudget = 64 << 20

// Available returns what the process could have when it first asked: the least of the machine's available memory,
// the container's limit, the room under ulimit's, and GOMEMLIMIT. It does not fall as the process allocates.
func Available() int64 { return available() }

var available = sync.OnceValue(func() int64 {
	return least(append(systemLimits(), memlimit.FromSystem, memlimit.FromCgroup))
})

// DefaultBudget is the share of Available that a job's data may take. The rest is for garbage, drivers and other programs.
func DefaultBudget() int64 { return max(leastBudget, Available()/3*2) }

func least(limits []memlimit.Provider) int64 {
	bytes := uint64(debug.SetMemoryLimit(-1))
	for _, provider := range limits {
		if limit, err := provider(); err == nil { // An error means that there is no such limit.
			bytes = min(bytes, limit)
		}
	}
	return int64(bytes)
}
