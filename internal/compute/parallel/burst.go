package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// linger is how long a helper looks for the next burst. It spans a small job on a GPU, and the copy of a staged chunk.
	linger = 600 * time.Microsecond
	// turn is how long it spins before other goroutines get the core.
	turn = 50 * time.Microsecond
	// One helper is woken for so many calls, up to as many as reach the memory's bandwidth.
	callsEach   = 4
	mostHelpers = 15
	// Once so many are at work, the caller leaves it to them, and keeps its cache for what it does next.
	enoughHelpers = 4
)

var crew struct {
	latest  atomic.Pointer[loop]
	helpers atomic.Int64
	// dismissals sends the helpers away when other loops need their cores.
	dismissals atomic.Int64
}

// Burst is Do for calls that take microseconds and never block. Waking a core can take longer than all of those
// together, so its helpers stay awake for a moment, and the caller waits for none that has yet to start.
func Burst(n int, body func(i int)) {
	l := &loop{n: n, body: body}
	if n > 1 {
		crew.latest.Store(l)
		defer crew.latest.CompareAndSwap(l, nil)
		Rouse(n)
	}
	l.workAmong(enoughHelpers)
	for start := time.Now(); l.working.Load() > 0; {
		if time.Since(start) > 2*linger { // a helper has lost its core
			runtime.Gosched()
		}
	}
	l.repanic()
}

// Rouse wakes the helpers for a burst of n calls that is about to come.
func Rouse(n int) {
	for range min(int64(n/callsEach), mostSpinning()) - crew.helpers.Load() {
		crew.helpers.Add(1)
		go help(crew.dismissals.Load())
	}
}

// mostSpinning leaves some cores idle, since one that spins takes no goroutine off a busy one.
func mostSpinning() int64 { return int64(min(runtime.GOMAXPROCS(0)*7/8-1, mostHelpers)) }

// StayAwake spins until something has come, for so long at most, if a core can be spared. A caller that sleeps instead
// goes on with another core's cache, in which a short job takes twice as long.
func StayAwake(limit time.Duration, hasCome func() bool) {
	defer crew.helpers.Add(-1)
	if crew.helpers.Add(1) > mostSpinning() {
		return
	}
	for start := time.Now(); time.Since(start) < limit; {
		if hasCome() {
			return
		}
	}
}

func help(dismissals int64) {
	defer crew.helpers.Add(-1)
	worked := time.Now()
	for now, yielded := worked, worked; now.Sub(worked) < linger && crew.dismissals.Load() == dismissals; now = time.Now() {
		if l := crew.latest.Load(); l != nil && l.hasMore() {
			l.work()
			worked = time.Now()
			yielded = worked
		} else if now.Sub(yielded) > turn {
			runtime.Gosched()
			yielded = now
		}
	}
}
