package cli

import (
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func TestDevicesListsWhatResultsName(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	summary := voxcast(t, "devices").stdout
	listed := voxcast(t, "devices --json").succeeded(t)["devices"].([]any)
	if len(listed) < 2 || strings.Count(summary, "\n* ")+strings.Count(summary[:2], "* ") != 2 {
		t.Fatalf("want cpu and an adapter, one of them marked, and the mark's legend:\n%s", summary)
	}
	for _, entry := range listed {
		device := entry.(map[string]any)
		if device["backend"] == nil || device["type"] == nil || !strings.Contains(summary, device["name"].(string)) {
			t.Errorf("%v is incomplete or not in the summary", device)
		}
		if unusable, _ := device["unusable"].(string); unusable == "" {
			voxcast(t, "grid scan.ply --size 1 --json --device", device["id"].(string)).printed(t, map[string]any{"device": device["id"]})
		}
	}
}

func TestTheFlagBeatsTheEnvironmentWhichBeatsTheSavedDevice(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	deviceOf := func(flags string) any {
		return voxcast(t, "grid scan.ply --size 1 --json"+flags).succeeded(t)["device"]
	}
	gpu := deviceOf(" --device gpu")
	if gpu == "cpu" {
		t.Error("$VOXCAST_DEVICE beat the flag")
	}
	voxcast(t, "devices --json --use gpu").succeeded(t)
	if got := deviceOf(""); got != "cpu" {
		t.Errorf("%v ran, not $VOXCAST_DEVICE's cpu", got)
	}
	t.Setenv("VOXCAST_DEVICE", "")
	voxcast(t, "devices --use abacus").failed(t, exitFailed, "--use", "abacus")
	if got := deviceOf(""); got != gpu {
		t.Errorf("%v ran, not the saved %v", got, gpu)
	}
	listing := voxcast(t, "devices --json --use auto").printed(t, map[string]any{"default": "auto"}).succeeded(t)
	if got := deviceOf(""); got != listing["auto"] {
		t.Errorf("%v ran, not auto's %v", got, listing["auto"])
	}
}

func TestWithoutTheRuntimeAutoRunsOnTheCPUAndSaysWhy(t *testing.T) {
	inFolder(t)
	without := func(line string) outcome {
		return finish(process(t, line, "VOXCAST_DEVICE=", "VOXCAST_WGPU_LIB=absent.so"))
	}
	check(format.Write(t.Context(), "flat.npy", geom.NewArray([]float32{1, 2}, 1, 2)))
	without("cast flat.npy --size 1 --rays rays.npy").failed(t, exitFailed, "flat.npy")
	without("voxelize flat.npy --size 1 --json").printed(t, map[string]any{"device": "cpu"}).noted(t, "running on cpu", "absent.so")
	without("voxelize flat.npy --size 1 --device gpu").failed(t, exitFailed, "absent.so")
	without("devices --json").printed(t, map[string]any{"auto": "cpu"}).noted(t, "absent.so")
}

func TestDevicesSavesSeveralAndSaysWhatIsInTheWay(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	voxcast(t, "devices --json --use all").noted(t, "$VOXCAST_DEVICE comes first")
	t.Setenv("VOXCAST_DEVICE", "")
	voxcast(t, "devices --use cpu,abacus").failed(t, exitFailed, "--use", "abacus")
	voxcast(t, "devices --json").printed(t, map[string]any{"default": "all"})
	reason := voxcast(t, "devices --json --use cpu,gpu").printed(t, map[string]any{"default": "cpu,gpu"}).succeeded(t)["auto_reason"].(string)
	t.Setenv("VOXCAST_DEVICE", "abacus")
	got := voxcast(t, "devices")
	if got.noted(t, "$VOXCAST_DEVICE", "abacus"); reason == "" || !strings.Contains(got.stdout, reason) {
		t.Errorf("the summary lacks auto's reason, %q:\n%s", reason, got.stdout)
	}
}
