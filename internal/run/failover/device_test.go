package failover

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/tensor"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

// Neither "auto" nor a list would put its data on a software GPU, so the device is handed its device.
func TestJobsGoOnAfterASecondLoss(t *testing.T) {
	devicetest.Fresh(t) // to skip without a GPU
	for _, c := range []struct{ chosen, opened, end string }{{"auto", "gpu", "cpu"}, {"gpu,cpu", "gpu,cpu", "cpu"}, {"gpu", "gpu", ""}} {
		t.Run(c.chosen, func(t *testing.T) {
			opened, err := engine.Open(t.Context(), engine.Options{Device: c.opened})
			if err != nil {
				t.Fatal(err)
			}
			s := NewDevice(opened)
			s.plan.Options.Device = c.chosen
			defer func() { check(t, s.Close()) }()
			var jobs sync.WaitGroup
			var done atomic.Int32
			for range 4 {
				jobs.Go(func() {
					err := s.Run(t.Context(), func(dev *engine.Device, _ []string) error {
						for _, member := range dev.Members() {
							if devicetest.GPU(member) != nil {
								devicetest.Lose(member)
							}
							array, err := tensor.From(t.Context(), member, []float32{1}, 1)
							if err != nil {
								return err
							}
							check(t, array.Close())
						}
						done.Add(1)
						return nil
					})
					if (c.end == "" && !errors.Is(err, engine.ErrDeviceLost)) || (c.end != "" && err != nil) {
						t.Errorf("got %v", err)
					}
				})
			}
			jobs.Wait()
			dev, warnings := s.Current()
			if c.end != "" && (dev.Info().ID != c.end || done.Load() != 4 || len(warnings) != 2 || !strings.HasSuffix(warnings[1], "twice; going on with cpu")) {
				t.Errorf("%d jobs are done on %s, with the warnings %q", done.Load(), dev.Info().ID, warnings)
			}
		})
	}
}

func TestAutoGoesOnWhenTheDeviceDoesNotOpenAgain(t *testing.T) {
	dev := devicetest.Fresh(t)
	devicetest.Lose(dev)
	s := NewDevice(dev)
	s.plan.Options.Device = "auto"
	ctx := gpu.WithMishaps(t.Context(), func(_ *gpu.Device, step gpu.Step) gpu.Mishap {
		if step == gpu.Submitting {
			return gpu.Loss
		}
		return gpu.NoMishap
	})
	check(t, s.Run(ctx, func(dev *engine.Device, _ []string) error {
		_, err := tensor.From(ctx, dev, []float32{1}, 1)
		return err
	}))
	if dev, warnings := s.Current(); dev.Info().ID != "cpu" || len(warnings) != 1 || !strings.Contains(warnings[0], "did not open again") {
		t.Errorf("it went on with %s, and the warnings %q", dev.Info().ID, warnings)
	}
}
