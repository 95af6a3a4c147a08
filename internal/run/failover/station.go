package failover

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/engine"
)

// Station holds the device of a command, and replaces it when it is lost. Jobs may run on it side by side.
type Station struct {
	mu   sync.Mutex
	dev  *engine.Device
	plan *Plan
	// warnings say why the device is not the one that the user would expect.
	warnings []string
}

// NewStation takes over dev.
func NewStation(dev *engine.Device) *Station {
	s := &Station{dev: dev, plan: For(dev)}
	if reason := dev.NoGPU(); reason != nil {
		s.warnings = []string{RunningOnCPU(reason)}
	}
	return s
}

// RunningOnCPU is the warning of a machine on which "auto" finds no GPU.
func RunningOnCPU(reason error) string { return "running on cpu: " + reason.Error() }

// Run calls work, and calls it again from the start on the successor of a device that is lost under it. So work must
// leave its input as it was, and write only whole files.
func (s *Station) Run(ctx context.Context, work func(dev *engine.Device, warnings []string) error) error {
	for {
		dev, warnings := s.Current()
		err := work(dev, warnings)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if err := s.replace(ctx, dev, err); err != nil {
			return err
		}
	}
}

// Current returns the device, and the warnings so far.
func (s *Station) Current() (*engine.Device, []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dev, slices.Clone(s.warnings)
}

// replace returns nil if the job that failed on dev should run again.
func (s *Station) replace(ctx context.Context, dev *engine.Device, failure error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if dev != s.dev {
		return nil // another job has replaced it, and closed it under this one
	}
	if !errors.Is(failure, engine.ErrDeviceLost) || !IsLost(dev) {
		return failure
	}
	next, warning, err := s.plan.Replace(ctx, dev)
	if err != nil {
		return err
	}
	s.dev, s.warnings = next, append(s.warnings, warning)
	return dev.Close()
}

// Close closes the device that it holds by now.
func (s *Station) Close() error {
	dev, _ := s.Current()
	return dev.Close()
}
