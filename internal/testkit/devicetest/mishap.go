package devicetest

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// Fresh returns the best GPU for this test alone, which may therefore lose it.
func Fresh(t *testing.T) *engine.Device {
	device := require(t, opener(engine.Options{Device: "gpu"}, nil))
	t.Cleanup(func() { _ = device.Close() })
	return device
}

// Lose destroys a GPU as a driver's reset would.
func Lose(device *engine.Device) { GPU(device).Lose() }

// LoseAt returns a context that destroys the GPU at the nth step of its jobs, counted from 0, and tells whether it has.
// Steps are allocations, compilations, bindings, submissions, waits and mappings.
func LoseAt(ctx context.Context, n int) (_ context.Context, struck func() bool) {
	return strikeAt(ctx, n, gpu.Loss)
}

// StarveAt is LoseAt for an allocation that fails for want of memory. It counts only allocations.
func StarveAt(ctx context.Context, n int) (_ context.Context, struck func() bool) {
	return strikeAt(ctx, n, gpu.OutOfMemory)
}

func strikeAt(ctx context.Context, n int, mishap gpu.Mishap) (context.Context, func() bool) {
	var steps atomic.Int64
	return gpu.WithMishaps(ctx, func(_ *gpu.Device, step gpu.Step) gpu.Mishap {
		if (mishap == gpu.Loss || step == gpu.Allocating) && steps.Add(1) == int64(n)+1 {
			return mishap
		}
		return gpu.NoMishap
	}), func() bool { return steps.Load() > int64(n) }
}
