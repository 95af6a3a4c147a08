package gpu

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

const (
	// spinTime is how long a wait polls before it sleeps. Waking can take half a millisecond.
	spinTime = 10 * time.Millisecond
	// tick is how often a sleeping wait looks up. Limits count ticks, so a suspended machine or process uses up only one.
	tick = 100 * time.Millisecond
	// closingTime is how long Close puts up with a submission that does not end.
	closingTime = 3 * time.Second
)

// waiter waits for a device in such a way that it can stop waiting. The runtime's own wait has no limit, so that is
// left to a goroutine.
type waiter struct {
	native *wgpu.Device
	polled bool          // see Traits
	out    chan struct{} // set while that goroutine is out, and closed by it
	waited time.Duration // since the device last finished something
	// behind is set while the device may still run work that a job stopped waiting for. Only a wait may touch it then.
	behind bool
	// unmap undoes the map that such a job had asked for.
	unmap   func()
	closing atomic.Bool
	hung    atomic.Bool // by a mishap
}

// doze reports whether done, which polls, came true within a tick.
func (w *waiter) doze(submission uint64, done func() bool) bool {
	timer := time.NewTimer(tick)
	defer timer.Stop()
	for w.out != nil || w.hung.Load() || !done() {
		if w.out == nil {
			w.out = make(chan struct{})
			go w.sleep(submission, w.out)
		}
		select {
		case <-w.out:
			w.out = nil
		case <-timer.C:
			return false
		}
	}
	return true
}

func (w *waiter) sleep(submission uint64, woken chan<- struct{}) {
	defer close(woken)
	if w.polled {
		time.Sleep(time.Millisecond)
	} else {
		w.native.Wait(submission)
	}
	for w.hung.Load() {
		time.Sleep(tick)
	}
}

// wait is await as a step of the job, from which the launcher learns.
func (j *Job) wait(submission uint64, done func() bool) {
	j.reach(Waiting)
	j.await(submission, done)
	j.pace.learn()
}

// await returns once done, which polls, reports true. Otherwise it fails the job, and leaves the device behind.
func (j *Job) await(submission uint64, done func() bool) {
	d, w := j.device, &j.device.waiter
	over := func() bool { return done() || d.unusable() != nil }
	isOver := false
	if !d.software && !w.behind && !w.hung.Load() { // a software device needs the core that spinning would take
		for start := time.Now(); !isOver && time.Since(start) < spinTime; {
			isOver = over()
		}
	}
	for !isOver && !w.doze(submission, over) {
		w.waited += tick
		if err := j.reasonToStopWaiting(); err != nil {
			w.behind = true
			j.fail(err)
			return
		}
	}
	w.behind, w.waited = false, 0
	j.fail(d.takeFault())
}

func (j *Job) reasonToStopWaiting() error {
	d, w := j.device, &j.device.waiter
	switch {
	case w.waited >= d.traits.Patience:
		d.noteLoss(fmt.Sprintf("it has not answered for %v", d.traits.Patience))
		return d.unusable()
	case w.waited >= closingTime && w.closing.Load():
		return errDeviceClosed
	}
	select {
	case <-j.ctx.Done():
		return j.ctx.Err()
	default:
		return nil
	}
}

// catchUp waits for what an earlier job has left running.
func (j *Job) catchUp() {
	w := &j.device.waiter
	if !w.behind {
		return
	}
	if j.await(0, w.native.Poll); !w.behind && w.unmap != nil {
		w.unmap()
		w.unmap = nil
	}
}

// whenIdle calls release once the device has ended its work, since the runtime would hang or abort before that.
// It returns after closingTime at the latest.
func (w *waiter) whenIdle(release func()) {
	released := make(chan struct{})
	go func() {
		defer close(released)
		for idle := false; !idle; {
			idle = w.doze(0, w.native.Poll)
		}
		release()
	}()
	select {
	case <-released:
	case <-time.After(closingTime - w.waited):
	}
}
