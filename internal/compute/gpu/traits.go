package gpu

import (
	"context"
	"time"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// Traits are the ways in which kinds of device must be driven differently.
type Traits struct {
	// Numbered submissions prove that they ran to their end; see serials.
	Numbered bool
	// Polled devices are never left to the runtime's wait, which on Metal does not end if the submission was killed.
	Polled bool
	// Maps holds the ways in which the host reaches storage without a staging copy.
	Maps wgpu.BufferUsage
	// Patience is how long the device may finish nothing before it counts as lost.
	Patience time.Duration
}

const nvidia = 0x10de

func traitsOf(adapter *wgpu.Adapter) Traits {
	isMetal := adapter.Backend == "metal"
	traits := Traits{Numbered: true, Polled: isMetal, Patience: 2 * time.Minute}
	switch {
	case adapter.Type == wgpu.AdapterSoftware: // nothing kills its work, and it may have a sliver of one core
		traits.Numbered, traits.Patience = false, 2*time.Hour
	case adapter.Type == wgpu.AdapterDiscrete: // NVIDIA's driver reports a killed submission as a loss
		traits.Numbered = isMetal || adapter.VendorID != nvidia
	case adapter.Type == wgpu.AdapterIntegrated && isMetal: // what the host may write is not cached there, so it is slow to read
		traits.Maps = wgpu.UsageMapWrite
	case adapter.Type == wgpu.AdapterIntegrated && adapter.Backend == "vulkan":
		traits.Maps = wgpu.UsageMapWrite | wgpu.UsageMapRead
	}
	return traits
}

type traitsKey struct{}

// WithTraits returns a context whose devices open with adjusted traits. Tests use it to drive any GPU as another kind.
func WithTraits(ctx context.Context, adjust func(*Traits)) context.Context {
	return context.WithValue(ctx, traitsKey{}, adjust)
}

func traitsFor(ctx context.Context, adapter *wgpu.Adapter) Traits {
	traits := traitsOf(adapter)
	if adjust, ok := ctx.Value(traitsKey{}).(func(*Traits)); ok {
		adjust(&traits)
	}
	if !adapter.Has(wgpu.FeatureMappableStorage) {
		traits.Maps = 0
	}
	return traits
}
