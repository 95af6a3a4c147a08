package cli

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/run"
)

// choice adds the shared flags to a device spec. Source tells the user where that came from.
func (a *app) choice(spec, source string) run.Choice {
	return run.Choice{Options: engine.Options{Device: spec, Memory: a.memory, HostMemory: a.hostMemory, Minimal: a.minimal}, Source: source}
}

func (a *app) chooseDevice() (run.Choice, error) {
	if a.device != "" {
		return a.choice(a.device, "--device"), nil
	}
	return a.defaultDevice()
}

func (a *app) defaultDevice() (run.Choice, error) {
	spec, source, err := run.DefaultDevice()
	return a.choice(spec, source), err
}

// chooseFor leaves the default device out of a chain that computes nothing, so that a bad one does not stop it.
func (a *app) chooseFor(ctx context.Context, chain run.Chain) (run.Choice, error) {
	if chain.IsOnHost() {
		return a.choice("cpu", "--device"), a.checkDeviceFlag(ctx)
	}
	return a.chooseDevice()
}

// checkDeviceFlag keeps a command that computes nothing from passing over a mistyped --device.
func (a *app) checkDeviceFlag(ctx context.Context) error {
	if a.choice(a.device, "").IsAuto() {
		return nil
	}
	if err := engine.Available(ctx, a.device); err != nil {
		return fmt.Errorf("--device: %w", err)
	}
	return nil
}

// limitHeap has garbage collected before it takes the process past the host's budget, and has all its jobs share that.
func (a *app) limitHeap() {
	memory.Confine(a.hostMemory)
}
