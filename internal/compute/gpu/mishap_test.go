package gpu_test

import (
	"errors"
	"flag"
	"reflect"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

// Each loss costs a new device, and so the compiling of every kernel up to that step.
var everyStep = flag.Bool("every-step", false, "lose the device at every step of the longer jobs too")

func undisturbed(t *testing.T, dev *engine.Device, job realJob) any {
	t.Helper()
	want, err := job(t.Context(), dev)
	if err != nil {
		t.Fatal(err)
	}
	return want
}

func requireNothingKept(t *testing.T, dev *engine.Device) {
	t.Helper()
	if _, kept, err := devicetest.GPU(dev).Room(t.Context()); kept != 0 || err != nil {
		t.Fatalf("%d bytes are still in use; %v", kept, err)
	}
}

func TestEachAllocationOfAJobMayFail(t *testing.T) {
	dev := devicetest.Fresh(t)
	for name, job := range realJobs {
		t.Run(name, func(t *testing.T) {
			devicetest.GPU(dev).Drain()
			want, refusals := undisturbed(t, dev, job), 0
			for n, more := 0, true; more; n++ {
				devicetest.GPU(dev).Drain()
				ctx, struck := devicetest.StarveAt(t.Context(), n)
				got, err := job(ctx, dev)
				if more = struck(); more && errors.Is(err, engine.ErrTooLarge) {
					refusals++
				} else if err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("at allocation %d: got %v, want ErrTooLarge or the undisturbed result", n, err)
				}
				requireNothingKept(t, dev)
			}
			if refusals == 0 {
				t.Error("no allocation failed")
			}
		})
	}
}

func TestTheDeviceMayBeLostAtEachStepOfAJob(t *testing.T) {
	for name, job := range realJobs {
		t.Run(name, func(t *testing.T) {
			want := undisturbed(t, devicetest.Fresh(t), job)
			stride := 13
			if *everyStep || name == "tensor" || name == "voxelize" {
				stride = 1
			}
			for step, more := 0, true; more; step += stride {
				dev, err := engine.Open(t.Context(), engine.Options{Device: "gpu"})
				if err != nil {
					t.Fatal(err)
				}
				ctx, struck := devicetest.LoseAt(t.Context(), step)
				got, err := job(ctx, dev)
				// A loss in the last wait comes after the result has been read.
				whole := step > 0 && err == nil && reflect.DeepEqual(got, want)
				if more = struck(); !whole && (!more || !errors.Is(err, engine.ErrDeviceLost)) {
					t.Fatalf("at step %d: got %v, want ErrDeviceLost or the undisturbed result", step, err)
				}
				_ = dev.Close() // it cannot fail
			}
		})
	}
}
