package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/settings"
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

func (a *app) open(ctx context.Context, choice deviceChoice) (*engine.Device, error) {
	dev, err := engine.Open(ctx, engine.Options{Device: choice.spec, Memory: a.memory, Minimal: a.minimal})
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
func withDevice[Input any](ctx context.Context, a *app, read func(context.Context) (Input, error), work func(*engine.Device, Input) error) (err error) {
	choice, err := a.chooseDevice()
	if err != nil {
		return err
	}
	var dev *engine.Device
	var input Input
	group, reading := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		dev, err = a.open(ctx, choice)
		return err
	})
	group.Go(func() (err error) {
		input, err = read(reading)
		return err
	})
	err = group.Wait()
	if dev != nil {
		defer func() { err = errors.Join(err, dev.Close()) }()
	}
	if err != nil {
		return err
	}
	if reason := dev.NoGPU(); reason != nil {
		a.warnf("running on cpu: %v", reason)
	}
	return work(dev, input)
}
