package web

import (
	"context"
	"errors"
	"sync"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/run"
	"github.com/voxcast/voxcast/internal/run/failover"
)

// wgslDevice runs users' WGSL while the scene is on cpu. It is opened when it is first needed.
type wgslDevice struct {
	mu     sync.Mutex
	opened *sharedDevice
}

// with lends work the scene's device or, if that is cpu, any GPU, as compute does with auto.
func (w *wgslDevice) with(ctx context.Context, scenes *engine.Device, work func(*engine.Device) error) error {
	if opaque.Unwrap(scenes).GPU != nil {
		return work(scenes)
	}
	dev, err := w.open(ctx, failover.For(scenes).Options)
	if err != nil {
		return err
	}
	defer dev.release()
	if err = work(dev.value); errors.Is(err, engine.ErrDeviceLost) {
		return errors.New("the device that ran the WGSL was lost; try again") // The scene's own is not.
	}
	return err
}

func (w *wgslDevice) open(ctx context.Context, options engine.Options) (*sharedDevice, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.opened != nil && failover.IsLost(w.opened.value) {
		w.close()
	}
	if w.opened == nil {
		options.Device = "gpu"
		dev, err := run.Choice{Options: options, Source: "WGSL needs a WebGPU device"}.Open(ctx)
		if err != nil {
			return nil, err
		}
		w.opened = opened(dev)
	}
	return w.opened.hold(), nil
}

// close is for the holder of mu, or the last user.
func (w *wgslDevice) close() {
	if w.opened != nil {
		w.opened.release()
		w.opened = nil
	}
}
