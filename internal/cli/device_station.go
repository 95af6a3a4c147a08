package cli

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/failover"
)

// station holds the device of an invocation, and replaces it when it is lost. Jobs may run on it side by side.
type station struct {
	mu   sync.Mutex
	dev  *engine.Device
	plan *failover.Plan
	// warnings say why the device is not the one that the user would expect.
	warnings []string
}

func newStation(dev *engine.Device) *station {
	s := &station{dev: dev, plan: failover.For(dev)}
	if reason := dev.NoGPU(); reason != nil {
		s.warnings = []string{runningOnCPU(reason)}
	}
	return s
}

func runningOnCPU(reason error) string { return "running on cpu: " + reason.Error() }

// run calls work, and calls it again from the start on the successor of a device that is lost under it. So work must
// leave its input as it was, and write only whole files.
func (s *station) run(ctx context.Context, work func(dev *engine.Device, warnings []string) error) error {
	for {
		dev, warnings := s.current()
		err := work(dev, warnings)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if err := s.replace(ctx, dev, err); err != nil {
			return err
		}
	}
}

func (s *station) current() (*engine.Device, []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dev, slices.Clone(s.warnings)
}

// replace returns nil if the job that failed on dev should run again.
func (s *station) replace(ctx context.Context, dev *engine.Device, failure error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if dev != s.dev {
		return nil // another job has replaced it, and closed it under this one
	}
	if !errors.Is(failure, engine.ErrDeviceLost) || !failover.IsLost(dev) {
		return failure
	}
	next, warning, err := s.plan.Replace(ctx, dev)
	if err != nil {
		return err
	}
	s.dev, s.warnings = next, append(s.warnings, warning)
	return dev.Close()
}

func (s *station) close() error {
	dev, _ := s.current()
	return dev.Close()
}
