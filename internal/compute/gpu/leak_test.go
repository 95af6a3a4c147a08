package gpu_test

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func TestTenThousandOperationsLeakNoHandle(t *testing.T) {
	// Each job is at least three operations: putting data on the device, computing, and reading the result.
	// Most are light, so that the race detector gets through them.
	const workers, jobs = 8, 3400
	mix := []string{"voxelize", "downsample", "cast at a grid", "distance to a mesh"}
	for len(mix) < 101 {
		mix = append(mix, "tensor")
	}
	devicetest.GPU(devicetest.Fresh(t)).Drain() // loads the runtime, and keeps no buffer that it would free once idle
	atStart := wgpu.LiveHandles()
	dev := devicetest.Fresh(t)
	want := map[string]any{}
	for name, job := range realJobs {
		want[name] = undisturbed(t, dev, job)
	}
	devicetest.GPU(dev).Drain()
	warm := wgpu.LiveHandles()

	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < jobs; i += workers {
				name := mix[i%len(mix)]
				ctx, cancel := context.WithCancel(t.Context())
				cancelled := i%7 == 0
				if cancelled {
					ctx = cancelAt(ctx, cancel, i%11)
				}
				got, err := realJobs[name](ctx, dev)
				cancel()
				if (!cancelled || !errors.Is(err, context.Canceled)) && (err != nil || !reflect.DeepEqual(got, want[name])) {
					t.Errorf("job %d, %s, gives another result; %v", i, name, err)
					return
				}
			}
		})
	}
	group.Wait()

	requireNothingKept(t, dev)
	devicetest.GPU(dev).Drain()
	if now := wgpu.LiveHandles(); now != warm {
		t.Errorf("%d native handles before the operations, %d after", warm, now)
	}
	_ = dev.Close() // it cannot fail
	if now := wgpu.LiveHandles(); now != atStart || warm <= atStart {
		t.Errorf("%d native handles before the device was opened, %d while it was open, %d after", atStart, warm, now)
	}
}

// cancelAt cancels at the nth step of the jobs of a context.
func cancelAt(ctx context.Context, cancel func(), n int) context.Context {
	return gpu.WithMishaps(ctx, func(*gpu.Device, gpu.Step) gpu.Mishap {
		if n--; n < 0 {
			cancel()
		}
		return gpu.NoMishap
	})
}
