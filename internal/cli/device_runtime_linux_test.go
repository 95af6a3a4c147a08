package cli

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// stubRuntime compiles a library of the wrong version, which leaves the file "loaded" when it is loaded.
func stubRuntime(t *testing.T) string {
	compile := exec.CommandContext(t.Context(), "cc", "-shared", "-fPIC", "-x", "c", "-o", "stub.so", "-")
	compile.Stdin = strings.NewReader(`#include <fcntl.h>
		__attribute__((constructor)) static void loaded(void) { creat("loaded", 0600); }
		unsigned wgpuGetVersion(void) { return 24u << 24; }`)
	if err := compile.Run(); err != nil {
		sharedtest.Missing(t, "a C compiler", err)
	}
	return "stub.so"
}

func TestWithoutAUsableRuntimeAutoRunsOnTheCPUAndANamedGPUFails(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	stub := stubRuntime(t)
	check(os.WriteFile("cut.so", must(os.ReadFile(stub))[:5000], 0o600))
	check(os.WriteFile("needy.so", bytes.ReplaceAll(must(os.ReadFile(stub)), []byte("libc.so.6"), []byte("libZ.so.9")), 0o600))
	// A box of many cells makes the job a large one, and is still quickly done.
	const job = "grid sliver.obj --size 0.001 --json"
	writeText("sliver.obj", "v 0 0 0\nv 0.001 0 0\nv 0 0.001 0\nv 9 9 9\nv 9.001 9 9\nv 9 9.001 9\nf 1 2 3\nf 4 5 6\n")
	want := voxcast(t, job).succeeded(t)["voxels"]
	none := must(filepath.Abs("none.json"))
	for cause, environment := range map[string][]string{
		"install the package that has libZ.so.9": {"VOXCAST_WGPU_LIB=needy.so"},

		"absent.so":      {"VOXCAST_WGPU_LIB=absent.so"},
		"wgpu-native 24": {"VOXCAST_WGPU_LIB=" + stub},
		"truncated":      {"VOXCAST_WGPU_LIB=cut.so"},
		"no GPU driver":  {"VK_DRIVER_FILES=" + none, "VK_ICD_FILENAMES=" + none},
	} {
		t.Run(cause, func(t *testing.T) {
			environment = append(environment, "VOXCAST_DEVICE=")
			finish(process(t, job, environment...)).printed(t, map[string]any{"device": "cpu", "voxels": want}).noted(t, "running on cpu", cause)
			finish(process(t, job+" --device gpu", environment...)).failed(t, exitFailed, cause)

			viewer := process(t, "view scan.ply --listen 127.0.0.1:0 --no-open", environment...)
			var stderr strings.Builder
			viewer.Stderr = &stderr
			startViewer(t, viewer, 1)
			interrupt(t, viewer)
			outcome{stderr: stderr.String()}.noted(t, "running on cpu", cause)
		})
	}
}

func TestOnlyALargeJobLoadsTheRuntime(t *testing.T) {
	inFolder(t)
	stub := stubRuntime(t)
	writeText("poses.txt", "1 0 0 0 0 1 0 0 0 0 1 0\n")
	writeText("tetrahedron.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
	writeText("large.ply", "not a cloud")
	check(os.Truncate("large.ply", 1<<30))
	for line, large := range map[string]bool{
		"voxelize scan.ply --size 1":                            false,
		"voxelize large.ply --size 1":                           true,
		"downsample scan.ply --size 1":                          false,
		"grid tetrahedron.obj --size 0.1 --solid":               false,
		"grid tetrahedron.obj --size 0.004 --solid":             true,
		"cast mesh.ply --lidar vlp16":                           false,
		"cast mesh.ply --projection panorama --image 4096x2048": true,
		"distance mesh.ply --resolution 16":                     false,
		"distance mesh.ply --resolution 256":                    true,
		"render mesh.ply --image 64x64 -o out.png":              false,
		"render mesh.ply -o out.png":                            true,
		"occupancy scan.ply --poses poses.txt --size 1":         false,
	} {
		command := process(t, line, "VOXCAST_DEVICE=", "VOXCAST_WGPU_LIB="+stub, "GOMAXPROCS=2")
		check(command.Start())
		ended := make(chan error, 1)
		go func() { ended <- command.Wait() }()
		loaded := func() bool { return len(must(filepath.Glob("loaded"))) > 0 }
		for len(ended) == 0 && !loaded() {
			time.Sleep(time.Millisecond)
		}
		_ = command.Process.Kill() // a large job is not sat out, and a small one has ended
		if err := <-ended; loaded() != large || (!large && err != nil) {
			t.Errorf("%s: the runtime was loaded: %t; %v", line, loaded(), err)
		}
		check(os.RemoveAll("loaded"))
	}
}
