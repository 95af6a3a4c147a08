package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

func TestNamesAreHiddenWhereverTheyStandAlone(t *testing.T) {
	hide := identity{homes: []string{"/home/ann/", "/"}, users: []string{"ann", "", "root"}, hosts: []string{"lab7", "lab7.example.org"}}.hider()
	for text, want := range map[string]string{
		"open /home/ann/lib.so:/home/ann": "open ~/lib.so:~",
		"/scratch/ann/ann/Ann_env":        "/scratch/<user>/<user>/<user>_env",
		"/net/lab7.example.org/lab7-gpu":  "/net/<host>/<host>-gpu",
		"/home/anna cannot /opt/root":     "/home/anna cannot /opt/root",
	} {
		if got := hide(text); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}

func TestCardsAreTheDisplayDevicesOfGPUVendors(t *testing.T) {
	root := fstest.MapFS{"sys/bus/pci/devices/0/driver": {Data: []byte("../../drivers/nvidia"), Mode: fs.ModeSymlink}}
	for slot, values := range [][2]string{{"0x10de", "0x030200"}, {"0x10de", "0x040300"}, {"0x1a03", "0x030000"}, {"0x1002", "0x038000"}} {
		for name, value := range map[string]string{"vendor": values[0], "class": values[1], "device": "0x2330"} {
			root[fmt.Sprintf("sys/bus/pci/devices/%d/%s", slot, name)] = &fstest.MapFile{Data: []byte(value + "\n")}
		}
	}
	want := []card{{"NVIDIA", "0x2330", "nvidia"}, {"AMD", "0x2330", "none"}}
	if diff := cmp.Diff(want, graphicsCards(root), cmp.AllowUnexported(card{})); diff != "" {
		t.Error(diff)
	}
}

func TestDX12sCompilerIsNamedAndFXCIsAProblemOnlyInUse(t *testing.T) {
	absent, present := wgpu.Place{Path: "a", Err: fs.ErrNotExist}, wgpu.Place{Path: "b"}
	devices := []engine.Info{{ID: "gpu:0", Backend: "vulkan"}, {ID: "gpu:1", Backend: "dx12"}}
	for _, c := range []struct {
		places         []wgpu.Place
		auto, compiler string
		problems       int
	}{
		{[]wgpu.Place{absent}, "gpu:0", "FXC", 0},
		{[]wgpu.Place{absent}, "gpu:1", "FXC", 1},
		{[]wgpu.Place{absent, present}, "gpu:1", "DXC, from b", 0},
		{[]wgpu.Place{{Path: "c", Err: errors.New("c is damaged")}}, "gpu:0", "c is damaged", 0},
	} {
		e := examination{hide: identity{}.hider()}
		e.direct3D(c.places, engine.Listing{Devices: devices, Auto: c.auto})
		if !strings.Contains(fmt.Sprint(e.Sections), c.compiler) || len(e.Problems) != c.problems {
			t.Errorf("with %v on %s, the report is %v", c.places, c.auto, e.Report)
		}
	}
}

func TestAMissingGPUIsExplainedAndAWorkingOneIsNot(t *testing.T) {
	cpu, software := engine.Info{Type: "cpu"}, engine.Info{Type: "software"}
	intel, nvidia := engine.Info{Name: "Intel(R) Graphics", Type: "integrated"}, engine.Info{Name: "Tesla T4", Driver: "NVIDIA 580", Type: "discrete"}
	laptop := []card{{vendor: "Intel"}, {vendor: "NVIDIA"}, {vendor: "NVIDIA"}}
	troubled := vulkanStack{failures: []error{errors.New("libXext.so.6 is missing")}, filters: []string{"$VK_DRIVER_FILES"}, denied: "/dev/dri/renderD128"}
	for name, c := range map[string]struct {
		devices []engine.Info
		cards   []card
		stack   vulkanStack
		want    []string
	}{
		"all is well":   {[]engine.Info{nvidia, intel, cpu}, laptop, troubled, nil},
		"one is unseen": {[]engine.Info{intel, cpu}, laptop, troubled, []string{"$VK_DRIVER_FILES", "libXext", "renderD128", "NVIDIA_DRIVER_CAPABILITIES"}},
		"no loader":     {[]engine.Info{cpu}, []card{{vendor: "AMD"}}, vulkanStack{lacksLoader: true}, []string{"libvulkan1", "mesa-vulkan-drivers"}},
		"no card":       {[]engine.Info{software, cpu}, nil, vulkanStack{}, []string{"nothing needs doing"}},
	} {
		e := examination{hide: identity{}.hider()}
		if e.missingGPUs(c.devices, c.cards, c.stack); len(e.Problems) != len(c.want) {
			t.Fatalf("%s: got %q, want %q", name, e.Problems, c.want)
		}
		for i, problem := range e.Problems {
			if !strings.Contains(problem.What+problem.Remedy, c.want[i]) {
				t.Errorf("%s: %q lacks %q", name, problem, c.want[i])
			}
		}
	}
}
