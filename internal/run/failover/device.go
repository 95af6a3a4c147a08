package failover

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/engine"
)

// Device is that of a command, which is replaced when it is lost. Jobs may run on it side by side.
type Device struct {
	mu   sync.Mutex
	dev  *engine.Device
	plan *Plan
	// warnings say why the device is not the one that the user would expect.
	warnings []string
}

// NewDevice takes over dev.
func NewDevice(dev *engine.Device) *Device {
	d := &Device{dev: dev, plan: For(dev)}
	if reason := dev.NoGPU(); reason != nil {
		d.warnings = []string{RunningOnCPU(reason)}
	}
	return d
}

// RunningOnCPU is the warning of a machine on which "auto" finds no GPU.
func RunningOnCPU(reason error) string { return "running on cpu: " + reason.Error() }

// Run calls work, and calls it again from the start on the successor of a device that is lost under it. So work must
// leave its input as it was, and write only whole files.
func (d *Device) Run(ctx context.Context, work func(dev *engine.Device, warnings []string) error) error {
	for {
		dev, warnings := d.Current()
		err := work(dev, warnings)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if err := d.replace(ctx, dev, err); err != nil {
			return err
		}
	}
}

// Current returns the device, and the warnings so far.
func (d *Device) Current() (*engine.Device, []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.dev, slices.Clone(d.warnings)
}

// replace returns nil if the job that failed on dev should run again.
func (d *Device) replace(ctx context.Context, dev *engine.Device, failure error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if dev != d.dev {
		return nil // another job has replaced it, and closed it under this one
	}
	if !errors.Is(failure, engine.ErrDeviceLost) || !IsLost(dev) {
		return failure
	}
	next, warning, err := d.plan.Replace(ctx, dev)
	if err != nil {
		return err
	}
	d.dev, d.warnings = next, append(d.warnings, warning)
	return dev.Close()
}

// Close closes the device that it holds by now.
func (d *Device) Close() error {
	dev, _ := d.Current()
	return dev.Close()
}
