package gpu

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// Step is a kind of call at which a driver may fail.
type Step int

// The steps of a job.
const (
	Allocating Step = iota
	Compiling
	Binding
	Submitting
	Waiting
	Mapping
	Resolving
)

// Mishap is a driver's failure, which tests bring about to see that it is survived.
type Mishap int

// The mishaps. Most have an effect at one kind of step only.
const (
	NoMishap Mishap = iota
	// OutOfMemory refuses an allocation.
	OutOfMemory
	// Loss destroys the device.
	Loss
	// Hang makes the device seem busy from then on.
	Hang
	// Kill drops a submission without a word, and KillPass only its first pass.
	Kill
	KillPass
	// ZeroClock resolves timestamps to zeros.
	ZeroClock
)

type mishapsKey struct{}

// WithMishaps returns a context whose jobs ask, before each step, what befalls it.
func WithMishaps(ctx context.Context, befalls func(*Device, Step) Mishap) context.Context {
	return context.WithValue(ctx, mishapsKey{}, befalls)
}

func mishapsOf(ctx context.Context) func(*Device, Step) Mishap {
	befalls, _ := ctx.Value(mishapsKey{}).(func(*Device, Step) Mishap)
	return befalls
}

// reach returns the mishap, for those that only the caller can bring about.
func (j *Job) reach(step Step) Mishap {
	if j.mishaps == nil {
		return NoMishap
	}
	mishap := j.mishaps(j.device, step)
	switch {
	case mishap == Loss:
		j.device.native.Destroy()
	case mishap == Hang:
		j.device.waiter.hung.Store(true)
	case mishap == OutOfMemory && step == Allocating:
		j.device.noteFault(wgpu.Fault{OutOfMemory: true})
	}
	return mishap
}

// spared returns the commands of a submission that still run.
func (m Mishap) spared(commands []command) []command {
	switch m {
	case Kill:
		return nil
	case KillPass:
		start := slices.IndexFunc(commands, func(c command) bool { return c.kind == dispatchCommand })
		for start >= 0 && start < len(commands) && commands[start].kind == dispatchCommand {
			commands = slices.Delete(commands, start, start+1)
		}
	}
	return commands
}

// Lose destroys the device after the running job, as a driver's reset would. Like a reset, it shows only at the next use.
func (d *Device) Lose() {
	d.turn <- struct{}{}
	defer d.endTurn()
	if d.unusable() == nil {
		d.native.Destroy()
	}
}
