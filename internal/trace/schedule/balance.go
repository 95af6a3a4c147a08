package schedule

import "time"

const (
	// restFactor is how many times the time that a helper lost it must then sit out.
	restFactor = 50
	// trustFactor is how much longer a stretch gets each time that help has paid.
	trustFactor = 6
)

// balance finds out whether the helpers cost the leader more than they add, as they may when they share its cores or
// memory. Since some items are harder than others, a stretch of work with help is compared with the very next tile,
// which the leader does alone. Helpers that do about as much as the leader are not slow, and are left to work.
type balance struct {
	alone   float64 // the leader's latest rate without help
	trust   int     // the tiles in a stretch, past the first
	stretch stretch
}

type stretch struct {
	tiles, items int
	leaders      int // of the items
	took         time.Duration
	suspect      int  // the last of its helpers, which is the weakest
	over         bool // the helpers pause until it has been judged
}

func (s stretch) rate() float64 { return float64(s.items) / s.took.Seconds() }

func (r *run) mayHelp(worker int) bool {
	if r.everyone {
		return r.outcomes[worker].Items == 0 || !r.members[worker].isMeasured() || r.outcomes[r.leader].Items > 0
	}
	return !r.stretch.over && r.members[worker].rest <= 0 && !r.isNegligible(worker)
}

// activity is what a worker is doing, whether or not the result is still wanted.
type activity struct {
	tiles   int
	lastEnd time.Time
}

// helpersSince returns those that are past their warm-up, and have been at work since a given time.
func (r *run) helpersSince(since time.Time) (workers []int) {
	for worker := r.leader + 1; worker < len(r.workers); worker++ {
		if a := r.activity[worker]; r.members[worker].isMeasured() && (a.tiles > 0 || a.lastEnd.After(since)) {
			workers = append(workers, worker)
		}
	}
	return workers
}

func (r *run) itemsDone() (items int) {
	for _, outcome := range r.outcomes {
		items += outcome.Items
	}
	return items
}

// weigh takes in what all workers did during a tile of the leader's, which has just ended.
func (r *run) weigh(items, leaders int, took time.Duration) {
	for i := range r.members {
		r.members[i].rest = max(0, r.members[i].rest-took)
	}
	s, helpers := &r.stretch, r.helpersSince(time.Now().Add(-took*7/8)) // one that was recalled takes a moment to stop
	if len(helpers) == 0 {
		if r.alone = float64(items) / took.Seconds(); s.tiles > 0 {
			r.judge()
		}
		return
	}
	s.tiles, s.items, s.took, s.suspect = s.tiles+1, s.items+items, s.took+took, max(s.suspect, helpers[len(helpers)-1])
	s.leaders += leaders
	if slow := 5*s.leaders > 3*s.items; slow && !r.everyone && len(r.free) > 0 && (s.rate() < r.alone || s.tiles > r.trust) {
		s.over = true
		r.recallTiles()
	}
}

func (r *run) judge() {
	if lost := 1 - r.stretch.rate()/r.alone; lost > 0 {
		r.members[r.stretch.suspect].rest, r.trust = time.Duration(restFactor*lost*float64(r.stretch.took)), 0
	} else {
		r.trust = trustFactor * (r.trust + 1)
	}
	r.stretch = stretch{}
}
