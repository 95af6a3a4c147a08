package batch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// laneEffort is the work, in seconds of one core, that a lane takes on at once. What work needs in memory goes with
// its effort, which the size of an input does not tell. Two items always fit, so that one computes while one is written.
const laneEffort = 2.0

// ErrRecalled is the cause that ends an item which should start again, on a faster lane.
var ErrRecalled = errors.New("a faster device is free")

// ErrNoLane means that every lane has been closed, or tried.
var ErrNoLane = errors.New("no device is left")

// Lanes shares items among devices. An item takes the fastest lane with room, so each lane gets work as fast as it
// finishes it. At the end, an item that is late on one lane is recalled to another that stands idle.
type Lanes struct {
	mu    sync.Mutex
	lanes []lane
	queue []*Seat
	// seats is the most items on one lane, so that a slow one cannot hold all that are in flight.
	seats  int
	ending bool
	review *time.Timer
}

type lane struct {
	seats  []*Seat
	closed bool
	// spent is the seconds that its finished items were seated, and done their effort.
	spent, done float64
}

// Request describes an item to the lanes. It is kept for all of the item's attempts.
type Request struct {
	Effort float64
	// Alone asks for a lane with no other item on it.
	Alone bool
	// Avoid lists the lanes that it must not take.
	Avoid []int
	// Recall ends the attempt.
	Recall context.CancelCauseFunc
	// recalled keeps an item from going to and fro, and left is the lane that it was taken from.
	recalled bool
	left     int
}

// Seat is an item's place on a lane.
type Seat struct {
	Lane    int
	request *Request
	since   time.Time
	granted chan error
}

// NewLanes returns so many lanes, for so many items in flight.
func NewLanes(count, inFlight int) *Lanes {
	return &Lanes{lanes: make([]lane, count), seats: max(1, inFlight/count)}
}

// Take waits for a seat, which must then be given to Leave.
func (l *Lanes) Take(ctx context.Context, request *Request) (*Seat, error) {
	seat := &Seat{request: request, granted: make(chan error, 1)}
	l.change(func() { l.queue = append(l.queue, seat) })
	select {
	case err := <-seat.granted:
		return seat, err
	case <-ctx.Done():
		l.Leave(seat, false)
		return nil, ctx.Err()
	}
}

// Leave frees a seat. Only work that succeeded tells of a lane's speed.
func (l *Lanes) Leave(seat *Seat, succeeded bool) {
	l.change(func() {
		isSeat := func(s *Seat) bool { return s == seat }
		lane := &l.lanes[seat.Lane]
		l.queue, lane.seats = slices.DeleteFunc(l.queue, isSeat), slices.DeleteFunc(lane.seats, isSeat)
		if succeeded {
			lane.spent, lane.done = lane.spent+time.Since(seat.since).Seconds(), lane.done+seat.request.effort()
		}
	})
}

// Close gives a lane no more items, and returns how many lanes are still open.
func (l *Lanes) Close(index int) (open int) {
	l.change(func() {
		l.lanes[index].closed = true
		for _, lane := range l.lanes {
			if !lane.closed {
				open++
			}
		}
	})
	return open
}

// End says that no new items will come.
func (l *Lanes) End() { l.change(func() { l.ending = true }) }

func (l *Lanes) change(apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
	for len(l.queue) > 0 && l.answer(l.queue[0]) {
		l.queue = l.queue[1:]
	}
	if l.ending && len(l.queue) == 0 {
		l.recallLate()
	}
}

// answer reports false if the seat has to wait.
func (l *Lanes) answer(seat *Seat) bool {
	var usable []int
	for i, lane := range l.lanes {
		if !lane.closed && !slices.Contains(seat.request.Avoid, i) {
			usable = append(usable, i)
		}
	}
	if len(usable) == 0 {
		seat.granted <- ErrNoLane
		return true
	}
	best := -1
	for _, i := range usable {
		hasLeft := seat.request.recalled && seat.request.left == i && len(usable) > 1
		if !hasLeft && l.hasRoom(l.lanes[i], seat.request) && (best < 0 || l.lanes[i].isBetterThan(l.lanes[best])) {
			best = i
		}
	}
	if best < 0 {
		return false
	}
	seat.Lane, seat.since = best, time.Now()
	l.lanes[best].seats = append(l.lanes[best].seats, seat)
	seat.granted <- nil
	return true
}

func (l *Lanes) hasRoom(lane lane, request *Request) bool {
	if len(lane.seats) == 0 {
		return true
	}
	load := request.effort()
	for _, seat := range lane.seats {
		load += seat.request.effort()
	}
	return !request.Alone && !lane.seats[0].request.Alone && len(lane.seats) < l.seats && (len(lane.seats) == 1 || load <= laneEffort)
}

// isBetterThan deals items out evenly until both speeds are known.
func (a lane) isBetterThan(b lane) bool {
	if a.done == 0 || b.done == 0 {
		return len(a.seats) < len(b.seats)
	}
	return a.pace() < b.pace()
}

// pace is the seconds that a unit of effort takes.
func (a lane) pace() float64 { return a.spent / a.done }

// effort is never zero, since even an empty input takes time.
func (r *Request) effort() float64 { return r.Effort + 1e-3 }

// recallLate recalls the items that have been seated twice as long as the fastest idle lane would need for them.
func (l *Lanes) recallLate() {
	if l.review != nil {
		l.review.Stop()
	}
	idle := -1
	for i, lane := range l.lanes {
		if len(lane.seats) == 0 && !lane.closed && lane.done > 0 && (idle < 0 || lane.isBetterThan(l.lanes[idle])) {
			idle = i
		}
	}
	if idle < 0 {
		return
	}
	var waits []time.Duration
	for _, lane := range l.lanes {
		for _, seat := range lane.seats {
			request := seat.request
			if request.recalled || slices.Contains(request.Avoid, idle) || lane.done > 0 && lane.isBetterThan(l.lanes[idle]) {
				continue
			}
			patience := time.Duration(2 * l.lanes[idle].pace() * request.effort() * float64(time.Second))
			if wait := patience - time.Since(seat.since); wait > 0 {
				waits = append(waits, wait)
			} else {
				request.recalled, request.left = true, seat.Lane
				request.Recall(ErrRecalled)
			}
		}
	}
	if len(waits) > 0 {
		l.review = time.AfterFunc(slices.Min(waits), func() { l.change(func() {}) })
	}
}
