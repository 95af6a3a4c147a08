package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/voxcast/voxcast/internal/host/memory"
)

const ballastPerItem = 2 << 20

// errStop, in an outcome's error, ends the whole run.
var errStop = errors.New("the batch has stopped; the same command will go on from here")

// inFlight is the most items that are under way at once. It exceeds the cores, since many wait for a disk or a GPU.
func inFlight() int { return min(2*runtime.GOMAXPROCS(0)+2, 64) }

// Runner does a plan's work.
type Runner struct {
	// Room bounds the Weight of the items under way. One that is heavier counts as Heaviest.
	Room, Heaviest int64
	Weight         func(*Item) int64
	// Work is called on many goroutines.
	Work func(context.Context, *Item) Outcome
	// AllStarted is called once no item is left to start.
	AllStarted func()
	// Finished is told of every item of the plan, one at a time.
	Finished func(Line)
}

// Run returns an error only if it ended before all items were tried. It needs the job's Lock.
func (r Runner) Run(ctx context.Context, plan *Plan) (err error) {
	ledger, settled, err := plan.openLedger()
	defer func() { err = errors.Join(err, ledger.close()) }()
	if err != nil {
		return err
	}
	for _, line := range settled {
		r.Finished(line)
	}
	// Items leave much garbage and keep little, so the heap would be collected, and its pages given back to the system,
	// every few items. The ballast is small, since garbage that waits takes fresh pages.
	ballast := make([]byte, min(int64(min(inFlight(), len(plan.Pending))*ballastPerItem), r.Room/2))
	defer runtime.KeepAlive(ballast)
	var telling sync.Mutex
	room := semaphore.NewWeighted(r.Room)
	group, running := errgroup.WithContext(ctx)
	// An item takes its place before its room, since one that waits for all the room keeps its place.
	places := semaphore.NewWeighted(int64(inFlight()))
	for _, item := range plan.Pending {
		weight := max(1, min(r.Weight(item), r.Heaviest))
		if places.Acquire(running, 1) != nil || room.Acquire(running, weight) != nil {
			break
		}
		group.Go(func() error {
			defer places.Release(1)
			started := time.Now()
			outcome := guarded(item, func() Outcome { return r.Work(running, item) })
			defer outcome.Drafts.Discard()
			room.Release(weight)
			// The items share the host's memory, so one that found too little tries again with all of it.
			if errors.Is(outcome.Err, memory.ErrTooLarge) && weight < r.Room && len(plan.Pending) > 1 {
				if err := room.Acquire(running, r.Room); err != nil {
					return err
				}
				outcome = guarded(item, func() Outcome { return r.Work(running, item) })
				room.Release(r.Room)
			}
			if outcome.Err != nil && (running.Err() != nil || errors.Is(outcome.Err, errStop)) {
				return outcome.Err
			}
			line, err := plan.conclude(ledger, item, outcome)
			if err != nil {
				return err
			}
			line.Seconds = time.Since(started).Seconds()
			telling.Lock()
			defer telling.Unlock()
			r.Finished(line)
			return ledger.add(ledger.report, line)
		})
	}
	r.AllStarted()
	return cmp.Or(group.Wait(), ctx.Err())
}

// guarded turns a panic in the work on an item into its failure.
func guarded(item *Item, work func() Outcome) (outcome Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			words, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
			outcome.Err = fmt.Errorf("%s: a fault in voxcast itself (%s); please report it, with this file", item.Input, words)
		}
	}()
	return work()
}
