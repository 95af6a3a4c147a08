package batch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// deviceEffort is the work, in seconds of one core, that a device takes on at once. What work needs in memory goes with
// its effort, which the size of an input does not tell. Two items always fit, so that one computes while one is written.
const deviceEffort = 2.0

// errRecalled is the cause that ends an item which should start again, on a faster device.
var errRecalled = errors.New("a faster device is free")

// errNoDevice means that every device has been closed, or tried.
var errNoDevice = errors.New("no device is left")

// scheduler shares items among devices. An item takes the fastest device with room, so each device gets work as fast as it
// finishes it. At the end, an item that is late on one device is recalled to another that stands idle.
type scheduler struct {
	mu      sync.Mutex
	devices []deviceLoad
	queue   []*Slot
	// slots is the most items on one device, so that a slow one cannot hold all that are in flight.
	slots  int
	ending bool
	review *time.Timer
}

type deviceLoad struct {
	slots  []*Slot
	closed bool
	// spent is the seconds that its finished items took, and done their effort.
	spent, done float64
}

// Request describes an item to the scheduler. It is kept for all of the item's attempts.
type Request struct {
	Effort float64
	// Alone asks for a device with no other item on it.
	Alone bool
	// Avoid lists the devices that it must not take.
	Avoid []int
	// Recall ends the attempt.
	Recall context.CancelCauseFunc
	// recalled keeps an item from going to and fro, and left is the device that it was taken from.
	recalled bool
	left     int
}

// Slot is an item's place on a device.
type Slot struct {
	Device  int
	request *Request
	since   time.Time
	granted chan error
}

// newScheduler returns one for so many devices, and so many items in flight.
func newScheduler(count, inFlight int) *scheduler {
	return &scheduler{devices: make([]deviceLoad, count), slots: max(1, inFlight/count)}
}

// Take waits for a slot, which must then be given to Leave.
func (s *scheduler) Take(ctx context.Context, request *Request) (*Slot, error) {
	slot := &Slot{request: request, granted: make(chan error, 1)}
	s.change(func() { s.queue = append(s.queue, slot) })
	select {
	case err := <-slot.granted:
		return slot, err
	case <-ctx.Done():
		s.Leave(slot, false)
		return nil, ctx.Err()
	}
}

// Leave frees a slot. Only work that succeeded tells of a device's speed.
func (s *scheduler) Leave(slot *Slot, succeeded bool) {
	s.change(func() {
		isSlot := func(other *Slot) bool { return other == slot }
		device := &s.devices[slot.Device]
		s.queue, device.slots = slices.DeleteFunc(s.queue, isSlot), slices.DeleteFunc(device.slots, isSlot)
		if succeeded {
			device.spent, device.done = device.spent+time.Since(slot.since).Seconds(), device.done+slot.request.effort()
		}
	})
}

// Close gives a device no more items, and returns how many devices are still open.
func (s *scheduler) Close(index int) (open int) {
	s.change(func() {
		s.devices[index].closed = true
		for _, device := range s.devices {
			if !device.closed {
				open++
			}
		}
	})
	return open
}

// End says that no new items will come.
func (s *scheduler) End() { s.change(func() { s.ending = true }) }

func (s *scheduler) change(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
	for len(s.queue) > 0 && s.answer(s.queue[0]) {
		s.queue = s.queue[1:]
	}
	if s.ending && len(s.queue) == 0 {
		s.recallLate()
	}
}

// answer reports false if the slot has to wait.
func (s *scheduler) answer(slot *Slot) bool {
	var usable []int
	for i, device := range s.devices {
		if !device.closed && !slices.Contains(slot.request.Avoid, i) {
			usable = append(usable, i)
		}
	}
	if len(usable) == 0 {
		slot.granted <- errNoDevice
		return true
	}
	best := -1
	for _, i := range usable {
		hasLeft := slot.request.recalled && slot.request.left == i && len(usable) > 1
		if !hasLeft && s.hasRoom(s.devices[i], slot.request) && (best < 0 || s.devices[i].isBetterThan(s.devices[best])) {
			best = i
		}
	}
	if best < 0 {
		return false
	}
	slot.Device, slot.since = best, time.Now()
	s.devices[best].slots = append(s.devices[best].slots, slot)
	slot.granted <- nil
	return true
}

func (s *scheduler) hasRoom(device deviceLoad, request *Request) bool {
	if len(device.slots) == 0 {
		return true
	}
	load := request.effort()
	for _, slot := range device.slots {
		load += slot.request.effort()
	}
	return !request.Alone && !device.slots[0].request.Alone && len(device.slots) < s.slots && (len(device.slots) == 1 || load <= deviceEffort)
}

// isBetterThan deals items out evenly until both speeds are known.
func (a deviceLoad) isBetterThan(b deviceLoad) bool {
	if a.done == 0 || b.done == 0 {
		return len(a.slots) < len(b.slots)
	}
	return a.pace() < b.pace()
}

// pace is the seconds that a unit of effort takes.
func (a deviceLoad) pace() float64 { return a.spent / a.done }

// effort is never zero, since even an empty input takes time.
func (r *Request) effort() float64 { return r.Effort + 1e-3 }

// recallLate recalls the items that have run twice as long as the fastest idle device would need for them.
func (s *scheduler) recallLate() {
	if s.review != nil {
		s.review.Stop()
	}
	idle := -1
	for i, device := range s.devices {
		if len(device.slots) == 0 && !device.closed && device.done > 0 && (idle < 0 || device.isBetterThan(s.devices[idle])) {
			idle = i
		}
	}
	if idle < 0 {
		return
	}
	var waits []time.Duration
	for _, device := range s.devices {
		for _, slot := range device.slots {
			request := slot.request
			if request.recalled || slices.Contains(request.Avoid, idle) || device.done > 0 && device.isBetterThan(s.devices[idle]) {
				continue
			}
			patience := time.Duration(2 * s.devices[idle].pace() * request.effort() * float64(time.Second))
			if wait := patience - time.Since(slot.since); wait > 0 {
				waits = append(waits, wait)
			} else {
				request.recalled, request.left = true, slot.Device
				request.Recall(errRecalled)
			}
		}
	}
	if len(waits) > 0 {
		s.review = time.AfterFunc(slices.Min(waits), func() { s.change(func() {}) })
	}
}
