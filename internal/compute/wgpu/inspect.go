package wgpu

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ebitengine/purego"
)

// Place is one where a library is looked for.
type Place struct {
	// Path is a bare name where the system's loader does the search.
	Path string
	// Version is that of a usable library. Otherwise Err says what is wrong, and is fs.ErrNotExist if none is there.
	Version string
	Err     error
}

// InspectRuntime tries every place of the runtime, in the order of the search. If $VOXCAST_WGPU_LIB is set, it is the first.
func InspectRuntime() (places []Place) {
	if named := os.Getenv("VOXCAST_WGPU_LIB"); named != "" {
		path, err := filepath.Abs(named)
		if places = append(places, Place{Path: named, Err: err}); err == nil {
			places[0] = inspectRuntime(path)
		}
	}
	for _, path := range usualPlaces() {
		places = append(places, inspectRuntime(path))
	}
	return places
}

func inspectRuntime(path string) Place {
	handle, err := openChecked(path)
	if err != nil {
		return unusable(path, err)
	}
	var getVersion func() uint32
	purego.RegisterLibFunc(&getVersion, handle, "wgpuGetVersion")
	v := getVersion()
	return Place{path, fmt.Sprintf("%d.%d.%d.%d", v>>24, v>>16&0xff, v>>8&0xff, v&0xff), closeLibrary(handle)}
}

func unusable(path string, err error) Place {
	if _, statErr := os.Stat(path); errors.Is(statErr, fs.ErrNotExist) {
		err = fs.ErrNotExist
	}
	return Place{Path: path, Err: err}
}

// InspectVulkan finds the Vulkan loader of a Linux system, and the manifests of the driver that setup installed.
// Once Adapters has opened setup's own loader, that passes for the system's.
func InspectVulkan() (loader Place, softwareManifests []string) {
	const name = "libvulkan.so.1"
	prefix, manifests := softwareDrivers()
	if loader = inspectLoader(name); loader.Err != nil && len(manifests) > 0 {
		loader = inspectLoader(filepath.Join(prefix, "lib", name))
	}
	return loader, manifests
}

func inspectLoader(path string) Place {
	handle, err := openLibrary(path)
	if err != nil {
		return unusable(path, err)
	}
	version := uint32(1 << 22) // a loader of Vulkan 1.0 cannot be asked
	if address, err := findSymbol(handle, "vkEnumerateInstanceVersion"); err == nil {
		var enumerateVersion func(*uint32) int32
		purego.RegisterFunc(&enumerateVersion, address)
		enumerateVersion(&version)
	}
	return Place{Path: path, Version: fmt.Sprintf("%d.%d.%d", version>>22&0x7f, version>>12&0x3ff, version&0xfff)}
}

// CheckDriver reports why a driver's library does not load. One that does stays loaded, since not all survive unloading.
func CheckDriver(path string) error {
	_, err := openLibrary(path)
	return err
}
