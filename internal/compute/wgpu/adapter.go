package wgpu

import (
	"errors"
	"strings"
	"sync"

	"github.com/voxcast/voxcast/internal/host/memory"
)

// Adapter is one driver's view of one GPU. Adapters live as long as the process.
type Adapter struct {
	Name, Driver, Backend string
	VendorID, DeviceID    uint32
	Type                  AdapterType
	Limits                Limits
	handle                uintptr
	ordinal               int // among those of its back end and identity
}

// Limits are the limits of an adapter or device that matter to compute work.
type Limits struct {
	BindingBytes     int64 // the largest buffer that can be bound whole
	StorageBindings  int
	UniformAlignment int
	WorkgroupBytes   int
	WorkgroupThreads int
	DispatchGroups   int
}

func (l *limits) forCompute() Limits {
	return Limits{
		BindingBytes:     int64(min(l.maxStorageBufferBindingSize, l.maxBufferSize)),
		StorageBindings:  int(l.maxStorageBuffersPerShaderStage),
		UniformAlignment: int(l.minUniformBufferOffsetAlignment),
		WorkgroupBytes:   int(l.maxComputeWorkgroupStorageSize),
		WorkgroupThreads: int(min(l.maxComputeInvocationsPerWorkgroup, l.maxComputeWorkgroupSizeX)),
		DispatchGroups:   int(l.maxComputeWorkgroupsPerDimension),
	}
}

// mostAdapters is far more than a machine can have. To ask for their number first would examine each GPU twice.
const mostAdapters = 4096

// loaded is the process's one instance of the runtime.
var loaded struct {
	sync.Mutex
	instance uintptr
	adapters []*Adapter
}

// Adapters loads the runtime if need be and returns its adapters, of which there may be none.
// A failure to load is not remembered, so that a runtime installed meanwhile is found.
func Adapters() ([]*Adapter, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.instance != 0 {
		return loaded.adapters, nil
	}
	if err := memory.MakeRoomForDriver(); err != nil {
		return nil, err
	}
	library, err := findLibrary()
	if err != nil {
		return nil, err
	}
	settings, err := vulkanSettings()
	if err != nil {
		return nil, err
	}
	defer setFor(settings)()
	bind(library)
	// Secondary back ends would list each GPU a second time, through OpenGL.
	extras := instanceExtras{chain: chainedStruct{sType: typeInstanceExtras}, backends: backendsPrimary, flags: flagDiscardLabels}
	extras.chooseCompiler()
	if loaded.instance = c.createInstance(&instanceDescriptor{nextInChain: &extras}); loaded.instance == 0 {
		return nil, errors.New("the GPU runtime did not start")
	}
	makeCallbacks()
	options := instanceEnumerateAdapterOptions{backends: backendsPrimary}
	handles := make([]uintptr, mostAdapters)
	for _, handle := range handles[:c.enumerateAdapters(loaded.instance, &options, &handles[0])] {
		adapter := describe(handle)
		for _, earlier := range loaded.adapters {
			if earlier.Backend == adapter.Backend && earlier.identity() == adapter.identity() {
				adapter.ordinal++
			}
		}
		loaded.adapters = append(loaded.adapters, adapter)
	}
	return loaded.adapters, nil
}

func describe(handle uintptr) *Adapter {
	var info adapterInfo
	c.adapterGetInfo(handle, &info)
	defer c.adapterInfoFree(info)
	var all limits
	c.adapterGetLimits(handle, &all)
	return &Adapter{
		Name:     info.device.String(),
		Driver:   strings.TrimSpace(info.vendor.String() + " " + info.description.String()),
		Backend:  map[uint32]string{backendVulkan: "vulkan", backendMetal: "metal", backendD3D12: "dx12"}[info.backendType],
		VendorID: info.vendorID,
		DeviceID: info.deviceID,
		Type:     info.adapterType,
		Limits:   all.forCompute(),
		handle:   handle,
	}
}

// Has reports whether the adapter offers a feature.
func (a *Adapter) Has(feature Feature) bool { return c.adapterHasFeature(a.handle, feature) }

// LiveHandles counts the native objects that have been created and not released. The runtime must be loaded.
func LiveHandles() int {
	var report globalReport
	c.generateReport(loaded.instance, &report)
	total := 0
	for _, registry := range report.hub {
		total += int(registry.numKeptFromUser)
	}
	return total
}
