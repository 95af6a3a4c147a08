package engine

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestChoice(t *testing.T) {
	software := &wgpu.Adapter{Name: "llvmpipe", Type: wgpu.AdapterSoftware}
	laptop := rank([]*wgpu.Adapter{software, {Name: "Intel Iris", Type: wgpu.AdapterIntegrated}, {Name: "NVIDIA RTX", Type: wgpu.AdapterDiscrete}})
	server := rank([]*wgpu.Adapter{software})
	for _, c := range []struct {
		all  []adapter
		spec string
		want []string
	}{
		{laptop, "", []string{"NVIDIA RTX", "Intel Iris"}},
		{laptop, " GPU ", []string{"NVIDIA RTX", "Intel Iris", "llvmpipe"}},
		{laptop, "gpu:1", []string{"Intel Iris"}},
		{laptop, "Nvidia", []string{"NVIDIA RTX"}},
		{laptop, "gpu:3", nil},
		{server, "auto", nil},
		{server, "gpu", []string{"llvmpipe"}},
	} {
		var got []string
		for _, a := range choose(c.all, normalize(c.spec)) {
			got = append(got, a.Name)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q chose %q, want %q", c.spec, got, c.want)
		}
	}
}

func TestWhatIsListedCanBeOpened(t *testing.T) {
	listing, err := List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if listing.NoGPU != nil {
		sharedtest.Missing(t, "a WebGPU adapter", listing.NoGPU)
	}
	specs := map[string]string{"auto": listing.Auto}
	for _, info := range listing.Devices {
		if info.Unusable == "" {
			specs[info.ID] = info.ID
		}
	}
	if len(specs) < 3 {
		t.Fatalf("got %+v, want cpu and a usable GPU", listing)
	}
	for spec, want := range specs {
		device, err := Open(t.Context(), Options{Device: spec, Memory: 64 << 20})
		if err != nil {
			t.Fatal(err)
		}
		if info := device.Info(); info.ID != want || (want != cpuID && info.Limits.MemoryBytes != 64<<20) {
			t.Errorf("%s opened %+v, want %s", spec, info, want)
		}
		if err := errors.Join(device.Close(), device.Close()); err != nil {
			t.Error(err)
		}
	}
}

func TestEveryMemberHasTheHostsBudget(t *testing.T) {
	for given, want := range map[int64]int64{0: memory.DefaultBudget(), 1 << 30: 1 << 30} {
		device, err := Open(t.Context(), Options{Device: "all", HostMemory: given})
		if err != nil {
			t.Fatal(err)
		}
		for _, member := range append(device.Members(), device) {
			if got := opaque.Unwrap(member).HostBudget(); got != want {
				t.Errorf("%s, given %d: got %d, want %d", member.Info().ID, given, got, want)
			}
		}
		_ = device.Close()
	}
	if _, err := Open(t.Context(), Options{HostMemory: -1}); err == nil {
		t.Error("a negative cap was accepted")
	}
}

func TestAnUnknownDeviceIsNeverReplaced(t *testing.T) {
	for spec, want := range map[string]error{"gpu:99": ErrNoDevice, "abacus": ErrNoDevice, ",": ErrNoDevice} {
		if _, err := Open(t.Context(), Options{Device: spec}); !errors.Is(err, want) || !strings.Contains(err.Error(), spec) {
			t.Errorf("%s: got %v", spec, err)
		}
	}
}

func TestOnlyAFaultyDriverCostsAnAdapterItsNumber(t *testing.T) {
	found := []*wgpu.Adapter{
		{Name: "test", Driver: "faulty", Type: wgpu.AdapterSoftware}, {Name: "test", Driver: "sound", Type: wgpu.AdapterSoftware},
		{Name: "test", Driver: "full", Type: wgpu.AdapterDiscrete},
	}
	defer faulty.Clear()
	before := rank(found)
	for _, a := range before {
		a.noteVerdict(map[string]error{"faulty": gpu.ErrFaultyDriver, "full": ErrTooLarge}[a.Driver])
	}
	after := rank(found)
	if after[0].Driver != "full" || after[1].Driver != "sound" || after[2].id != "gpu:2" {
		t.Errorf("the order is %s, %s, %s", after[0].Driver, after[1].Driver, after[2].Driver)
	}
	if numbersHold(t.Context(), before, nil) || !numbersHold(t.Context(), after, nil) {
		t.Error("the change of numbers was not noticed")
	}
}
