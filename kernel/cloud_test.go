package kernel_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/kernel"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

var nan = float32(math.NaN())

func named[T geom.Element](name string, values ...T) geom.NamedArray {
	return geom.NamedArray{Name: name, Array: geom.NewArray(values, len(values))}
}

// line has n points on a map, of which the last is the corner.
func line(n int) *geom.Cloud {
	return geom.NewCloud(tabulate(3*n, func(i int) float64 { return 5e6 + float64((n-1-i/3)*(1+i%3))/1024 }))
}

func valuesOf(ctx context.Context, t *testing.T, dev *engine.Device, points geom.Source, source string) []float32 {
	added := must(compile(t, dev, source).AddColumn(ctx, points, "value", nil))
	attributes := must(closeAtEnd(t, added).Read(ctx)).Attributes
	return attributes[len(attributes)-1].Data.([]float32)
}

func returning(expression string) string {
	return "fn compute(i: u32) -> f32 {\nreturn " + expression + "; }"
}

func TestEveryStoredTypeAndName(t *testing.T) {
	points := geom.NewCloud([]float32{1, 2, 3, nan, 0, 0, 4, -5, 6})
	points.Colors = []float32{0, 0.25, 0, 0, 0.5, 0, 0, 1, 0.75}
	marked := named("depth", int16(-1), -2, 3)
	marked.NoData = new(-1.0)
	points.Attributes = []geom.NamedArray{
		named("b", true, false, true), named("i8", int8(-128), 0, 127), named("u8", uint8(0), 128, 255), named("i16", int16(-300), 1, 2),
		named("u16", uint16(65535), 1, 2), named("i32", int32(math.MinInt32), 1, 2), named("u32", uint32(math.MaxUint32), 1, 2),
		named("i64", int64(-1<<40), 1, 2), named("u64", uint64(math.MaxUint64), 1, 2), named("f32", 0.1, nan, float32(math.Inf(-1))),
		named("f64", 0.1, math.NaN(), 1e300), marked, named("Höhe (m)", 1.0, 2, 3), named("scalar_Intensity", 4.0, 5, 6),
		named("classification_flags", uint8(4), 3, 15), named("a-b", 1.0, 1, 1), named("a.b", 2.0, 2, 2),
		{Name: "normals", Array: geom.NewArray([]float32{1, 0, 0, 0, 1, 0, 0, 0, -1}, 3, 3)}, {Name: "wide", Array: geom.NewArray([]uint8{1, 2, 3, 4, 5, 6}, 3, 2)},
	}
	inf := float32(math.Inf(1))
	want := map[string][]float32{
		"get_b(i)": {1, 0, 1}, "get_i8(i)": {-128, 0, 127}, "get_u8(i)": {0, 128, 255}, "get_i16(i)": {-300, 1, 2}, "get_u16(i)": {65535, 1, 2},
		"get_i32(i)": {math.MinInt32, 1, 2}, "get_u32(i)": {1 << 32, 1, 2}, "get_i64(i)": {-1 << 40, 1, 2}, "get_u64(i)": {1 << 64, 1, 2},
		"get_f32(i)": {0.1, nan, -inf}, "get_f64(i)": {0.1, nan, inf}, "get_depth(i)": {nan, -2, 3}, "get_Höhe__m_(i)": {1, 2, 3}, "get_höhe_m(i)": {1, 2, 3},
		"get_intensity(i)": {4, 5, 6}, "get_withheld(i)": {1, 0, 1}, "get_green(i)": {0.25, 0.5, 1}, "get_color(i).b": {0, 0, 0.75},
		"get_normal(i).y": {0, 1, 0}, "get_nz(i)": {0, 0, -1}, "get_wide_1(i)": {2, 4, 6}, "get_z(i)": {3, 0, 6},
		"sign(get_i8(i) - 1.0) + f32(sign(i32(i) - 1,))": {-2, -1, 2},
		"position(i).x": {1, nan, 4}, "local(i).x": {0, nan, 3}, "local(i).y": {7, 5, 0}, "get_u8(i + 1u)": {128, 255, nan},
	}
	source, all := "var<storage, read_write> out: array<f32>;\nfn compute(i: u32) {\n", []float32{}
	for expression, values := range want {
		source, all = source+fmt.Sprintf("out[%du + i] = %s;\n", len(all), expression), append(all, values...)
	}
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		var out *tensor.Array[float32]
		must(compile(t, dev, source+"}").Run(t.Context(), 3, kernel.Args{kernel.Cloud: points, "out": kernel.Zeros(&out, len(all))}))
		requireEqual(t, download(t, out), all)
		requireEqual(t, valuesOf(t.Context(), t, dev, points, "var<storage> U_32: array<u32>; var<storage> I_8: array<i32>; var<storage> points: array<f32>;"+
			returning("f32(U_32[i] % 7u) + f32(I_8[i]) + points[3u * i + 2u]")), []float32{3 - 128 + 3, 1, 2 + 127 + 6})
	})
	for source, words := range map[string]string{
		returning("get_nothing(i)"): "get_Höhe__m_, get_scalar_Intensity", returning("get_wide(i)"): "get_wide_0 to get_wide_1", returning("get_wide_2(i)"): "no such",
		returning("get_a_b(i)"): `"a-b" "a.b"`, "\nvar<storage> depth: array<f32>;" + returning("1.0"): "array<i32>", "\nvar<storage> red: array<f32>;" + returning("1.0"): "get_red",
	} {
		_, err := compile(t, devicetest.Segmented(t), source).AddColumn(t.Context(), points, "value", nil)
		requireError(t, err, 2, words)
	}
}

