package cli

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestCompute(t *testing.T) {
	requireGPU(t)
	inFolder(t)
	t.Setenv("VOXCAST_DEVICE", "auto")
	writeText("f.wgsl", "fn compute(i: u32) -> f32 { return position(i).x - 0.5 * get_intensity(i) + get_red(i); }\n")
	require := func(path, name string, want ...float32) {
		t.Helper()
		if diff := cmp.Diff(want, readArchive(t, path)[name].Data, cmpopts.EquateNaNs()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
	result := voxcast(t, "compute scan.ply --shader f.wgsl --json -o out.npz").printed(t, map[string]any{"points": 4, "attribute": "value"}).succeeded(t)
	if device := result["device"].(string); !strings.HasPrefix(device, "gpu") {
		t.Errorf("auto took %s", device)
	}
	require("out.npz", "value", 2, 0.5, float32(math.NaN()), -1.25)
	voxcast(t, "filter scan.ply --where x>0.6 then compute --shader f.wgsl --name intensity then compute --shader f.wgsl --json -o chain.npz").succeeded(t)
	require("chain.npz", "intensity", 2, -1.25)
	require("chain.npz", "value", 1.5, 1.375)
	voxcast(t, "batch scan.ply --out out --ext npz --json -- compute --shader f.wgsl --name score").printed(t, map[string]any{"ok": 1})
	require("out/scan.npz", "score", 2, 0.5, float32(math.NaN()), -1.25)
}

func TestComputeRefuses(t *testing.T) {
	requireGPU(t)
	inFolder(t)
	t.Setenv("VOXCAST_DEVICE", "auto")
	writeText("f.wgsl", "fn compute(i: u32) -> f32 { return local(i).x; }")
	writeText("typo.wgsl", "fn compute(i: u32) -> f32 {\r\n  return 1.0 * i;\r\n}")
	writeText("absent.wgsl", "fn compute(i: u32) -> f32 {\n\n  return get_range(i);\n}")
	voxcast(t, "compute scan.ply --shader typo.wgsl -o out.ply").failed(t, exitFailed, "typo.wgsl:2:")
	voxcast(t, "compute scan.ply --shader nowhere.wgsl -o out.ply").failed(t, exitFailed, "nowhere.wgsl", "check the path")
	voxcast(t, "compute scan.ply --shader absent.wgsl -o out.ply").failed(t, exitFailed, "absent.wgsl:3:10", "get_intensity")
	voxcast(t, "compute scan.ply --shader none.wgsl").failed(t, exitFailed, "none.wgsl")
	voxcast(t, "compute scan.ply --shader f.wgsl --device cpu").failed(t, exitFailed, "WebGPU")
	voxcast(t, "compute scan.ply --shader f.wgsl --name Z").failed(t, exitUsage, "--name")
	voxcast(t, "compute scan.ply").failed(t, exitUsage, "--shader")
	voxcast(t, "batch scan.ply --out out --ext ply --buffer 1 -- compute --shader f.wgsl").failed(t, exitUsage, "seams", "local(i)")
}
