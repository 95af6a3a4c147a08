package selftest

import (
	"context"
	"flag"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/fastmath"
	"github.com/voxcast/voxcast/wgsl"
)

// Rules that would undo each other go to different compilers.
const (
	regrouping = fastmath.Factor | fastmath.Regroup | fastmath.Finite
	fusing     = fastmath.Distribute | fastmath.Reorder | fastmath.Fuse | fastmath.Finite
)

var everyCheck = flag.Bool("every-check", false, "run all checks under each compiler with fast math")

// guarded names the checks that a compiler fails if pinning does nothing, and their complaints.
var guarded = []struct {
	rules            fastmath.Rules
	check, complaint string
}{
	{regrouping, "rays on a map", "is 10, not 10.2"},
	{regrouping, "rays at a speck", "its normal"},
	{regrouping, "distances to fine detail", "distances"},
	{regrouping, "marching cubes of extreme values", "vertices"},
	{regrouping, "normals of a tiny cloud", "normals"},
	{regrouping, "exponentials", "the share"},
	{fusing, "points on voxels' faces", "cells"},
	{fusing, "rays at edges", "crossings"},
	{fusing, "neighbours", "the neighbours|the squared distances"},
}

// With the guarded ones, these checks launch all that a rewrite changes. The others would only cost time.
var withFloats = []string{
	"pooling", "heights", "alignment", "fusing depth frames", "fusing scans", "clusters", "normals", "combining grids", "carving", "sensors",
	"rays at voxels", "rays at slivers", "rays at a line", "rays from afar", "distances", "distances to slivers", "shadows", "visibility", "pictures", "slopes",
	"levels of detail", "tensor maths", "grid from points", "voxelize small voxels",
}

var (
	binding    = regexp.MustCompile(`@group\(0\) @binding\(\d+\) `)
	uniform    = regexp.MustCompile(`(?m)^var<uniform>.*\n`)
	hiddenBits = regexp.MustCompile(` \| (\w+\(hidden_zero\(\)\)|hidden_zero\(\))`)
)

// compiler stands for one with fast math.
type compiler struct {
	rules     fastmath.Rules
	unguarded bool // pinning does nothing

	sync.Mutex
	kernels map[gpu.Kernel]rewritten
}

type rewritten struct {
	kernel  gpu.Kernel
	files   fs.FS
	changed []string
}

// rewrite leaves a kernel without float arithmetic as it is, so that a device need not compile it again.
func (c *compiler) rewrite(kernel gpu.Kernel) rewritten {
	source := must(kernel.Assemble(wgsl.Files(), []string{"NATIVE_F64"}))
	text := binding.ReplaceAllString(source.Bind(slices.Repeat([]int{1}, len(source.Arrays))), "")
	if c.unguarded {
		text = hiddenBits.ReplaceAllString(text, "")
	}
	text, changed, err := fastmath.Rewrite(text, c.rules)
	if err != nil {
		failf("%v: %w", kernel, err)
	}
	if len(changed) == 0 {
		return rewritten{kernel, wgsl.Files(), nil}
	}
	plain := *kernel.Declaration
	plain.Always, plain.Choices = nil, nil
	return rewritten{gpu.Kernel{Declaration: &plain}, fstest.MapFS{kernel.File + ".wgsl": {Data: []byte(uniform.ReplaceAllString(text, ""))}}, changed}
}

func (c *compiler) compiling(ctx context.Context) context.Context {
	c.kernels = map[gpu.Kernel]rewritten{}
	return gpu.WithInterceptor(ctx, func(kernel gpu.Kernel) (gpu.Kernel, fs.FS) {
		c.Lock()
		defer c.Unlock()
		if _, ok := c.kernels[kernel]; !ok {
			c.kernels[kernel] = c.rewrite(kernel)
		}
		return c.kernels[kernel].kernel, c.kernels[kernel].files
	})
}

func deviceWithDoubles(t *testing.T) *engine.Device {
	device := devicetest.Best(t)
	if !slices.Contains(devicetest.GPU(device).Features, wgpu.FeatureFloat64) {
		t.Skip("fusing is played in f64, which this GPU lacks")
	}
	return device
}

func TestAnswersHoldUnderFastMath(t *testing.T) {
	device := deviceWithDoubles(t)
	var sensitive []string
	for _, g := range guarded {
		sensitive = append(sensitive, g.check)
	}
	run := func(rules fastmath.Rules, names []string) *compiler {
		c := &compiler{rules: rules}
		ctx := c.compiling(t.Context())
		for _, check := range checks {
			if *everyCheck || slices.Contains(names, check.name) {
				if err := attempt(ctx, device, check.run); err != nil {
					t.Errorf("with rules %06b, %s: %v", rules, check.name, err)
				}
			}
		}
		return c
	}
	run(regrouping, sensitive)
	c, tried := run(fusing, slices.Concat(sensitive, withFloats)), map[string]bool{}
	for kernel, r := range c.kernels {
		for _, part := range append(r.changed, kernel.File) {
			tried[part] = true
		}
	}
	for _, declaration := range gpu.Declared() {
		variants := declaration.Variants()
		for _, kernel := range []gpu.Kernel{variants[0], variants[len(variants)-1]} { // with no flags, and with all
			changed := c.rewrite(kernel).changed
			if len(changed) > 0 && !tried[kernel.File] || slices.ContainsFunc(changed, func(function string) bool { return !tried[function] }) {
				t.Errorf("fast math changes %v of %v, so withFloats needs a check that runs them", changed, kernel)
			}
		}
	}
}

func TestFastMathSpoilsAnswersThatAreNotGuarded(t *testing.T) {
	device, contexts := deviceWithDoubles(t), map[fastmath.Rules]context.Context{}
	for _, rules := range []fastmath.Rules{regrouping, fusing} {
		contexts[rules] = (&compiler{rules: rules, unguarded: true}).compiling(t.Context())
	}
	for _, g := range guarded {
		err := attempt(contexts[g.rules], device, checkNamed(g.check))
		if err == nil || !regexp.MustCompile(g.complaint).MatchString(err.Error()) || strings.Contains(err.Error(), "kernel") {
			t.Errorf("%s gives %v, want a complaint of %q", g.check, err, g.complaint)
		}
	}
}
