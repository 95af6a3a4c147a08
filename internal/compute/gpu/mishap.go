package gpu

import (
	"context"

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
)

// Mishap is a driver's failure, which tests bring about to see that it is survived.
type Mishap int

// OutOfMemory has an effect only when Allocating.
const (
	NoMishap Mishap = iota
	OutOfMemory
	Loss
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

func (j *Job) reach(step Step) {
	if j.mishaps == nil {
		return
	}
	switch mishap := j.mishaps(j.device, step); {
	case mishap == Loss:
		j.device.native.Destroy()
	case mishap == OutOfMemory && step == Allocating:
		j.device.noteFault(wgpu.Fault{OutOfMemory: true})
	}
}

// Lose destroys the device after the running job, as a driver's reset would. Like a reset, it shows only at the next use.
func (d *Device) Lose() {
	d.turn <- struct{}{}
	defer d.endTurn()
	if d.native != nil {
		d.native.Destroy()
	}
}