func TestBlocksDoNotShow(t *testing.T) {
	const n = 9000
	run := func(t *testing.T, dev *engine.Device) {
		for _, ctx := range []context.Context{t.Context(), outofcore.WithMostRows(t.Context(), 2000)} {
			requireEqual(t, valuesOf(ctx, t, dev, line(n), "fn y(k: u32) -> f32 { return local(k).y; }"+returning("1024.0 * y(i) + 3.0 * f32(i)")),
				tabulate(n, func(i int) float32 { return float32(2*(n-1) + i) }))
			requireEqual(t, valuesOf(ctx, t, dev, line(n), returning("local((i + 4000u) % 9000u).x")),
				tabulate(n, func(i int) float32 { return float32(n-1-(i+4000)%n) / 1024 }))
		}
		requireEqual(t, valuesOf(t.Context(), t, dev, line(0), returning("local(i).x")), nil)
		requireEqual(t, valuesOf(t.Context(), t, dev, line(0), returning("local(0u).x")), nil)
	}
	devicetest.EachGPU(t, run)
	run(t, devicetest.Segmented(t))
}

func TestACloudLargerThanTheDevice(t *testing.T) {
	const n = 200_000
	devicetest.Segmented(t)
	dev := closeAtEnd(t, must(engine.Open(t.Context(), engine.Options{Device: "gpu", Memory: 4 << 20})))
	if got := valuesOf(t.Context(), t, dev, line(n), returning("local(i).x")); got[0] != (n-1)/1024.0 || got[n-2] != 1/1024.0 {
		t.Errorf("got %v and %v", got[0], got[n-2])
	}
	_, err := compile(t, dev, returning("local(0u).x")).AddColumn(t.Context(), line(n), "value", nil)
	if !errors.Is(err, engine.ErrTooLarge) || !strings.Contains(err.Error(), "other points") {
		t.Errorf("got %v", err)
	}
}

// The steps are those of examples/kernel. Only counts and bounds may come back.
func TestNoPointGoesToTheHostBetweenOperations(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		ctx, profile := gpu.WithProfile(t.Context())
		points := closeAtEnd(t, must(cloud.Load(ctx, dev, line(30_000))))
		thinned, _, err := cloud.Downsample(ctx, points, voxel.PoolOptions{Size: 0.004})
		scored := closeAtEnd(t, must(compile(t, dev, returning("local(i).x")).AddColumn(ctx, closeAtEnd(t, must(thinned, err)), "score", nil)))
		kept := closeAtEnd(t, must(cloud.Filter(ctx, scored, cloud.FilterOptions{Where: "score > 10"})))
		held := closeAtEnd(t, must(cloud.Load(ctx, dev, kept)))
		before := profile.ReadBack.Load()
		count := must(held.Read(ctx)).Len()
		if read := profile.ReadBack.Load() - before; before > 1024 || count < 10_000 || read != int64(28*count) {
			t.Errorf("the steps read back %d bytes, and then Read %d for %d points", before, read, count)
		}
	})
}

func TestTheExampleModuleRuns(t *testing.T) {
	name := devicetest.Segmented(t).Info().Name
	command := exec.CommandContext(t.Context(), "go", "run", ".", "-points", "20000")
	command.Dir = "../examples/kernel"
	if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), name) || !strings.Contains(string(out), "agree") {
		t.Errorf("%v: %s", err, out)
	}
}
