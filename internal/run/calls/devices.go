package calls

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
	"github.com/voxcast/voxcast/internal/run/failover"
)

// roundTripSeconds is the least that a job takes on a GPU that is open.
const roundTripSeconds = 0.2e-3

// devices are those of a session, by the options that they were opened with.
type devices struct {
	mu   sync.Mutex
	open map[engine.Options]*openDevice
	// usual is the default device, once it has been looked up.
	usual run.Choice
	// forgone is the work that auto has left to cpu for want of an open GPU. Once that would have paid for one, one opens.
	forgone run.Cost
	// hasChosen says that auto has given its warnings.
	hasChosen bool
}

type openDevice struct {
	// mu is held while it opens, which takes too long to hold up calls on other devices.
	mu     sync.Mutex
	device *failover.Device
	// told counts the device's warnings that some call has given.
	told int
}

func (d *devices) choiceOf(call Call) (choice run.Choice, err error) {
	if choice.Device, choice.Source = strings.TrimSpace(call.Device), "device"; choice.Device == "" {
		d.mu.Lock()
		if d.usual.Device == "" {
			d.usual.Device, d.usual.Source, err = run.DefaultDevice()
		}
		if choice = d.usual; err != nil {
			d.usual = run.Choice{}
		}
		d.mu.Unlock()
	}
	return choice, cmp.Or(err, parseInto(&choice.Memory, "memory", call.Memory, run.ParseBytes), parseInto(&choice.HostMemory, "host-memory", call.HostMemory, run.ParseBytes))
}

// narrow is run.Choice.For, where a GPU may be open already, and serves many calls once it is.
func (d *devices) narrow(choice run.Choice, chain run.Chain, task *run.Task) (_ run.Choice, warnings []string) {
	if chain.IsOnHost() || chain.NeedingGPU() != nil {
		return choice.For(chain, run.Cost{})
	}
	if !choice.IsAuto() {
		return choice, nil
	}
	cost := task.Cost()
	cost.GPU += roundTripSeconds
	d.mu.Lock()
	defer d.mu.Unlock()
	if cost.Saving() > 0 {
		if d.forgone = d.forgone.Add(cost); d.open[choice.Options] != nil || !d.forgone.SuitsCPU() {
			return choice, nil
		}
	}
	if !d.hasChosen {
		d.hasChosen = true
		return choice.For(chain, run.Cost{})
	}
	choice.Device = "cpu"
	return choice, nil
}

// run gives each of a device's warnings to one call only.
func (d *devices) run(ctx context.Context, choice run.Choice, work func(*engine.Device) (*run.Outcome, error)) (outcome *run.Outcome, err error) {
	opened, err := d.get(ctx, choice)
	if err != nil {
		return nil, err
	}
	err = opened.device.Run(ctx, func(dev *engine.Device, warnings []string) (err error) {
		if outcome, err = work(dev); err == nil {
			outcome.Warnings = slices.Concat(opened.untold(warnings), outcome.Warnings)
		}
		return err
	})
	if errors.Is(err, engine.ErrDeviceLost) { // It has no successor by now, so the next call tries from the start.
		d.forget(choice, opened)
		err = errors.Join(err, opened.device.Close())
	}
	return outcome, err
}

func (d *devices) get(ctx context.Context, choice run.Choice) (*openDevice, error) {
	d.mu.Lock()
	if d.open == nil {
		d.open = map[engine.Options]*openDevice{}
	}
	opened := d.open[choice.Options]
	if opened == nil {
		opened = new(openDevice)
		d.open[choice.Options] = opened
	}
	d.mu.Unlock()
	opened.mu.Lock()
	defer opened.mu.Unlock()
	if opened.device == nil {
		dev, err := choice.Open(ctx)
		if err != nil {
			return nil, err
		}
		opened.device = failover.NewDevice(dev)
	}
	return opened, nil
}

func (d *devices) forget(choice run.Choice, opened *openDevice) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.open[choice.Options] == opened {
		delete(d.open, choice.Options)
	}
}

func (o *openDevice) untold(warnings []string) []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	first := min(o.told, len(warnings))
	o.told = max(o.told, len(warnings))
	return warnings[first:]
}

func (d *devices) close() (err error) {
	d.mu.Lock()
	open := d.open
	d.open = nil
	d.mu.Unlock()
	for _, opened := range open {
		if opened.mu.Lock(); opened.device != nil {
			err = errors.Join(err, opened.device.Close())
		}
		opened.mu.Unlock()
	}
	return err
}

func listDevices(ctx context.Context) (answer Answer, err error) {
	listing, err := engine.List(ctx)
	if err != nil {
		return answer, err
	}
	if listing.NoGPU != nil {
		answer.Warnings = append(answer.Warnings, "no GPU: "+listing.NoGPU.Error())
	}
	spec, _, err := run.DefaultDevice()
	if err != nil {
		answer.Warnings = append(answer.Warnings, err.Error())
	}
	answer.Report, err = json.Marshal(run.DevicesResult{Devices: listing.Devices, Auto: listing.Auto, AutoReason: listing.Reason, Default: spec})
	return answer, err
}

// parseInto leaves the target as it is for an empty text.
func parseInto[T any](target *T, name, text string, parse func(string) (T, error)) (err error) {
	if text == "" {
		return nil
	}
	if *target, err = parse(strings.TrimSpace(text)); err != nil {
		return op.Usagef("--%s %s: %w", name, text, err)
	}
	return nil
}
