package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/run/failover"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Choice is a device that has not been opened.
type Choice struct {
	engine.Options
	// Source tells the user where the spec came from, such as "--device".
	Source string
}

// Open tries a second time if the device is lost while it opens.
func (c Choice) Open(ctx context.Context) (*engine.Device, error) {
	dev, err := engine.Open(ctx, c.Options)
	if errors.Is(err, engine.ErrDeviceLost) {
		dev, err = engine.Open(ctx, c.Options)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Source, err)
	}
	return dev, nil
}

// IsAuto reports whether the device is left to the size of the job.
func (c Choice) IsAuto() bool { return failover.IsAuto(c.Device) }

// For returns the choice for a chain of that cost: cpu if there is nothing to compute, or if "auto" finds it too small
// for a GPU. The runtime then stays unloaded, and a warning says if there is none. A chain that cpu cannot do gets any GPU.
func (c Choice) For(chain Chain, cost Cost) (_ Choice, warnings []string) {
	switch needy := chain.NeedingGPU(); {
	case chain.IsOnHost():
		c.Device = "cpu"
	case c.IsAuto() && needy != nil:
		c.Device, c.Source = "gpu", needy.Name+" needs a WebGPU device"
	case c.IsAuto() && cost.SuitsCPU():
		c.Device = "cpu"
		if reason := wgpu.Missing(); reason != nil {
			warnings = []string{failover.RunningOnCPU(reason)}
		}
	}
	return c, warnings
}

// With runs read while the device opens, which can take most of a second, and then lends the device to work.
func (c Choice) With(ctx context.Context, read func(context.Context) error, work func(*failover.Device) error) (err error) {
	var device *failover.Device
	group, reading := errgroup.WithContext(ctx)
	group.Go(func() error {
		dev, err := c.Open(ctx)
		if err == nil {
			device = failover.NewDevice(dev)
		}
		return err
	})
	group.Go(func() error { return read(reading) })
	if err = group.Wait(); device != nil {
		defer func() { err = errors.Join(err, device.Close()) }()
	}
	if err != nil {
		return err
	}
	return work(device)
}

// The host's budget over readAheadShare may be read while a GPU opens. The rest is left to the job.
const readAheadShare = 4

// Run does all of a task, and again from Draft if the device is lost. The files reach the disk while the device closes.
func (t *Task) Run(ctx context.Context, choice Choice) (outcome *Outcome, err error) {
	defer func() { err = errors.Join(err, t.Close()) }()
	isRead := false
	read := func(reading context.Context) error {
		if isRead {
			return nil
		}
		if err := t.Prepare(reading); err != nil {
			return err
		}
		return t.Read(reading)
	}
	// Large files settle the choice unread. Small ones are quick to read, and then show the rays or cells that they come to.
	if choice.IsAuto() && (t.Cost().SuitsCPU() || t.mayNarrow()) {
		if err := read(ctx); err != nil {
			return nil, err
		}
		isRead = true
	}
	choice, ofChoosing := choice.For(t.chain, t.Cost())
	readAhead := func(reading context.Context) error {
		err := read(reading)
		if err == nil && !strings.EqualFold(choice.Device, "cpu") && wgpu.Missing() == nil {
			t.reader.ReadAhead(ctx, memory.Budget(choice.HostMemory)/readAheadShare)
		}
		return err
	}
	err = choice.With(ctx, readAhead, func(device *failover.Device) error {
		return device.Run(ctx, func(dev *engine.Device, ofLosses []string) (err error) {
			if outcome, err = t.Draft(outofcore.WithLastUse(ctx), dev); err == nil {
				outcome.Warnings = slices.Concat(ofChoosing, ofLosses, outcome.Warnings)
			}
			return err
		})
	})
	if outcome != nil {
		defer outcome.Drafts.Discard()
	}
	if err != nil {
		return nil, err
	}
	return outcome, outcome.Drafts.Publish()
}

// MemberFailures returns a warning for each of several devices that has dropped out.
func MemberFailures(dev *engine.Device) (warnings []string) {
	for _, member := range dev.Members() {
		if err := member.Failure(); err != nil {
			warnings = append(warnings, HandedOver(member, err))
		}
	}
	return warnings
}

// HandedOver is the warning for one of them.
func HandedOver(dev *engine.Device, cause error) string {
	return fmt.Sprintf("%s handed its work to the other devices: %v", dev.Info().ID, cause)
}
