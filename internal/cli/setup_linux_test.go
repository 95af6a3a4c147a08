package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/sharedtest"
	"github.com/voxcast/voxcast/internal/wgpu"
)

func TestSetupFromAPathThenAgainThenOnTheGPU(t *testing.T) {
	inFolder(t)
	library, software := must(wgpu.CachedLibrary()), must(wgpu.SoftwarePrefix())
	if _, err := os.Stat(library); err != nil {
		sharedtest.Missing(t, "an installed wgpu-native (run `voxcast setup`)", err)
	}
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
