package schedule

import (
	"context"
	"slices"
	"time"
)

type span struct{ first, count int }

// Tile is some consecutive items, in the hands of one worker.
type Tile struct {
	First, Count int
	// InPlace means that the worker may use the caller's input and output freely. Otherwise it reads the input only
	// in Borrow, and writes the output only in its commit.
	InPlace bool

	run    *run
	worker int
	ctx    context.Context
	cancel context.CancelFunc
	rival  *Tile // over the same items
	void   bool  // its result is no longer wanted
}

// Borrow calls read, unless the tile is no longer wanted. Run does not return meanwhile, so read should be brief.
func (t *Tile) Borrow(read func()) {
	t.run.mutex.Lock()
	defer t.run.mutex.Unlock()
	if !t.void {
		t.run.touch(read)
	}
}

func (r *run) touch(f func()) {
	r.touching++
	r.unlocked(f)
	r.touching--
	r.changed.Broadcast()
}

func (r *run) newTile(ctx context.Context, worker int, s span) *Tile {
	t := &Tile{First: s.first, Count: s.count, run: r, worker: worker}
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t
}

// take cuts a tile from the front of the free items, so that all workers are timed on similar work.
func (r *run) take(ctx context.Context, worker int) *Tile {
	from := &r.free[0]
	taken := span{from.first, min(r.tileSize(worker), from.count)}
	if from.first, from.count = from.first+taken.count, from.count-taken.count; from.count == 0 {
		r.free = r.free[1:]
	}
	t := r.newTile(ctx, worker, taken)
	if t.InPlace = worker == r.leader; !t.InPlace {
		r.out = append(r.out, t)
	}
	return t
}

// challenge returns a tile in which the leader redoes a helper's.
func (r *run) challenge(ctx context.Context, held *Tile) *Tile {
	t := r.newTile(ctx, r.leader, span{held.First, held.Count})
	t.rival, held.rival = held, t
	return t
}

func (r *run) giveBack(s span) {
	if s.count > 0 {
		at, _ := slices.BinarySearchFunc(r.free, s, func(a, b span) int { return a.first - b.first })
		r.free = slices.Insert(r.free, at, s)
		if at+1 < len(r.free) && s.first+s.count == r.free[at+1].first { // joined, or the leader would get a tiny tile
			r.free = slices.Replace(r.free, at, at+2, span{s.first, s.count + r.free[at+1].count})
		}
	}
}

// withdraw ends a tile's claim to its items.
func (r *run) withdraw(t *Tile) {
	t.void = true
	t.cancel()
	r.out = slices.DeleteFunc(r.out, func(other *Tile) bool { return other == t })
}

// abandon withdraws a tile, and frees its items unless a rival is at work on them.
func (r *run) abandon(t *Tile) {
	r.withdraw(t)
	if t.rival == nil || t.rival.void {
		r.giveBack(span{t.First, t.Count})
	}
}

// recallTiles takes back what the helpers hold.
func (r *run) recallTiles() {
	for len(r.out) > 0 {
		r.abandon(r.out[0])
	}
	r.changed.Broadcast()
}

// attempt has a tile done and committed. An error from one that is no longer wanted does not count.
func (r *run) attempt(t *Tile) (took time.Duration, err error) {
	var commit func()
	start := time.Now()
	r.activity[t.worker].tiles++
	r.unlocked(func() { commit, err = r.workers[t.worker].Do(t.ctx, t) })
	r.activity[t.worker] = activity{r.activity[t.worker].tiles - 1, time.Now()}
	if t.void {
		return 0, nil
	}
	if err != nil {
		r.abandon(t)
		return 0, err
	}
	if r.withdraw(t); t.rival != nil {
		r.withdraw(t.rival)
	}
	r.outcomes[t.worker].Items += t.Count
	r.touch(commit)
	took = max(time.Since(start), time.Nanosecond)
	r.members[t.worker].measure(t.Count, took)
	return took, nil
}
