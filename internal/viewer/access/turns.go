package access

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// presenterJobs bounds the memory that presenters' requests hold at once.
	presenterJobs = 4
	// guestRest is how many times as long as a guest's job took the next one waits, while the presenter has work.
	guestRest = 4
	// presenterPause is how long the presenter must have had no work to count as idle. It spans the gap between two frames.
	presenterPause = 50 * time.Millisecond
)

// Turns shares the engine. The presenter never queues behind guests. Guests go one at a time in each of two queues,
// which rest between jobs while the presenter has work, so that they slow down but never stop.
// A turn is held while computing, and never while waiting for a client.
type Turns struct {
	presenters *semaphore.Weighted
	// Pictures have a queue of their own, so that a crowd's hit maps do not hold up its tiles.
	Pictures, Others Queue

	mu sync.Mutex
	// working counts the presenter's jobs, and worked is when the last one ended.
	working int
	worked  time.Time
}

// Queue is one of the two in which guests wait.
type Queue struct {
	// head guards rested.
	head   *semaphore.Weighted
	rested time.Time
}

// NewTurns returns turns in which nobody waits yet.
func NewTurns() *Turns {
	return &Turns{
		presenters: semaphore.NewWeighted(presenterJobs),
		Pictures:   Queue{head: semaphore.NewWeighted(1)},
		Others:     Queue{head: semaphore.NewWeighted(1)},
	}
}

// Take runs work in its turn. Queue is where a guest waits.
func (t *Turns) Take(ctx context.Context, as Role, queue *Queue, work func() error) error {
	if as == Presenter {
		if err := t.presenters.Acquire(ctx, 1); err != nil {
			return err
		}
		defer t.presenters.Release(1)
		return t.First(work)
	}
	if err := queue.head.Acquire(ctx, 1); err != nil {
		return err
	}
	defer queue.head.Release(1)
	for t.presenterIsBusy() && time.Now().Before(queue.rested) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(presenterPause, time.Until(queue.rested))):
		}
	}
	started := time.Now()
	err := work()
	queue.rested = time.Now().Add(guestRest * time.Since(started))
	return err
}

// First runs the presenter's work at once.
func (t *Turns) First(work func() error) error {
	t.count(+1)
	defer t.count(-1)
	return work()
}

func (t *Turns) count(jobs int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.working, t.worked = t.working+jobs, time.Now()
}

func (t *Turns) presenterIsBusy() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.working > 0 || time.Since(t.worked) < presenterPause
}
