package wgpu

import (
	"bytes"
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
)

// WebGPU reports no memory size, and the runtime hides its Vulkan handles. So we ask through an instance of our own.

const (
	vkTypeApplicationInfo    = 0
	vkTypeInstanceCreateInfo = 1
	vkTypeMemoryProperties2  = 1000059006
	vkTypeMemoryBudget       = 1000237000
	vkVersion11              = 1<<22 | 1<<12
	vkHeapDeviceLocal        = 1
)

type vkApplicationInfo struct {
	sType      uint32
	_          [4]uintptr
	_          uint32
	apiVersion uint32
}

type vkInstanceCreateInfo struct {
	sType            uint32
	_                [2]uintptr
	pApplicationInfo *vkApplicationInfo
	_                [4]uintptr
}

type vkPhysicalDeviceProperties struct {
	_                  [2]uint32
	vendorID, deviceID uint32
	_                  uint32
	deviceName         [256]byte
	_                  [68]uint64
}

type vkMemoryHeap struct {
	size  uint64
	flags uint32
}

type vkPhysicalDeviceMemoryProperties struct {
	_               [65]uint32
	memoryHeapCount uint32
	memoryHeaps     [16]vkMemoryHeap
}

type vkPhysicalDeviceMemoryProperties2 struct {
	sType            uint32
	pNext            *vkPhysicalDeviceMemoryBudgetPropertiesEXT
	memoryProperties vkPhysicalDeviceMemoryProperties
}

type vkPhysicalDeviceMemoryBudgetPropertiesEXT struct {
	sType                 uint32
	_                     uintptr
	heapBudget, heapUsage [16]uint64
}

// identity is what both the runtime and Vulkan say of an adapter. Cards of one model share it.
type identity struct {
	name               string
	vendorID, deviceID uint32
}

func (a *Adapter) identity() identity { return identity{a.Name, a.VendorID, a.DeviceID} }

// vulkanInstance is never destroyed, since that takes time and may unload drivers.
type vulkanInstance struct {
	devices          map[identity][]uintptr // in the loader's order, as the runtime lists them too
	memoryProperties func(uintptr, *vkPhysicalDeviceMemoryProperties2)
}

// ownInstance has no devices if Vulkan 1.1 cannot be had.
var ownInstance = sync.OnceValue(func() (own vulkanInstance) {
	name := "libvulkan.so.1"
	if runtime.GOOS == "windows" {
		name = "vulkan-1.dll"
	}
	loader, err := openLibrary(name)
	if err != nil {
		return own
	}
	var (
		create     func(*vkInstanceCreateInfo, uintptr, *uintptr) int32
		enumerate  func(uintptr, *uint32, *uintptr) int32
		properties func(uintptr, *vkPhysicalDeviceProperties)
	)
	for name, function := range map[string]any{
		"vkCreateInstance": &create, "vkEnumeratePhysicalDevices": &enumerate,
		"vkGetPhysicalDeviceProperties": &properties, "vkGetPhysicalDeviceMemoryProperties2": &own.memoryProperties,
	} {
		address, err := findSymbol(loader, name)
		if err != nil {
			return own
		}
		purego.RegisterFunc(function, address)
	}
	settings, _ := vulkanSettings() // Adapters has had them
	defer setFor(settings)()
	application := vkApplicationInfo{sType: vkTypeApplicationInfo, apiVersion: vkVersion11}
	var instance uintptr
	count, handles := uint32(mostAdapters), make([]uintptr, mostAdapters)
	if create(&vkInstanceCreateInfo{sType: vkTypeInstanceCreateInfo, pApplicationInfo: &application}, 0, &instance) < 0 ||
		enumerate(instance, &count, &handles[0]) < 0 {
		return own
	}
	own.devices = map[identity][]uintptr{}
	for _, handle := range handles[:count] {
		var p vkPhysicalDeviceProperties
		properties(handle, &p)
		name, _, _ := bytes.Cut(p.deviceName[:], []byte{0})
		id := identity{string(name), p.vendorID, p.deviceID}
		own.devices[id] = append(own.devices[id], handle)
	}
	return own
})

// FreeMemory returns how many more bytes the driver expects this process can have of the adapter's largest own heap.
// Only Vulkan drivers with VK_EXT_memory_budget say. The first call waits for any device that is being opened.
func (a *Adapter) FreeMemory() (free int64, known bool) {
	if a.Backend != "vulkan" {
		return 0, false
	}
	own := ownInstance()
	alike := own.devices[a.identity()]
	if a.ordinal >= len(alike) {
		return 0, false
	}
	// A driver without the extension leaves the budgets at 0, which one with it may not.
	budgets := vkPhysicalDeviceMemoryBudgetPropertiesEXT{sType: vkTypeMemoryBudget}
	answer := vkPhysicalDeviceMemoryProperties2{sType: vkTypeMemoryProperties2, pNext: &budgets}
	own.memoryProperties(alike[a.ordinal], &answer)
	var largest uint64
	for i, heap := range answer.memoryProperties.memoryHeaps[:answer.memoryProperties.memoryHeapCount] {
		if heap.flags&vkHeapDeviceLocal != 0 && heap.size > largest {
			budget := min(budgets.heapBudget[i], heap.size)
			largest, free, known = heap.size, int64(budget-min(budget, budgets.heapUsage[i])), budget > 0
		}
	}
	return free, known
}
