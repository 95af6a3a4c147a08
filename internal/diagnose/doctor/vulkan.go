package doctor

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// vulkanStack is what may explain why a GPU is missing on Linux.
type vulkanStack struct {
	lacksLoader bool
	// failures holds why each driver that does not load does not.
	failures []error
	// filters names the variables that are set and can hide a driver.
	filters []string
	// denied is a device file that this user may not open.
	denied string
}

func (e *examination) vulkan() (stack vulkanStack) {
	e.section("Vulkan")
	loader, software := wgpu.InspectVulkan()
	switch stack.lacksLoader = loader.Err != nil; {
	case errors.Is(loader.Err, fs.ErrNotExist):
		e.factf("loader", "none")
	case stack.lacksLoader:
		e.factf("loader", "%s", loader.Err)
	default:
		e.factf("loader", "%s, version %s", placeWords(loader), loader.Version)
	}
	manifests := driverManifests(software)
	for _, manifest := range manifests {
		if description, err := inspectDriver(manifest); err != nil {
			e.factf("driver", "%s does not load: %s", manifest, err)
			stack.failures = append(stack.failures, err)
		} else {
			e.factf("driver", "%s: %s", manifest, description)
		}
	}
	if len(manifests) == 0 {
		e.factf("driver", "none")
	}
	for _, name := range []string{"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE"} {
		if os.Getenv(name) != "" {
			stack.filters = append(stack.filters, "$"+name)
		}
	}
	nodes, _ := filepath.Glob("/dev/dri/renderD*") // the pattern is valid
	for _, node := range nodes {
		if file, err := os.OpenFile(node, os.O_RDWR, 0); err == nil {
			_ = file.Close() // nothing was written
		} else if errors.Is(err, fs.ErrPermission) {
			stack.denied = node
		}
	}
	return stack
}

// driverManifests looks where the Vulkan loader does.
func driverManifests(software []string) (manifests []string) {
	list := func(name, otherwise string) []string { return filepath.SplitList(cmp.Or(os.Getenv(name), otherwise)) }
	places := list("VK_DRIVER_FILES", os.Getenv("VK_ICD_FILENAMES"))
	if len(places) == 0 {
		places = append(software, list("VK_ADD_DRIVER_FILES", "")...)
		home := os.Getenv("HOME")
		for _, base := range slices.Concat(list("XDG_CONFIG_HOME", home+"/.config"), list("XDG_CONFIG_DIRS", "/etc/xdg"), []string{"/etc"},
			list("XDG_DATA_HOME", home+"/.local/share"), list("XDG_DATA_DIRS", "/usr/local/share:/usr/share")) {
			places = append(places, filepath.Join(base, "vulkan", "icd.d"))
		}
	}
	for _, place := range places {
		if strings.HasSuffix(place, ".json") {
			manifests = append(manifests, place)
		}
		names, _ := fs.Glob(os.DirFS(place), "*.json") // the pattern is valid
		manifests = append(manifests, mapped(names, func(name string) string { return filepath.Join(place, name) })...)
	}
	return manifests
}

func inspectDriver(manifest string) (description string, err error) {
	content, err := os.ReadFile(manifest)
	if err != nil {
		return "", err
	}
	var file struct {
		ICD struct {
			Library string `json:"library_path"`
			API     string `json:"api_version"`
		}
	}
	if json.Unmarshal(content, &file) != nil || file.ICD.Library == "" {
		return "", errors.New(manifest + " is not a driver's manifest")
	}
	library := file.ICD.Library
	if strings.Contains(library, "/") && !filepath.IsAbs(library) {
		library = filepath.Join(filepath.Dir(manifest), library)
	}
	description = filepath.Base(library) + ", Vulkan " + file.ICD.API
	// Distributions install drivers for 32-bit programs beside ours.
	if err = wgpu.CheckDriver(library); err != nil && strings.Contains(err.Error(), "wrong ELF class") {
		return description + ", for another architecture", nil
	}
	return description, err
}

const mesaRemedy = "Install Mesa's Vulkan drivers: mesa-vulkan-drivers on Debian, Ubuntu and Fedora. In a container, also pass in /dev/dri."

var driverRemedies = map[string]string{
	"NVIDIA": "Install NVIDIA's driver with its graphics libraries; a compute-only one has no Vulkan. " +
		"A container needs NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics, and the packages libegl1 and libxext6.",
	"AMD":   mesaRemedy,
	"Intel": mesaRemedy,
}

// missingGPUs explains why no hardware GPU is listed, or none of a card's vendor.
func (e *examination) missingGPUs(devices []engine.Info, cards []card, stack vulkanStack) {
	hardware := slices.DeleteFunc(slices.Clone(devices), func(info engine.Info) bool { return info.Type == "cpu" || info.Type == "software" })
	var unseen []string
	for _, card := range cards {
		if !slices.Contains(unseen, card.vendor) && !slices.ContainsFunc(hardware, func(info engine.Info) bool { return strings.Contains(info.Name+info.Driver, card.vendor) }) {
			unseen = append(unseen, card.vendor)
		}
	}
	if len(hardware) > 0 && len(unseen) == 0 {
		return
	}
	if stack.lacksLoader {
		e.problemf("Install it: libvulkan1 on Debian and Ubuntu, vulkan-loader on Fedora, vulkan-icd-loader on Arch.", "There is no Vulkan loader.")
	}
	if len(stack.filters) > 0 {
		e.problemf("Unset it, unless that is what you want.", "Vulkan drivers may be hidden by %s.", strings.Join(stack.filters, " and "))
	}
	for _, failure := range stack.failures {
		e.problemf("Install what is missing, or install that driver again.", "A Vulkan driver does not load: %s.", failure)
	}
	if stack.denied != "" {
		e.problemf("Join the group that owns it, usually render, and log in again.", "This user may not open %s.", stack.denied)
	}
	for _, vendor := range unseen {
		e.problemf(driverRemedies[vendor], "This machine has an %s GPU, but no Vulkan driver offers it.", vendor)
	}
	if len(unseen) == 0 {
		remedy := "If this machine has a GPU, install its driver (see docs/reference/install.md). If not, nothing needs doing"
		if runtime.GOOS == "linux" && len(devices) == 1 {
			remedy += "; `voxcast setup --software` would run the shaders all the same"
		}
		e.problemf(remedy+".", "No driver offers a hardware GPU, so auto picks cpu.")
	}
}
