package engine

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestAGPUUnderTwoBackEndsCountsOnce(t *testing.T) {
	var found []*wgpu.Adapter
	for _, backend := range []string{"vulkan", "dx12"} {
		found = append(found,
			&wgpu.Adapter{Name: "Iris " + backend, VendorID: 1, Backend: backend, Type: wgpu.AdapterIntegrated},
			&wgpu.Adapter{Name: "RTX", VendorID: 2, Backend: backend, Type: wgpu.AdapterDiscrete},
			&wgpu.Adapter{Name: "RTX", VendorID: 2, Backend: backend, Type: wgpu.AdapterDiscrete})
	}
	all := rank(append(found, &wgpu.Adapter{Name: "WARP", Backend: "dx12", Type: wgpu.AdapterSoftware}))
	var got []string
	for _, views := range physicalGPUs(all) {
		ids := ""
		for _, view := range views {
			ids += view.id
		}
		got = append(got, ids)
	}
	if want := []string{"gpu:0gpu:2", "gpu:1gpu:3", "gpu:4gpu:5", "gpu:6"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := memberOrder(all)[5:]; !slices.Equal(got, []string{"gpu:5", "cpu", "gpu:6"}) {
		t.Errorf("the members end with %q, want cpu between hardware and software", got)
	}
}

func TestVulkanComesBeforeDX12AmongGPUsOfAKind(t *testing.T) {
	var got []string
	for _, a := range rank([]*wgpu.Adapter{
		{Name: "Iris", Backend: "vulkan", Type: wgpu.AdapterIntegrated},
		{Name: "RTX", Backend: "dx12", Type: wgpu.AdapterDiscrete},
		{Name: "RTX", Backend: "vulkan", Type: wgpu.AdapterDiscrete},
	}) {
		got = append(got, a.Name+" "+a.Backend)
	}
	if want := []string{"RTX vulkan", "RTX dx12", "Iris vulkan"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestListsOfDevices(t *testing.T) {
	first, err := Open(t.Context(), Options{Device: "gpu"})
	if err != nil {
		sharedtest.Missing(t, "a WebGPU adapter", err)
	}
	best := first.Info()
	_ = first.Close()
	pair := best.ID + ",cpu"
	if best.Type == "software" {
		pair = "cpu," + best.ID
	}
	for spec, want := range map[string]string{"cpu,gpu": pair, " " + strings.ToUpper(best.ID) + " , cpu,gpu,": pair, "cpu,cpu": "cpu", best.Name: best.ID, "all": ""} {
		device, err := Open(t.Context(), Options{Device: spec})
		if err != nil {
			t.Fatal(err)
		}
		var ids []string
		for _, member := range device.Members() {
			ids = append(ids, member.Info().ID)
		}
		got := device.Info().ID
		if got != strings.Join(ids, ",") || (want != "" && got != want) || (want == "" && (len(ids) < 2 || !slices.Contains(ids, cpuID))) {
			t.Errorf("%q opened %s with the members %q, want %s", spec, got, ids, want)
		}
		_ = device.Close()
		for _, member := range device.Members() {
			if opaque.Unwrap(member).Check() == nil {
				t.Errorf("%q left %s open", spec, member.Info().ID)
			}
		}
	}
	if err := Available(t.Context(), "cpu,gpu:99"); !errors.Is(err, ErrNoDevice) || !strings.Contains(err.Error(), "gpu:99") {
		t.Errorf("a list with a missing member gave %v", err)
	}
}
