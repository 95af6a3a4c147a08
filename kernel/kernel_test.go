package kernel_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/kernel"
	"github.com/voxcast/voxcast/tensor"
)

func closeAtEnd[T io.Closer](t *testing.T, value T) T {
	t.Cleanup(func() { _ = value.Close() })
	return value
}

func tabulate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func compile(t *testing.T, dev *engine.Device, source string) *kernel.Kernel {
	return must(kernel.Compile(t.Context(), dev, "user.wgsl", source))
}

func upload[T tensor.Element](t *testing.T, dev *engine.Device, values []T) *tensor.Array[T] {
	return closeAtEnd(t, must(tensor.From(t.Context(), dev, values)))
}

func download[T tensor.Element](t *testing.T, array *tensor.Array[T]) []T {
	return must(closeAtEnd(t, array).Read(t.Context()))
}

func requireEqual[T any](t *testing.T, got, want []T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%.2000s", diff)
	}
}

const scaling = `
var<storage> a: array<f32>;
var<storage, read_write> b: array<f32>;
var<uniform> scale: f32;
fn compute(i: u32) { b[i] += scale * a[i] + f32(arrayLength(&a)); }`

func requireScaling(t *testing.T, dev *engine.Device, n int) {
	t.Helper()
	a := upload(t, dev, tabulate(n, func(i int) float32 { return float32(i) }))
	var b, c *tensor.Array[float32]
	k := compile(t, dev, scaling)
	must(k.Run(t.Context(), n, kernel.Args{"a": a, "b": kernel.Zeros(&b, n), "scale": 2}))
	must(k.Run(t.Context(), n/2, kernel.Args{"a": a, "b": kernel.Copy(&c, a), "scale": -1.0}))
	requireEqual(t, download(t, b), tabulate(n, func(i int) float32 { return float32(2*i + n) }))
	requireEqual(t, download(t, c), slices.Concat(slices.Repeat([]float32{float32(n)}, n/2), download(t, a)[n/2:]))
}

func TestRunOverAnyNumberOfItems(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		for _, n := range []int{0, 1, 257, 20_001} {
			requireScaling(t, dev, n)
		}
	})
}

func TestArraysLargerThanABinding(t *testing.T) {
	const n = devicetest.SegmentBytes/2 + 3
	dev := devicetest.Segmented(t)
	requireScaling(t, dev, n)
	k := compile(t, dev, "var<storage, read_write> a: array<atomic<u32>>;\nfn compute(i: u32) {\n  let p = &a[i];\n  atomicAdd(p, 1u);\n}")
	var a *tensor.Array[uint32]
	must(k.Run(t.Context(), 3, kernel.Args{"a": kernel.Zeros(&a, 3)}))
	requireEqual(t, download(t, a), []uint32{1, 1, 1})
	_, err := k.Run(t.Context(), n, kernel.Args{"a": kernel.Zeros(&a, n)})
	if requireError(t, err, 3, "address"); !errors.Is(err, engine.ErrTooLarge) {
		t.Errorf("%v is not ErrTooLarge", err)
	}
}

// More workgroups than one dispatch holds, with memory that an earlier workgroup has left dirty.
func TestAnEntryPointSeesOneDispatchAndZeroedMemory(t *testing.T) {
	const groups, threads = 66_000, 4
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		k := compile(t, dev, `const N = 2 * 2;
struct Tally { sum: atomic<u32>, seen: array<array<vec2u, 2>, N + 1> }
var<workgroup> tally: Tally;
@group(1) @binding(7) var<storage, read_write> sums: array<vec2<u32>>;
@compute @workgroup_size(N, 1, 1)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32,
        @builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3u) {
  tally.seen[lane + 1u][1].y += id.x;
  atomicAdd(&tally.sum, tally.seen[lane + 1u][1].y);
  workgroupBarrier();
  if lane == 0u { sums[group.x] = vec2(atomicLoad(&tally.sum), groups.x + arrayLength(&sums)); }
}`)
		var sums *tensor.Array[uint32]
		must(k.Run(t.Context(), groups*threads-1, kernel.Args{"sums": kernel.Zeros(&sums, groups, 2)}))
		want := tabulate(2*groups, func(i int) uint32 { return []uint32{uint32(8*i + 6), 2 * groups}[i%2] })
		if !slices.Equal(download(t, sums), want) || !slices.Equal(sums.Shape(), []int{groups, 2}) {
			t.Errorf("the sums of shape %v are wrong", sums.Shape())
		}
	})
}

