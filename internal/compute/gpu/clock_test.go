package gpu

import (
	"slices"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestTimestampsAreResolvedLateAndZerosAreNotReported(t *testing.T) {
	d := openAs(t, func(traits *Traits) { traits.Numbered, traits.Maps = false, 0 })
	if !slices.Contains(d.Features, wgpu.FeatureTimestamps) {
		sharedtest.Missing(t, "timestamps", "the adapter has none")
	}
	ctx, profile := WithProfile(t.Context())
	steps := stepsOf(ctx, t, d)
	if at := slices.Index(steps, Resolving); at < 2 || steps[at-1] != Waiting || steps[at+1] != Submitting || len(profile.Stages()) != 1 {
		t.Errorf("the steps are %v and the stages %v; want a wait before the resolving, and a stage", steps, profile.Stages())
	}
	succeed(t, fillAndCheck(befalling(ctx, Resolving, 0, ZeroClock), d, 100, 1))
	if stages := profile.Stages(); stages != nil {
		t.Errorf("got %v from a clock that failed once", stages)
	}
}
