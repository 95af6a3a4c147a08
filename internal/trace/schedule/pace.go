package schedule

import (
	"math/bits"
	"slices"
	"sync"
	"time"
)

const (
	// shortestShared is the least work left for which any helper starts.
	shortestShared = 300 * time.Millisecond
	// While there are helpers, the leader's tiles take 1/tilesInJob of the job, within these bounds. Towards the end all
	// tiles shrink, down to lastTile, so that the workers finish together.
	tilesInJob                          = 32
	shortestTile, longestTile, lastTile = 20 * time.Millisecond, 500 * time.Millisecond, 5 * time.Millisecond
	// growth bounds a tile by the largest that its worker has been timed on.
	growth = 8
	// A helper that is this many times slower than the leader adds less than the short tiles of sharing cost.
	negligible = 20
)

// Pace is what is known of some workers' speeds. The zero value knows nothing. It is safe for concurrent use.
type Pace struct {
	mutex   sync.Mutex
	members []member
}

func (p *Pace) recall(workers int) []member {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	members := make([]member, workers)
	copy(members, p.members)
	return members
}

func (p *Pace) remember(members []member) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.members = slices.Clone(members)
}

type member struct {
	tiles, largest int
	// items and seconds are sums in which each tile halves the weight of those before it.
	items, seconds float64
	// rest is how long the leader must work before this helper may again.
	rest    time.Duration
	started bool
	// settled says that its tiles have stopped growing, so that its rate is no longer that of a tile's overhead.
	settled bool
}

// isMeasured does not trust the first tile, which pays for compiling.
func (m *member) isMeasured() bool { return m.tiles > 1 }

func (m *member) measure(items int, took time.Duration) {
	m.settled = m.isMeasured() && items <= m.largest
	if !m.isMeasured() {
		m.items, m.seconds = 0, 0
	}
	m.items, m.seconds = m.items/2+float64(items), m.seconds/2+took.Seconds()
	m.tiles, m.largest = m.tiles+1, max(m.largest, items)
}

// rate is in items a second.
func (m *member) rate() float64 {
	if m.tiles == 0 {
		return 0
	}
	return m.items / m.seconds
}

func (m *member) timeFor(items int) time.Duration {
	return time.Duration(float64(items) / m.rate() * float64(time.Second))
}

func (r *run) itemsLeft() (items int) {
	for _, s := range r.free {
		items += s.count
	}
	return items
}

func (r *run) isNegligible(worker int) bool {
	m := &r.members[worker]
	return m.settled && negligible*m.rate() < r.members[r.leader].rate()
}

func (r *run) isWorthStarting(worker int) bool {
	leader, worth := &r.members[r.leader], shortestShared
	if r.members[worker].tiles == 0 {
		worth = max(worth, r.workers[worker].Worth)
	}
	return r.outcomes[worker].Err == nil && !r.isNegligible(worker) && leader.isMeasured() && leader.timeFor(r.itemsLeft()) >= worth
}

// tileSize returns a multiple of the grain. It is a power of two times that, so that a GPU can reuse its buffers.
func (r *run) tileSize(worker int) int {
	m, size := &r.members[worker], float64(r.Probe)
	switch {
	case m.isMeasured():
		size = min(m.rate()*r.tileTime(worker).Seconds(), float64(growth*m.largest))
	case worker != r.leader:
		size /= growth * growth
	}
	return r.Grain << (bits.Len(uint(max(1, int(size)/r.Grain))) - 1)
}

func (r *run) tileTime(worker int) time.Duration {
	leader, expected := &r.members[r.leader], false
	for other := r.leader + 1; other < len(r.workers); other++ {
		expected = expected || (r.members[other].started && !r.isNegligible(other)) || r.isWorthStarting(other)
	}
	switch {
	case !leader.isMeasured():
		return shortestTile
	case !expected:
		return longestTile
	}
	aim := min(max(leader.timeFor(r.Count)/tilesInJob, shortestTile), longestTile)
	if worker != r.leader {
		aim /= 3 // so that some end within each of the leader's, after which they may be recalled
	}
	helpers, rate := r.helpersSince(time.Now().Add(-aim)), leader.rate()
	if len(helpers) == 0 {
		return aim
	}
	for _, helper := range helpers {
		rate += r.members[helper].rate()
	}
	left := float64(r.itemsLeft()) / rate
	return min(aim, max(time.Duration(left/2*float64(time.Second)), lastTile))
}
