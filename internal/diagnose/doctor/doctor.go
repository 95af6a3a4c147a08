// Package doctor reports what stands between Voxcast and a machine's GPUs, and what to do about it.
// People attach its report to bug reports, so it holds nothing that names them or their machine.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/host/settings"
)

// Report is the result of an examination. Its words are for people, and may change.
type Report struct {
	Version  int       `json:"doctor_version"`
	Sections []Section `json:"sections"`
	Problems []Problem `json:"problems"`
}

// Section is the facts on one subject.
type Section struct {
	Title string `json:"title"`
	Facts []Fact `json:"facts"`
}

// Fact is one line of a section.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Problem is something that is wrong, and its remedy.
type Problem struct {
	What   string `json:"what"`
	Remedy string `json:"remedy"`
}

// examination gathers a report. Every value passes through hide on its way in.
type examination struct {
	Report
	hide func(string) string
}

func (e *examination) section(title string) { e.Sections = append(e.Sections, Section{Title: title}) }

func (e *examination) factf(name, format string, args ...any) {
	section := &e.Sections[len(e.Sections)-1]
	section.Facts = append(section.Facts, Fact{name, e.sprintf(format, args)})
}

func (e *examination) problemf(remedy, format string, args ...any) {
	e.Problems = append(e.Problems, Problem{e.sprintf(format, args), remedy})
}

// sprintf leaves our own words alone, which a machine called "gpu" would otherwise garble.
func (e *examination) sprintf(format string, args []any) string {
	return fmt.Sprintf(format, mapped(args, func(arg any) any { return e.hide(fmt.Sprint(arg)) })...)
}

func mapped[From, To any](values []From, convert func(From) To) (converted []To) {
	for _, value := range values {
		converted = append(converted, convert(value))
	}
	return converted
}

// Examine looks at this machine. Flag is the value of --device, or empty. Its only error is that of ctx.
func Examine(ctx context.Context, flag string) (Report, error) {
	e := &examination{Report: Report{Version: 1, Problems: []Problem{}}, hide: thisIdentity().hider()}
	cards := graphicsCards(os.DirFS("/"))
	e.system(cards)
	hasRuntime := e.runtime()
	var stack vulkanStack
	if runtime.GOOS == "linux" {
		stack = e.vulkan()
	}
	listing, err := engine.List(ctx)
	if err != nil {
		return Report{}, err
	}
	if runtime.GOOS == "windows" {
		e.direct3D(wgpu.InspectDXC(), listing)
	}
	e.devices(listing)
	if hasRuntime {
		e.missingGPUs(listing.Devices, cards, stack)
	}
	e.settings(ctx, flag)
	return e.Report, ctx.Err()
}

// runtime reports whether commands will find a usable one.
func (e *examination) runtime() bool {
	e.section("Runtime (wgpu-native " + wgpu.Version + ")")
	places := wgpu.InspectRuntime()
	used := slices.IndexFunc(places, func(p wgpu.Place) bool { return p.Err == nil })
	isNamed := os.Getenv("VOXCAST_WGPU_LIB") != ""
	if isNamed && used != 0 {
		used = -1
	}
	if need := firstNeed(places, isNamed); used < 0 && need != nil {
		e.problemf("To use it, "+e.hide(need.Remedy())+".", "The runtime does not load, so commands run on cpu: %s.", need)
	} else if isNamed && used < 0 {
		e.problemf("Correct or unset it: while it is set, no other library is tried. `voxcast setup` installs the right one.",
			"$VOXCAST_WGPU_LIB names %s, which is unusable: %s.", places[0].Path, places[0].Err)
	} else if used < 0 {
		e.problemf("Run `voxcast setup`, or without a network `voxcast setup --from PATH`.",
			"No usable wgpu-native %s is installed, so commands run on cpu.", wgpu.Version)
	}
	for i, place := range places {
		switch {
		case i == used:
			e.factf("in use", "%s, version %s", placeWords(place), place.Version)
		case place.Err == nil:
			e.factf("not in use", "%s, version %s", placeWords(place), place.Version)
		case errors.Is(place.Err, fs.ErrNotExist):
			e.factf("not found", "%s", placeWords(place))
		default:
			e.factf("unusable", "%s", place.Err)
		}
	}
	return used >= 0
}

// firstNeed returns what a runtime that commands would try is short of.
func firstNeed(places []wgpu.Place, isNamed bool) *wgpu.NeedError {
	if isNamed {
		places = places[:1]
	}
	for _, place := range places {
		if need, ok := errors.AsType[*wgpu.NeedError](place.Err); ok {
			return need
		}
	}
	return nil
}

func placeWords(place wgpu.Place) string {
	if strings.ContainsRune(place.Path, os.PathSeparator) {
		return place.Path
	}
	return place.Path + " in the system's folders"
}

func (e *examination) devices(listing engine.Listing) {
	e.section("Devices")
	for _, info := range listing.Devices {
		e.factf(info.ID, "%s; %s", info.Name, strings.Join(append([]string{info.Type, info.Backend, info.Driver}, info.Features...), ", "))
		if info.Unusable != "" {
			e.problemf("Commands pass over it unless it is named. To use it, update its driver (see docs/reference/install.md).",
				"%s (%s) is unusable: %s.", info.ID, info.Name, info.Unusable)
		}
	}
	e.factf("auto picks", "%s, because %s", listing.Auto, listing.Reason)
}

// shownVariables is all of the environment that a report may hold.
var shownVariables = []string{
	"VOXCAST_DEVICE", "VOXCAST_WGPU_LIB", "CONDA_PREFIX", "LD_LIBRARY_PATH", "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
	"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE", "VK_INSTANCE_LAYERS",
	"NVIDIA_DRIVER_CAPABILITIES", "__GL_SHADER_DISK_CACHE", "__GL_SHADER_DISK_CACHE_PATH",
	"MESA_VK_DEVICE_SELECT", "DRI_PRIME", "MESA_SHADER_CACHE_DISABLE", "MESA_SHADER_CACHE_DIR",
}

func (e *examination) settings(ctx context.Context, flag string) {
	e.section("Settings")
	saved, err := settings.Load()
	switch {
	case err != nil:
		e.factf("saved device", "unreadable")
		e.problemf("Until that file is repaired or deleted, commands need --device or $VOXCAST_DEVICE.", "The saved settings cannot be read: %s.", err)
	case saved.Device == "":
		e.factf("saved device", "none")
	default:
		e.factf("saved device", "%s", saved.Device)
	}
	for _, name := range shownVariables {
		if value := os.Getenv(name); value != "" {
			e.factf("$"+name, "%s", value)
		}
	}
	for _, choice := range []struct{ spec, source, remedy string }{
		{flag, "--device", "Give an id that `voxcast devices` lists."},
		{os.Getenv("VOXCAST_DEVICE"), "$VOXCAST_DEVICE", "Unset it, or set it to an id that `voxcast devices` lists."},
		{saved.Device, "The saved device", "Run `voxcast devices --use auto`."},
	} {
		if choice.spec == "" {
			continue
		}
		if err := engine.Available(ctx, choice.spec); err != nil {
			e.problemf(choice.remedy, "%s cannot be opened: %s.", choice.source, err)
		}
	}
}