func TestParametersNeedNoPadding(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		k := compile(t, dev, `struct Params { n: i32, at: vec3f, turn: mat2x2<f32>, big: u32 }
@group(0) @binding(0) var<uniform> params: Params;
var<storage> keep: array<u32>;
var<storage, read_write> out: array<f32>;
fn compute(i: u32) { out[i] = array(f32(params.n), params.at.z, params.turn[1][0], f32(params.big - 4000000000u))[i] * f32(keep[i]); }`)
		var out *tensor.Array[float32]
		must(k.Run(t.Context(), 4, kernel.Args{
			"params.n": -3, "params.at": [3]float64{1, 2, 0.5}, "params.turn": [][]int{{1, 2}, {7, 4}}, "params.big": uint32(4_000_000_001),
			"keep": upload(t, dev, []bool{true, true, true, true}), "out": kernel.Zeros(&out, 4),
		}))
		requireEqual(t, download(t, out), []float32{-3, 0.5, 7, 1})
	})
}

func TestWideTypesWorkWhereTheDeviceHasThem(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		k, err := kernel.Compile(t.Context(), dev, "user.wgsl", `var<storage> a: array<f64>;
var<storage, read_write> b: array<i64>;
fn compute(i: u32) { b[i] = i64(a[i]) + i64(countOneBits(u32(i + 3u))); }`)
		if !slices.Contains(devicetest.GPU(dev).Features, wgpu.FeatureFloat64) {
			if fault, _ := errors.AsType[*kernel.Error](err); fault == nil {
				t.Errorf("got %v", err)
			}
			return
		}
		var b *tensor.Array[int64]
		must(must(k, err).Run(t.Context(), 1, kernel.Args{"a": upload(t, dev, []float64{1<<40 + 1}), "b": kernel.Zeros(&b)}))
		requireEqual(t, download(t, b), []int64{1<<40 + 3})
	})
}

func TestEditorsEncodingsWork(t *testing.T) {
	const text = "// größe \u2028\n/* a /* nested */ one */ var<storage, read_write> é: array<u32>;\nfn compute(i: u32) { é[i] = 7u + arrayLength(&é); }\n"
	utf16 := "\xff\xfe"
	for _, r := range text {
		utf16 += string([]byte{byte(r), byte(r >> 8)})
	}
	dev := devicetest.Segmented(t)
	for _, source := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), utf16, "// \xf6\n" + text} {
		var out *tensor.Array[uint32]
		must(compile(t, dev, source).Run(t.Context(), 1, kernel.Args{"é": kernel.Zeros(&out)}))
		requireEqual(t, download(t, out), []uint32{8})
	}
}

func TestCancellingStopsBetweenSubmissions(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		k := compile(t, dev, "fn compute(i: u32) {}")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		submissions := 0
		ctx = gpu.WithMishaps(ctx, func(_ *gpu.Device, step gpu.Step) gpu.Mishap {
			if step == gpu.Submitting {
				submissions++
				cancel()
			}
			return gpu.NoMishap
		})
		if _, err := k.Run(ctx, 1<<31, nil); !errors.Is(err, context.Canceled) || submissions != 1 {
			t.Errorf("got %v after %d submissions", err, submissions)
		}
		requireScaling(t, dev, 10)
	})
}

func TestManyKernelsLeakNothing(t *testing.T) {
	dev := devicetest.Fresh(t)
	run := func(k *kernel.Kernel, want int) {
		var out *tensor.Array[int32]
		must(k.Run(t.Context(), 1, kernel.Args{"out": kernel.Zeros(&out)}))
		requireEqual(t, download(t, out), []int32{int32(want)})
		_ = out.Close()
	}
	const source = "var<storage, read_write> out: array<i32>; fn compute(i: u32) { out[i] = %d%s; }"
	first, handles := compile(t, dev, fmt.Sprintf(source, -1, "")), []int{}
	for round := range 2 {
		for i := 20 * round; i < 20*round+20; i++ {
			run(compile(t, dev, fmt.Sprintf(source, i, "")), i)
			_, err := kernel.Compile(t.Context(), dev, "user.wgsl", fmt.Sprintf(source, i, "; if 1.0 {}"))
			requireError(t, err, 1, "condition")
		}
		handles = append(handles, wgpu.LiveHandles())
	}
	if run(first, -1); handles[1] > handles[0] {
		t.Errorf("the runtime's handles went from %d to %d", handles[0], handles[1])
	}
}

func TestConcurrentRuns(t *testing.T) {
	dev := devicetest.Segmented(t)
	var group sync.WaitGroup
	for n := range 4 {
		group.Go(func() { requireScaling(t, dev, 100+n) })
	}
	group.Wait()
}
