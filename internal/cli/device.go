package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/host/settings"
	"github.com/voxcast/voxcast/internal/run/failover"
)

// deviceChoice is a device spec and the words that tell the user where it came from.
type deviceChoice struct{ spec, source string }

func (a *app) chooseDevice() (deviceChoice, error) {
	if a.device != "" {
		return deviceChoice{a.device, "--device"}, nil
	}
	return defaultDevice()
}

func defaultDevice() (deviceChoice, error) {
	if spec := os.Getenv("VOXCAST_DEVICE"); spec != "" {
		return deviceChoice{spec, "$VOXCAST_DEVICE"}, nil
	}
	saved, err := settings.Load()
	if saved.Device != "" {
		return deviceChoice{saved.Device, "the default saved by `voxcast devices --use`"}, nil
	}
	return deviceChoice{"auto", "the default device"}, err
}

func (a *app) engineOptions(choice deviceChoice) engine.Options {
	return engine.Options{Device: choice.spec, Memory: a.memory, Minimal: a.minimal}
}

func (a *app) open(ctx context.Context, choice deviceChoice) (*engine.Device, error) {
	dev, err := engine.Open(ctx, a.engineOptions(choice))
	if errors.Is(err, engine.ErrDeviceLost) {
		dev, err = engine.Open(ctx, a.engineOptions(choice))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", choice.source, err)
	}
	return dev, nil
}

// checkOpens reports a choice that cannot be used.
func (a *app) checkOpens(ctx context.Context, choice deviceChoice) error {
	dev, err := a.open(ctx, choice)
	if err != nil {
		return err
	}
	return dev.Close()
}

// checkDeviceFlag keeps a command that computes nothing from passing over a mistyped --device.
func (a *app) checkDeviceFlag(ctx context.Context) error {
	if a.device == "" {
		return nil
	}
	return a.checkOpens(ctx, deviceChoice{a.device, "--device"})
}

// withDevice runs read while the device opens, which can take most of a second, and then lends both to work.
// Work runs again if the device is lost; see failover.Station.Run.
func withDevice[Input any](ctx context.Context, a *app, read func(context.Context) (Input, error), work func(*engine.Device, Input) error) error {
	choice, err := a.chooseDevice()
	if err != nil {
		return err
	}
	return withChosenDevice(ctx, a, choice, read, work)
}

func withChosenDevice[Input any](ctx context.Context, a *app, choice deviceChoice, read func(context.Context) (Input, error), work func(*engine.Device, Input) error) error {
	return withStation(ctx, a, choice, read, func(s *failover.Station, input Input) error {
		ofReading := a.warnings
		return s.Run(ctx, func(dev *engine.Device, warnings []string) error {
			a.warnings = slices.Concat(ofReading, warnings) // without those of an attempt that failed
			return work(dev, input)
		})
	})
}

// withStation is withDevice for a command with many jobs.
func withStation[Input any](ctx context.Context, a *app, choice deviceChoice, read func(context.Context) (Input, error), work func(*failover.Station, Input) error) (err error) {
	var s *failover.Station
	var input Input
	group, reading := errgroup.WithContext(ctx)
	group.Go(func() error {
		dev, err := a.open(ctx, choice)
		if err == nil {
			s = failover.NewStation(dev)
		}
		return err
	})
	group.Go(func() (err error) {
		input, err = read(reading)
		return err
	})
	err = group.Wait()
	if s != nil {
		defer func() { err = errors.Join(err, s.Close()) }()
	}
	if err != nil {
		return err
	}
	return work(s, input)
}
