package gpu_test

import (
	"reflect"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func TestJobsGiveTheSameOnADeviceThatIsDrivenAsAnIntegratedOne(t *testing.T) {
	usual := devicetest.Fresh(t)
	ctx := gpu.WithTraits(t.Context(), func(traits *gpu.Traits) {
		traits.Numbered, traits.Polled, traits.Maps = true, true, wgpu.UsageMapRead|wgpu.UsageMapWrite
	})
	dev, err := engine.Open(ctx, engine.Options{Device: "gpu"})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = dev.Close() }()
	for name, job := range realJobs {
		if !reflect.DeepEqual(undisturbed(t, dev, job), undisturbed(t, usual, job)) {
			t.Errorf("%s gives another result", name)
		}
	}
}
