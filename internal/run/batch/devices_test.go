package batch

import (
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
	"github.com/voxcast/voxcast/internal/run/failover"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestAFailingDeviceHandsItsItemOver(t *testing.T) {
	if listing := must(engine.List(t.Context())); listing.NoGPU != nil {
		sharedtest.Missing(t, "a WebGPU adapter", listing.NoGPU)
	}
	for _, failure := range []error{engine.ErrDeviceLost, engine.ErrTooLarge} {
		options := engine.Options{Device: "cpu,gpu"}
		devices, last := newDeviceSet(failover.NewDevice(must(engine.Open(t.Context(), options)))), ""
		first, _ := devices.members[0].Current()
		err := devices.compute(t.Context(), &Request{}, func(dev *engine.Device) error {
			if last = dev.Info().ID; dev == first {
				return failure
			}
			return nil
		})
		if err != nil || last == first.Info().ID {
			t.Errorf("after %v: got %v on %s", failure, err, last)
		}
		check(devices.close())
	}
}

func TestTheWholeBatchDecidesWhetherItIsSmall(t *testing.T) {
	t.Chdir(t.TempDir())
	write("mesh.obj", "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nf 1 2 3 4\n")
	mesh := []*Item{{Input: "mesh.obj", Output: "mesh.npz"}}
	for resolution, manyAreSmall := range map[string]bool{"2": true, "32": false} {
		step := op.Lookup("distance").NewStep()
		check(step.Set("resolution", resolution))
		template := must(run.NewTemplate(t.Context(), run.Chain{step}, "any.npz"))
		one, many := costOfAll(t.Context(), template, 0, mesh), costOfAll(t.Context(), template, 0, slices.Repeat(mesh, 1000))
		if !one.SuitsCPU() || many.SuitsCPU() != manyAreSmall {
			t.Errorf("--resolution %s: one mesh comes to %+v, and 1,000 to %+v", resolution, one, many)
		}
	}
}
