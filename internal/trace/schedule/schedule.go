// Package schedule shares a range of work among workers of unequal speed.
//
// The first worker leads: it writes its results in place, and never waits for another.
// The others help once the job has proved long enough, and their results count only when committed.
// When nothing is left, the leader redoes what they still hold, and whoever is first cancels the other.
package schedule

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// Worker is one of those that share a job.
type Worker struct {
	// Prepare makes the worker ready. It is called before its first tile, and again if it comes to lead.
	Prepare func(context.Context) error
	// Do works on a tile, and returns what publishes the result. That is called for one tile over each item, and should
	// be brief. A helper's Prepare or Do may still be running, cancelled, after Run has returned.
	Do func(context.Context, *Tile) (commit func(), err error)
	// Worth is how long a job must still take for it to pay to start this worker for the first time.
	Worth time.Duration
}

// Job is the items from 0 to Count.
type Job struct {
	Count int
	// Grain, at least 1, divides the start of every tile.
	Grain int
	// Probe is how many items the leader takes while its speed is unknown.
	Probe int
	// Pace carries what was measured from one job to the next of the same kind and workers.
	Pace *Pace
}

// Outcome is what one worker did.
type Outcome struct {
	Items int
	// Err is why it handed its work to the others, if it did.
	Err error
}

type everyoneKey struct{}

// WithEveryone returns a context in which each worker gets some tiles, whatever that costs. It warms them all up.
func WithEveryone(ctx context.Context) context.Context {
	return context.WithValue(ctx, everyoneKey{}, true)
}

// run is a job in progress.
type run struct {
	Job
	workers  []Worker
	everyone bool

	// mutex guards all below, and changed announces any change.
	mutex    sync.Mutex
	changed  sync.Cond
	free     []span  // in order
	out      []*Tile // those that helpers hold
	activity []activity
	// touching counts the helpers that are reading the caller's input or writing its output.
	touching int
	members  []member
	outcomes []Outcome
	leader   int
	balance
}

// Run does a job. A worker that fails hands its work to the others; if all do, the first one's error is returned.
func Run(ctx context.Context, job Job, workers []Worker) ([]Outcome, error) {
	r := &run{
		Job: job, workers: workers, everyone: ctx.Value(everyoneKey{}) != nil,
		members: job.Pace.recall(len(workers)), outcomes: make([]Outcome, len(workers)), activity: make([]activity, len(workers)),
	}
	r.changed.L = &r.mutex
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.giveBack(span{0, job.Count})
	var failure error
	for r.leader = range workers {
		if r.outcomes[r.leader].Err != nil {
			continue
		}
		err := r.lead(ctx)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err == nil {
			job.Pace.remember(r.members)
			return slices.Clone(r.outcomes), nil
		}
		r.outcomes[r.leader].Err, failure = err, cmp.Or(failure, err)
	}
	return nil, failure
}

// unlocked calls f without the mutex.
func (r *run) unlocked(f func()) {
	r.changed.Broadcast()
	r.mutex.Unlock()
	defer r.mutex.Lock()
	f()
}

// lead works until the job is done or the leader fails. It leaves no tile with a helper.
func (r *run) lead(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		r.recallTiles()
		for r.touching > 0 {
			r.changed.Wait()
		}
	}()
	r.balance = balance{}
	for i := range r.members {
		r.members[i].started = false
	}
	r.unlocked(func() { err = r.workers[r.leader].Prepare(ctx) })
	if err == nil && r.everyone {
		r.awaitEveryone(ctx)
	}
	for err == nil && len(r.free)+len(r.out) > 0 {
		if len(r.free) == 0 {
			_, err = r.attempt(r.challenge(ctx, r.out[0]))
			continue
		}
		tile, before := r.take(ctx, r.leader), r.itemsDone()
		var took time.Duration
		if took, err = r.attempt(tile); err == nil {
			r.weigh(r.itemsDone()-before, tile.Count, took)
			r.recruit(ctx)
		}
	}
	return err
}

// recruit starts the helpers that the rest of the job is long enough for.
func (r *run) recruit(ctx context.Context) {
	for worker := r.leader + 1; worker < len(r.workers); worker++ {
		if m := &r.members[worker]; !m.started && (r.everyone || r.isWorthStarting(worker)) {
			m.started = true
			go r.help(ctx, worker)
		}
	}
}

func (r *run) awaitEveryone(ctx context.Context) {
	r.recruit(ctx)
	defer context.AfterFunc(ctx, func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.changed.Broadcast()
	})()
	for worker := r.leader + 1; worker < len(r.workers); worker++ {
		hasWorked := func() bool { return r.outcomes[worker].Items > 0 && r.members[worker].isMeasured() }
		for ctx.Err() == nil && len(r.free)+len(r.out) > 0 && r.outcomes[worker].Err == nil && !hasWorked() {
			r.changed.Wait()
		}
	}
}

// help takes tiles until the leader is done.
func (r *run) help(ctx context.Context, worker int) {
	err := r.workers[worker].Prepare(ctx)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for err == nil && ctx.Err() == nil && r.outcomes[worker].Err == nil {
		if len(r.free) == 0 || !r.mayHelp(worker) {
			r.changed.Wait()
			continue
		}
		_, err = r.attempt(r.take(ctx, worker))
	}
	if ctx.Err() == nil {
		r.outcomes[worker].Err = cmp.Or(r.outcomes[worker].Err, err)
	}
	r.changed.Broadcast()
}
