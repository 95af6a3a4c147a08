package engine

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/wgsl"
)

// miscompiling returns a context in which every shader has some text replaced, as by a faulty driver.
func miscompiling(t *testing.T, right, wrong string) context.Context {
	files, found := fstest.MapFS{}, false
	names, _ := fs.Glob(wgsl.Files(), "*/*")
	for _, name := range names {
		text, _ := fs.ReadFile(wgsl.Files(), name)
		found = found || strings.Contains(string(text), right)
		files[name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(string(text), right, wrong))}
	}
	if !found {
		t.Fatalf("no shader holds %q", right)
	}
	t.Cleanup(faulty.Clear)
	return gpu.WithInterceptor(t.Context(), func(kernel gpu.Kernel) (gpu.Kernel, fs.FS) { return kernel, files })
}

func bestGPU(t *testing.T) Info {
	dev, err := Open(t.Context(), Options{Device: "gpu"})
	if err != nil {
		sharedtest.Missing(t, "a WebGPU adapter", err)
	}
	defer func() { _ = dev.Close() }()
	return dev.Info()
}

func TestAFeatureThatComputesWronglyIsDoneWithout(t *testing.T) {
	sound := bestGPU(t)
	for name, fault := range map[string]struct{ right, wrong, lost string }{
		"a sum without its upper lanes":   {"subgroupExclusiveAdd(value)", "subgroupExclusiveAdd(select(0u, value, me.lane < me.width / 2u))", "subgroups"},
		"a total that misses one lane":    {"subgroupAdd(", "subgroupAdd(u32(me.lane != 1u) * ", "subgroups"},
		"an inclusive sum":                {"subgroupExclusiveAdd(", "subgroupInclusiveAdd(", "subgroups"},
		"a minimum for a maximum":         {"subgroupMax(", "subgroupMin(", "subgroups"},
		"a ballot of half the lanes":      {"subgroupBallot(", "vec4(0xffffffffu >> (32u - min(me.width / 2u, 32u)), 0u, 0u, 0u) & subgroupBallot(", "subgroups"},
		"a store that is lost":            {"set_shared(counter, word - word % ONE_KEY);", "", "subgroups"},
		"a barrier that does not compile": {"subgroupBarrier(", "absentBarrier(", "subgroups"},
		"f64 without its last bit":        {"bitcast<f64>(u64(a.x) |", "bitcast<f64>(u64(a.x & ~1u) |", "f64 i64"},
	} {
		t.Run(name, func(t *testing.T) {
			ctx := miscompiling(t, fault.right, fault.wrong)
			dev, err := Open(ctx, Options{Device: sound.ID})
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = dev.Close() }()
			want := slices.DeleteFunc(slices.Clone(sound.Features), func(f string) bool { return strings.Contains(fault.lost, f) })
			if got := dev.Info().Features; !slices.Equal(got, want) {
				t.Errorf("the features are %q, want %q", got, want)
			}
			if strings.Contains(name, "upper lanes") {
				requireSorts(ctx, t, opaque.Unwrap(dev).GPU)
			}
		})
	}
	if now := bestGPU(t); !slices.Equal(now.Features, sound.Features) {
		t.Errorf("a verdict on other shaders was remembered: %q", now.Features)
	}
}

func requireSorts(ctx context.Context, t *testing.T, d *gpu.Device) {
	keys := make([]uint32, 5000)
	for i := range keys {
		keys[i] = uint32(i) * 2654435761 >> 24
	}
	err := d.Run(ctx, func(j *gpu.Job) error {
		sorted, _ := prim.Sort(j, prim.UploadKeys(j, keys, nil, 8), 8)
		return gpu.Download(j, keys, sorted.Low)
	})
	if err != nil || !slices.IsSorted(keys) || keys[len(keys)-1] != 255 {
		t.Errorf("the portable sort failed; %v", err)
	}
}

func TestADeviceThatComputesWronglyIsUnusable(t *testing.T) {
	sound := bestGPU(t)
	for reason, fault := range map[string][2]string{
		"ends long loops early":  {"i < params.iterations;", "i < min(params.iterations, 65535u);"},
		"does not round float32": {"pinned(v.x - v.y) - v.z", "v.x - pinned(v.y + v.z)"},
		"stands in for float64":  {"U64(0x1ffu + odd, 0u)", "U64(odd, 0u)"},
	} {
		t.Run(reason, func(t *testing.T) {
			all, _ := adapters()
			card := *choose(all, sound.ID)[0].Adapter
			card.Type = wgpu.AdapterDiscrete
			ctx := miscompiling(t, fault[0], fault[1])
			dev, err := openOne(ctx, rank([]*wgpu.Adapter{&card}), nil, Options{})
			if err != nil || dev.Info().ID != cpuID || !errors.Is(dev.NoGPU(), gpu.ErrFaultyDriver) || !strings.Contains(dev.NoGPU().Error(), reason) {
				t.Fatalf("auto gave %+v and %v, want cpu and the reason", dev, err)
			}
			listing, err := List(ctx)
			if err != nil || listing.Auto != cpuID || !slices.ContainsFunc(listing.Devices, func(info Info) bool { return strings.Contains(info.Unusable, reason) }) {
				t.Errorf("the listing is %+v; %v", listing, err)
			}
		})
	}
}
