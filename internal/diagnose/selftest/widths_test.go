package selftest

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/wgsl"
)

var checksAll = flag.Bool("all-at-each-width", false, "run all checks at each subgroup width")

// Lavapipe's subgroups have a lane for each 32 of these bits. It reads the variable once, so each width needs a process.
const vectorBits = "LP_NATIVE_VECTOR_WIDTH"

// Between them, these launch every kernel that uses subgroups.
var subgroupChecks = []string{"voxelize float32", "voxelize float64", "marching cubes", "grid from points", "rays at triangles"}

func TestOtherSubgroupWidths(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the software driver is for Linux only")
	}
	if bits := os.Getenv(vectorBits); bits != "" {
		checkOnLavapipe(t, bits)
		return
	}
	openLavapipe(t)
	for _, width := range []int{4, 16} {
		t.Run(strconv.Itoa(width), func(t *testing.T) {
			t.Parallel()
			child := exec.CommandContext(t.Context(), must(os.Executable()), "-test.v", "-test.run=^TestOtherSubgroupWidths$", fmt.Sprint("-all-at-each-width=", *checksAll))
			child.Env = append(os.Environ(), fmt.Sprint(vectorBits, "=", 32*width))
			if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

func openLavapipe(t *testing.T) *engine.Device {
	device, err := engine.Open(t.Context(), engine.Options{Device: "llvmpipe"})
	if err != nil {
		sharedtest.Missing(t, "the software driver", err)
	}
	t.Cleanup(func() { succeed(device.Close()) })
	return device
}

func checkOnLavapipe(t *testing.T, bits string) {
	device := openLavapipe(t)
	if info := device.Info(); !strings.Contains(info.Name, bits+" bits") || !slices.Contains(info.Features, "subgroups") {
		t.Fatalf("the device lacks subgroups of %s bits: %+v", bits, info)
	}
	launched := map[string]bool{}
	ctx := gpu.WithInterceptor(t.Context(), func(kernel gpu.Kernel) (gpu.Kernel, fs.FS) {
		launched[kernel.File] = true
		return kernel, wgsl.Files()
	})
	for _, check := range checks {
		if *checksAll || slices.Contains(subgroupChecks, check.name) {
			if err := attempt(ctx, device, check.run); err != nil {
				t.Errorf("%s: %v", check.name, err)
			}
		}
	}
	for _, declaration := range gpu.Declared() {
		// Those of package gpu are launched, and judged, when a device opens.
		if !launched[declaration.File] && !strings.HasPrefix(declaration.File, "gpu/") && usesSubgroups(declaration.Variants()[0]) {
			t.Errorf("%s uses subgroups, so add a check that launches it to subgroupChecks", declaration.File)
		}
	}
}

func usesSubgroups(kernel gpu.Kernel) bool {
	text := func(flags ...string) string {
		source := must(kernel.Assemble(wgsl.Files(), flags))
		return source.Bind(slices.Repeat([]int{1}, len(source.Arrays)))
	}
	return text() != text("SUBGROUPS")
}
