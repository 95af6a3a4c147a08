package kernel_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/kernel"
)

var mutations = flag.Int("mutations", 1000, "how many mistyped kernels to compile")

var wellTyped = []string{scaling, `const N = 2u << 1u; alias V = vec2<f32>; struct S { @size(16) a: array<V, 2>, m: mat2x2f }
var<uniform> u: S; var<private> p: i32 = -1; override K: i32 = 3;
fn half(q: ptr<function, f32>) { *q /= 2.0; }
fn compute(i: u32) -> f32 {
  var a = array<f32, N>(1.0, 2.0, 3.0, get_a(i));
  for (var k = 0; k < min(p, K); k++) { var b = a[k]; half(&b); a[0] += b; }
  switch i % 3u { case 0u, 1u: { return u.m[0].x; } default: { loop { continuing { break if true; } } } }
  if i > 2u { return length(local(i).xy * u.a[1]); } else { return select(a[3], bitcast<f32>(i), false); }
}`, `var<workgroup> w: array<atomic<u32>, 4>; @group(0) @binding(0) var<storage, read_write> a: array<vec2u>;
@compute @workgroup_size(4, 1) fn main(@builtin(global_invocation_id) id: vec3u) {
  atomicAdd(&w[id.x % 4u], 1u); workgroupBarrier(); a[id.x].x += arrayLength(&a) + atomicLoad(&w[0]);
}`}

// Changing whole tokens reaches further into the compiler than a fuzzer's bytes do.
func TestMistypedKernelsNeverEndTheProcess(t *testing.T) {
	dev, random := devicetest.Segmented(t), rand.New(rand.NewPCG(1, 2))
	token := regexp.MustCompile(`[\w.]+|->|[-+<>/=]+|\S|\n`)
	all := token.FindAllString(strings.Join(wellTyped, " ")+" 0 -1 4294967295u 2147483647 1e39 f16 bool é", -1)
	for _, source := range wellTyped {
		compile(t, dev, source)
	}
	for range *mutations {
		words := token.FindAllString(wellTyped[random.IntN(len(wellTyped))], -1)
		for range 1 + random.IntN(2) {
			at, other := random.IntN(len(words)), random.IntN(len(all))
			words = slices.Replace(words, at, at+random.IntN(2), all[other:other+random.IntN(2)]...)
		}
		source := strings.Join(words, " ")
		_, err := kernel.Compile(t.Context(), dev, "user.wgsl", source)
		if fault, ok := errors.AsType[*kernel.Error](err); err != nil && (!ok || fault.Line < 1 || fault.Line > 1+strings.Count(source, "\n")) {
			t.Fatalf("%v has no place in\n%s", err, source)
		}
	}
	requireScaling(t, dev, 10)
}
