package memory

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// process is what all jobs of a program take together.
var process account

type account struct {
	sync.Mutex
	// asked is the cap of a process that is confined, and formerLimit the collector's before that.
	isConfined         bool
	asked, formerLimit int64
	// reserved is about to be allocated, and outside has been, but not on Go's heap.
	reserved, outside int64
}

// Confine makes one budget that of the whole process: all that is on the heap then counts against each need. It is for
// our own programs. In another's, the heap holds what is none of our business, so each need has the budget to itself.
func Confine(budget int64) {
	process.Lock()
	defer process.Unlock()
	if !process.isConfined {
		process.formerLimit = debug.SetMemoryLimit(-1)
	}
	process.isConfined, process.asked = true, budget
	process.pace()
}

// Unconfine undoes Confine, if that has been called.
func Unconfine() {
	process.Lock()
	defer process.Unlock()
	if process.isConfined {
		process.isConfined, process.asked = false, 0
		debug.SetMemoryLimit(process.formerLimit)
	}
}

// whole is the budget under a cap, or for 0 that of the process.
func (a *account) whole(asked int64) int64 { return max(Budget(cmp.Or(asked, a.asked)), leastBudget) }

// limit leaves out what the program's own code takes.
func (a *account) limit() int64 {
	const codeBytes = 20 << 20
	return a.whole(0) - codeBytes
}

// pace has garbage collected before it takes the process past its limit.
func (a *account) pace() { debug.SetMemoryLimit(max(a.limit()-a.outside, leastBudget/2)) }

// Room returns how many bytes may be allocated now. It collects garbage if they seem to be fewer than wanted.
func Room(budget, wanted int64) int64 {
	process.Lock()
	defer process.Unlock()
	return process.room(budget, process.reserved, wanted)
}

func (a *account) room(budget, reserved, wanted int64) int64 {
	whole := a.whole(budget)
	if !a.isConfined {
		return whole
	}
	free := func() int64 { return max(0, min(whole, a.limit()-heapBytes()-a.outside-reserved)) }
	// A sync.Pool lets go of its memory in the second collection.
	for tries := 0; tries < 2 && free() < wanted; tries++ {
		runtime.GC()
	}
	return free()
}

// heapBytes counts garbage too, until that has been collected.
func heapBytes() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// TakeOutside counts memory that a driver is about to take from the host, unless a confined process has no room for it.
func TakeOutside(bytes int64) error {
	process.Lock()
	defer process.Unlock()
	if process.isConfined && bytes >= unchecked {
		need := Need{Count: int(bytes), Each: 1, What: "more bytes of the GPU's buffers", Remedy: Say("use the cpu device")}
		if err := need.fit(process.asked, 0); err != nil {
			return err
		}
	}
	process.addOutside(bytes)
	return nil
}

// ReturnOutside undoes TakeOutside.
func ReturnOutside(bytes int64) {
	process.Lock()
	defer process.Unlock()
	process.addOutside(-bytes)
}

func (a *account) addOutside(bytes int64) {
	const step = 4 << 20 // Setting Go's limit stops every goroutine.
	before := a.outside
	if a.outside += bytes; a.isConfined && a.outside/step != before/step {
		a.pace()
	}
}
