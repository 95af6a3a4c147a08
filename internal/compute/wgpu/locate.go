package wgpu

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// LibraryName returns the runtime's file name on this system.
func LibraryName() string {
	switch runtime.GOOS {
	case "windows":
		return "wgpu_native.dll"
	case "darwin":
		return "libwgpu_native.dylib"
	}
	return "libwgpu_native.so"
}

// CachedLibrary returns where setup puts the runtime.
func CachedLibrary() (string, error) { return cachePath("wgpu-"+Version, LibraryName()) }

// SoftwarePrefix returns the conda prefix in which setup puts the software Vulkan driver and a loader.
func SoftwarePrefix() (string, error) { return cachePath("software") }

// VerdictFolder returns where the verdicts on adapters are remembered.
func VerdictFolder() (string, error) { return cachePath("verdicts") }

func cachePath(names ...string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(cache, "voxcast", filepath.Join(names...)), nil
}

// findLibrary opens the first usable runtime. One that the user named is never passed over for another.
func findLibrary() (uintptr, error) {
	if named := os.Getenv("VOXCAST_WGPU_LIB"); named != "" {
		path, err := filepath.Abs(named)
		if err != nil {
			return 0, err
		}
		handle, err := openChecked(path)
		if err != nil {
			return 0, WithRemedy(fmt.Errorf("$VOXCAST_WGPU_LIB is unusable (%w)", err), "correct or unset it")
		}
		return handle, nil
	}
	problem := errors.New("the GPU runtime, wgpu-native, is not installed")
	for _, path := range usualPlaces() {
		handle, err := openChecked(path)
		if err == nil {
			return handle, nil
		}
		if _, statErr := os.Stat(path); statErr == nil {
			problem = err
		}
	}
	return 0, WithRemedy(problem, "run `voxcast setup`")
}

// Missing returns why there is no runtime, or nil if there seems to be one. It loads no driver, and no file that is
// in its place; only the system's loader has to be asked.
func Missing() error {
	places := usualPlaces()
	if named := os.Getenv("VOXCAST_WGPU_LIB"); named != "" {
		places = []string{named}
	}
	for _, path := range places {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return nil
		}
	}
	handle, err := findLibrary()
	if err != nil {
		return err
	}
	return closeLibrary(handle)
}

// ownPlaces are beside the program, and in the folder that setup fills.
func ownPlaces(name string) (places []string) {
	if executable, err := os.Executable(); err == nil {
		places = append(places, filepath.Join(filepath.Dir(executable), name))
	}
	if cached, err := CachedLibrary(); err == nil {
		places = append(places, filepath.Join(filepath.Dir(cached), name))
	}
	return places
}

func usualPlaces() []string {
	places := ownPlaces(LibraryName())
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		folder := "lib"
		if runtime.GOOS == "windows" {
			folder = filepath.Join("Library", "bin")
		}
		places = append(places, filepath.Join(prefix, folder, LibraryName()))
	}
	return append(places, LibraryName())
}

// vulkanSettings returns the environment in which to start the runtime: one that quietens Mesa, and offers the Vulkan
// loader the software driver that setup installed.
func vulkanSettings() (map[string]string, error) {
	settings := map[string]string{}
	if runtime.GOOS != "linux" {
		return settings, nil
	}
	if os.Getenv("XDG_RUNTIME_DIR") == "" {
		settings["XDG_RUNTIME_DIR"] = os.TempDir()
	}
	prefix, drivers := softwareDrivers()
	if len(drivers) == 0 {
		return settings, nil
	}
	// The runtime asks for the loader by its bare name, which then finds whichever one is already open.
	const loader = "libvulkan.so.1"
	if _, err := openLibrary(loader); err != nil {
		if _, err := openLibrary(filepath.Join(prefix, "lib", loader)); err != nil {
			return nil, fmt.Errorf("no Vulkan loader (%w); run `voxcast setup --software`", err)
		}
	}
	if others := os.Getenv("VK_ADD_DRIVER_FILES"); others != "" {
		drivers = append(drivers, others)
	}
	settings["VK_ADD_DRIVER_FILES"] = strings.Join(drivers, ":")
	return settings, nil
}

// setFor sets environment variables until restore is called, so that programs we start later do not inherit them.
// Setting a variable fails only for a malformed name.
func setFor(settings map[string]string) (restore func()) {
	former := map[string]string{}
	for name, value := range settings {
		former[name] = os.Getenv(name)
		_ = os.Setenv(name, value)
	}
	return func() {
		for name, value := range former {
			if value == "" {
				_ = os.Unsetenv(name)
			} else {
				_ = os.Setenv(name, value)
			}
		}
	}
}

func softwareDrivers() (prefix string, manifests []string) {
	prefix, err := SoftwarePrefix()
	if err != nil {
		return "", nil
	}
	folder := filepath.Join(prefix, "share", "vulkan", "icd.d")
	entries, _ := os.ReadDir(folder) // no folder, no drivers
	for _, entry := range entries {
		manifests = append(manifests, filepath.Join(folder, entry.Name()))
	}
	return prefix, manifests
}
