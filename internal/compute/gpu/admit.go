package gpu

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// ErrFaultyDriver is the one reason for which an adapter will never open, whatever else the machine is doing.
var ErrFaultyDriver = errors.New("its driver gives wrong results")

// trialsFor returns the trials of all that the engine would use of an adapter.
func trialsFor(adapter *wgpu.Adapter, minimal bool) []trial {
	lacks := func(feature wgpu.Feature) bool { return minimal || !adapter.Has(feature) }
	return slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return slices.ContainsFunc(t.features, lacks) })
}

// admit sees that the device answers, and gives it the features whose trials it has passed, now or in an earlier process.
func (d *Device) admit(ctx context.Context, due []trial, known verdictFile) error {
	if err := d.Run(ctx, func(j *Job) error { return Download(j, make([]uint32, 1), j.Zeros(4)) }); err != nil {
		return err
	}
	failed, isKnown := known.load()
	if !isKnown {
		ctx := WithMishaps(ctx, nil) // the steps at which tests strike must not depend on what is remembered
		var err error
		if failed, err = d.try(ctx, due); err != nil {
			return err
		}
		if d.failsAgain(ctx, due, failed) {
			known.store(failed)
		}
	}
	for _, t := range due {
		switch hasFailed := slices.Contains(failed, t.name); {
		case hasFailed && t.fault != "":
			return d.faultyDriver(t)
		case !hasFailed && t.flag != "":
			d.Features, d.flags = append(d.Features, t.features...), append(d.flags, t.flag)
		}
	}
	return nil
}

func (d *Device) faultyDriver(t trial) error {
	remedy := "update the driver"
	if d.software {
		remedy += ", or run `voxcast setup --software`"
	}
	return fmt.Errorf("%w, since it %s; %s", ErrFaultyDriver, t.fault, remedy)
}

// try returns the names of the trials that fail. An error, as of a full or lost device, is no verdict.
func (d *Device) try(ctx context.Context, due []trial) (failed []string, _ error) {
	for _, t := range due {
		var passed bool
		err := d.Run(ctx, func(j *Job) error {
			if t.flag != "" {
				d.flags = []string{t.flag}
			}
			passed = t.passes(j)
			return nil
		})
		d.forgetTrial()
		if _, isRefused := errors.AsType[runtimeError](err); isRefused && t.flag != "" {
			passed = false // it offers what it cannot compile
		} else if err != nil {
			return nil, err
		}
		if !passed {
			if failed = append(failed, t.name); t.fault != "" {
				break
			}
		}
	}
	return failed, nil
}

// failsAgain reports whether all the failed trials fail a second time. A passing fault, such as a compiler that the
// system has killed for its memory, must not cost a device its place for good.
func (d *Device) failsAgain(ctx context.Context, due []trial, failed []string) bool {
	doubtful := slices.DeleteFunc(slices.Clone(due), func(t trial) bool { return !slices.Contains(failed, t.name) })
	again, err := d.try(ctx, doubtful)
	return err == nil && slices.Equal(again, failed)
}

// forgetTrial leaves neither kernels that were compiled with a trial's flag, nor its memory.
func (d *Device) forgetTrial() {
	d.turn <- struct{}{}
	defer d.endTurn()
	d.flags = nil
	if !d.waiter.behind {
		d.dropKernels()
		d.shed()
	}
}
