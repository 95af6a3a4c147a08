package cli

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/wgsl"
)

func installedLibrary(t *testing.T) string {
	library := must(wgpu.CachedLibrary())
	if _, err := os.Stat(library); err != nil {
		sharedtest.Missing(t, "an installed wgpu-native (run `voxcast setup`)", err)
	}
	return library
}

func TestSetupFromAPathThenAgainThenOnTheGPU(t *testing.T) {
	inFolder(t)
	library, software := installedLibrary(t), must(wgpu.SoftwarePrefix())
	requireGPU(t)
	check(os.Symlink(library, "library.so"))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("PATH", "")

	for _, from := range []string{"absent.so", "scan.ply"} {
		finish(process(t, "setup --from "+from)).failed(t, exitFailed, from)
	}
	finish(process(t, "setup --json --device cpu --from library.so")).printed(t, map[string]any{"library": must(wgpu.CachedLibrary())})
	finish(process(t, "setup --software")).failed(t, exitFailed, "micromamba")
	finish(process(t, "setup --device abacus")).failed(t, exitFailed, "abacus")

	check(os.Symlink(software, must(wgpu.SoftwarePrefix())))
	again := finish(process(t, "setup --json"))
	if device := again.succeeded(t)["device"].(string); !strings.HasPrefix(device, "gpu:") || again.stderr != "" {
		t.Errorf("got %+v, want shaders warmed on a GPU and nothing fetched", again)
	}
}

func TestSetupCompilesWhatCommonCommandsLaunch(t *testing.T) {
	installedLibrary(t)
	inFolder(t)
	requireGPU(t)
	writeTile(t, "tile.las", 0, 0, 8, 1)
	warmed := map[gpu.Kernel]bool{}
	intercepted(t, "setup --json --device gpu", func(kernel gpu.Kernel) (gpu.Kernel, fs.FS) {
		warmed[kernel] = true
		return kernel, wgsl.Files()
	}).succeeded(t)
	for _, line := range []string{
		"voxelize scan.ply --size 1", "downsample scan.ply --size 1 -o thin.ply", "downsample tile.las --size 1 -o thin.las", "grid scan.ply --size 1",
		"render scan.ply mesh.ply --size 1 --image 8x8 -o picture.png", "cast scan.ply mesh.ply --size 1 --rays rays.npy",
		"distance mesh.ply --resolution 2 --query signed",
	} {
		intercepted(t, line+" --json --device gpu", func(kernel gpu.Kernel) (gpu.Kernel, fs.FS) {
			if !warmed[kernel] {
				warmed[kernel] = true
				t.Errorf("%s launches %v, which setup does not", line, kernel)
			}
			return kernel, wgsl.Files()
		}).succeeded(t)
	}
}
