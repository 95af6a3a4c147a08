package wgpu

import (
	"testing"

	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestTheDriverReportsFreeMemory(t *testing.T) {
	adapters, err := Adapters()
	reported := false
	for _, adapter := range adapters {
		if adapter.Backend == "vulkan" && len(ownInstance().devices[adapter.identity()]) <= adapter.ordinal {
			t.Errorf("%s is not among %v", adapter.Name, ownInstance().devices)
		}
		free, known := adapter.FreeMemory()
		if known && (free < 1<<20 || free > 1<<44) {
			t.Errorf("%s has %d bytes free", adapter.Name, free)
		}
		t.Log(adapter.Name, free, known)
		reported = reported || known
	}
	if !reported {
		sharedtest.Missing(t, "a Vulkan driver with VK_EXT_memory_budget", err)
	}
	if _, known := (&Adapter{Backend: "vulkan", Name: "absent"}).FreeMemory(); known {
		t.Error("an adapter that Vulkan does not list got another's answer")
	}
}
