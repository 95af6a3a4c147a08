// Package devicetest runs a test on each kind of device.
package devicetest

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// SegmentBytes is the binding size of the device that Segmented returns.
const SegmentBytes = 64 << 10

// Devices stay open for the whole process. That saves compiling again, and hands each test buffers full of
// another's data.
var (
	openCPU       = opener(engine.Options{Device: "cpu"}, nil)
	openGPU       = opener(engine.Options{Device: "gpu"}, nil)
	openMinimal   = opener(engine.Options{Device: "gpu", Minimal: true}, nil)
	openSegmented = opener(engine.Options{Device: "gpu"}, func(d *gpu.Device) { d.Limits.BindingBytes = SegmentBytes })
)

func opener(options engine.Options, adjust func(*gpu.Device)) func() (*engine.Device, error) {
	return sync.OnceValues(func() (*engine.Device, error) {
		dev, err := engine.Open(context.Background(), options)
		if err == nil && adjust != nil {
			adjust(GPU(dev))
		}
		return dev, err
	})
}

// Each runs a test on cpu, on the best GPU, and on that GPU in minimal mode.
func Each(t *testing.T, run func(t *testing.T, dev *engine.Device)) {
	t.Run("cpu", func(t *testing.T) {
		dev, err := openCPU()
		if err != nil {
			t.Fatal(err)
		}
		run(t, dev)
	})
	EachGPU(t, run)
}

// EachGPU is Each without cpu.
func EachGPU(t *testing.T, run func(t *testing.T, dev *engine.Device)) {
	t.Run("gpu", func(t *testing.T) { run(t, require(t, openGPU)) })
	t.Run("minimal", func(t *testing.T) {
		dev := require(t, openMinimal)
		info := dev.Info()
		if slices.ContainsFunc(info.Features, func(f string) bool { return f != "timestamps" }) || info.Limits.StorageBindings != 8 {
			t.Fatalf("the device is not minimal: %+v", info)
		}
		run(t, dev)
	})
}

// Best returns the best GPU.
func Best(t *testing.T) *engine.Device { return require(t, openGPU) }

// Segmented returns the best GPU with bindings so small that modest arrays take several.
func Segmented(t *testing.T) *engine.Device { return require(t, openSegmented) }

// GPU returns the inside of a device, which is nil for cpu.
func GPU(dev *engine.Device) *gpu.Device { return opaque.Unwrap[device.Device](dev).GPU }

func require(t *testing.T, open func() (*engine.Device, error)) *engine.Device {
	t.Helper()
	dev, err := open()
	if err != nil {
		sharedtest.Missing(t, "a WebGPU adapter", err)
	}
	if GPU(dev) == nil {
		t.Fatalf("asked for a GPU, but got %s", dev.Info().ID)
	}
	t.Logf("on %s", dev.Info().Name)
	return dev
}
