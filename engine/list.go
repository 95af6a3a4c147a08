package engine

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// Info describes a device.
type Info struct {
	// ID is "cpu" or "gpu:N". GPUs are numbered from the best, and those with a faulty driver last.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Backend is "vulkan", "metal" or "dx12", or "go" for cpu.
	Backend string `json:"backend"`
	// Type is "discrete", "integrated", "software", "other" or "cpu".
	Type   string `json:"type"`
	Driver string `json:"driver"`
	// Features are those of "subgroups", "f64", "i64" and "timestamps" that the engine uses on a GPU. One that
	// the driver offers but computes wrongly is left out.
	Features []string `json:"features"`
	Limits   Limits   `json:"limits,omitzero"`
	// Unusable says why the device cannot be opened, if it cannot.
	Unusable string `json:"unusable,omitempty"`
}

// Limits are those of a GPU. They are all 0 for cpu.
type Limits struct {
	// MemoryBytes is the budget for all data on the device; see Options.Memory.
	MemoryBytes int64 `json:"memory_bytes"`
	// BindingBytes is the size past which an array takes more than one of a kernel's StorageBindings.
	BindingBytes    int64 `json:"binding_bytes"`
	StorageBindings int   `json:"storage_bindings"`
	// WorkgroupBytes is the memory that the threads of a workgroup share.
	WorkgroupBytes int `json:"workgroup_bytes"`
}

// Listing is the devices of this machine.
type Listing struct {
	// Devices are the GPUs, best first, and then cpu.
	Devices []Info
	// Auto is the ID of the device that "auto" opens.
	Auto string
	// Reason says why "auto" opens that one.
	Reason string
	// NoGPU says why no GPU is listed, with the remedy. It is nil if one is.
	NoGPU error
}

// List returns all devices. It opens each GPU to check it, which can take a second.
func List(ctx context.Context) (Listing, error) {
	all, noGPU := adapters()
	listing := Listing{Auto: cpuID, NoGPU: noGPU}
	for _, a := range all {
		info := a.info()
		if device, err := a.open(ctx, Options{}); err != nil {
			info.Unusable = err.Error()
		} else {
			info = device.Info()
			_ = device.Close() // it cannot fail
			if listing.Auto == cpuID && a.matches(auto) {
				listing.Auto = a.id
			}
		}
		listing.Devices = append(listing.Devices, info)
	}
	if !numbersHold(ctx, all, nil) {
		return List(ctx)
	}
	listing.Reason = reasonFor(listing.Auto, listing.Devices)
	listing.Devices = append(listing.Devices, cpuInfo())
	return listing, ctx.Err()
}

func reasonFor(chosen string, gpus []Info) string {
	switch at := slices.IndexFunc(gpus, func(info Info) bool { return info.ID == chosen }); {
	case at >= 0 && gpus[at].Type == "discrete":
		return "it is the first usable discrete GPU"
	case at >= 0:
		return "it is the first usable GPU, and no discrete one is usable"
	case len(gpus) == 0:
		return "no GPU was found"
	case slices.ContainsFunc(gpus, func(info Info) bool { return info.Type != "software" }):
		return "no hardware GPU is usable"
	}
	return "there is no hardware GPU, and cpu is faster than a software one on the same cores"
}

func cpuInfo() Info {
	name := fmt.Sprintf("%s processor, %d threads", runtime.GOARCH, runtime.GOMAXPROCS(0))
	return Info{ID: cpuID, Name: name, Backend: "go", Type: "cpu", Driver: runtime.Version(), Features: []string{}}
}

func (a adapter) info() Info {
	return Info{ID: a.id, Name: a.Name, Backend: a.Backend, Type: a.kind, Driver: a.Driver, Features: []string{}}
}

var featureNames = map[wgpu.Feature]string{
	wgpu.FeatureSubgroups: "subgroups", wgpu.FeatureFloat64: "f64", wgpu.FeatureInt64: "i64", wgpu.FeatureTimestamps: "timestamps",
}

func (a adapter) openInfo(device *gpu.Device) Info {
	info := a.info()
	for _, feature := range device.Features {
		if name, ok := featureNames[feature]; ok {
			info.Features = append(info.Features, name)
		}
	}
	info.Limits = Limits{
		MemoryBytes:     device.Budget(),
		BindingBytes:    device.Limits.BindingBytes,
		StorageBindings: device.Limits.StorageBindings,
		WorkgroupBytes:  device.Limits.WorkgroupBytes,
	}
	return info
}
