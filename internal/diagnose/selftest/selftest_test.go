package selftest

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/wgsl"
)

func quietly(_, _ int64) {}

func TestEveryKernelRunsAndEveryCheckPasses(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		launched := map[string]bool{}
		ctx := gpu.WithInterceptor(t.Context(), func(kernel gpu.Kernel) (gpu.Kernel, fs.FS) {
			launched[kernel.File+".wgsl"] = true
			return kernel, wgsl.Files()
		})
		for _, outcome := range must(Check(ctx, device, quietly)) {
			if outcome.Err != nil {
				t.Errorf("%s: %v", outcome.Name, outcome.Err)
			}
		}
		if devicetest.GPU(device) == nil {
			return
		}
		// Opening a device runs its trials, and judges them.
		ctx = gpu.WithTraits(ctx, func(traits *gpu.Traits) { traits.Numbered = true })
		succeed(must(engine.Open(ctx, engine.Options{Device: device.Info().ID})).Close())
		for _, file := range must(fs.Glob(wgsl.Files(), "*/*.wgsl")) {
			if !launched[file] && !strings.HasPrefix(file, "lib/") {
				t.Errorf("no check launches %s", file)
			}
		}
	})
}

func checkNamed(name string) func(*trial) {
	return checks[slices.IndexFunc(checks, func(s step) bool { return s.name == name })].run
}

// breaking returns a context in which a kernel has one piece of its source replaced.
func breaking(t *testing.T, file, right, wrong string) context.Context {
	return devicetest.Rewriting(t, file, func(name, text string) string {
		if name != file+".wgsl" {
			return text
		}
		if !strings.Contains(text, right) {
			t.Fatalf("%s no longer holds %q", file, right)
		}
		return strings.Replace(text, right, wrong, 1)
	})
}

func TestABrokenKernelFailsItsCheck(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, device *engine.Device) {
		for _, fault := range []struct{ check, file, right, wrong, complaint string }{
			{"tensor indexing", "ndarray/claim", "&winners[row], i)", "&winners[row], min(i, 256u))", "scattered values"},
			{"rays at triangles", "trace/mesh_colors", "uv.y * (c - a)", "uv.x * (c - a)", "the colour of ray"},
			{"distances", "trace/inside_winding", "thread_index(id)", "id.x % THREADS", "signed by winding"},
			{"clusters", "neighbors/join", "join_sets(own.x, label);", "", "cluster ids"},
			{"pictures", "trace/smooth_normals", "!= FLAT", "== FLAT", "draft picture"},
			{"levels of detail", "grid/pyramid_merge", "params.merge == BLEND", "params.merge != BLEND", "the colour of cell"},
		} {
			err := attempt(breaking(t, fault.file, fault.right, fault.wrong), device, checkNamed(fault.check))
			if err == nil || !strings.Contains(err.Error(), fault.complaint) {
				t.Errorf("with %q in %s, %s gives %v, want a complaint of %s", fault.wrong, fault.file, fault.check, err, fault.complaint)
			}
		}
	})
}

func TestAnInterruptionIsNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	device := must(engine.Open(ctx, engine.Options{Device: "cpu"}))
	if outcomes, err := Check(ctx, device, func(_, _ int64) { cancel() }); outcomes != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v; want only the context's error", outcomes, err)
	}
}
