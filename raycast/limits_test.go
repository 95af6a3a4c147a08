package raycast_test

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/diagnose/workload"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/tensor"
)

func openCapped(t *testing.T, memory int64) *engine.Device {
	device, err := engine.Open(t.Context(), engine.Options{Device: "gpu", Memory: memory})
	if err != nil {
		sharedtest.Missing(t, "a WebGPU adapter", err)
	}
	t.Cleanup(func() { _ = device.Close() })
	return device
}

func TestQueriesGoInPiecesOnANearlyFullDevice(t *testing.T) {
	const budget = 4 << 20
	device := openCapped(t, budget)
	roomy, tight := newScene(t, openCapped(t, 0), ringAndLid()...), newScene(t, device, ringAndLid()...)

	// The rays and the results do not fit together.
	rays := fromRows(must(raycast.FromPanorama(geom.Panorama{Width: 400, Height: 200, Rotation: geom.Identity()}).
		Array(t.Context(), openCPU(t))).Data.([]float64))
	kept, want := must(tight.CastResident(t.Context(), rays, raycast.CastOptions{})), must(roomy.Cast(t.Context(), rays, raycast.CastOptions{}))
	wantAnswers(t, "resident", numbers(must(kept.T.Read(t.Context())), must(kept.Normals.Read(t.Context())), must(kept.PrimitiveUVs.Read(t.Context()))),
		numbers(want.T, want.Normals, want.PrimitiveUVs), 0, 0)
	_ = kept.Close()

	must(tensor.From(t.Context(), device, make([]float32, budget*3/4/4), budget*3/4/4))
	for name, query := range everyQuery() {
		wantAnswers(t, name, must(query(t.Context(), tight)), must(query(t.Context(), roomy)), 0, 0)
	}
}

func bytesNeeded(refusal error) int64 {
	return int64(must(strconv.Atoi(regexp.MustCompile(`needs (\d+) MiB`).FindStringSubmatch(refusal.Error())[1]))) << 20
}

func TestATreeIsRefusedWithASizeThatWorks(t *testing.T) {
	mesh := workload.Torus(250, 130)
	mesh.Vertices.Colors, mesh.Triangles = make([]float32, 3*mesh.Vertices.Len()), mesh.Triangles[3:]
	launched := false
	watched := gpu.WithMishaps(t.Context(), func(_ *gpu.Device, step gpu.Step) gpu.Mishap {
		launched = launched || step == gpu.Binding
		return gpu.NoMishap
	})
	_, err := raycast.NewScene(watched, openCapped(t, 2<<20), mesh)
	if !errors.Is(err, engine.ErrTooLarge) || launched {
		t.Fatalf("got %v; work had begun: %t", err, launched)
	}
	need := bytesNeeded(err)
	wantError(t, errorOf(raycast.NewScene(t.Context(), openCapped(t, need-1<<20), mesh)), "cannot be split")

	device := openCapped(t, need)
	scene, queries := newScene(t, device, mesh), everyQuery()
	for _, name := range []string{"list", "signed"} {
		if _, err := queries[name](t.Context(), scene); err != nil {
			t.Errorf("%s in the %d MiB asked for: %v", name, need>>20, err)
		}
	}
	if _, kept, _ := devicetest.GPU(device).Room(t.Context()); kept < need/2 {
		t.Errorf("it asked for %d bytes, but keeps only %d", need, kept)
	}
}

func TestASlenderMeshFitsWhereAnOrdinaryOneDoes(t *testing.T) {
	_, err := raycast.NewScene(t.Context(), openCapped(t, 2<<20), workload.Torus(250, 130))
	scene := newScene(t, openCapped(t, bytesNeeded(err)), workload.Torus(10, 3250))
	if counts := must(scene.Count(t.Context(), fromRows([]float32{1, 0.1, 5, 0, 0, -1}), raycast.Window{})); counts[0] != 2 {
		t.Errorf("a ray through the tube crosses %d times", counts[0])
	}
}

// impatient is a context that ends once it has been asked so many times. It counts the questions after that too.
type impatient struct {
	context.Context
	left atomic.Int64
}

func (c *impatient) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationAtAnyMomentIsReported(t *testing.T) {
	cpu, queries := openCPU(t), everyQuery()
	queries["build"] = func(ctx context.Context, _ *raycast.Scene) ([]float64, error) {
		return nil, errorOf(raycast.NewScene(ctx, cpu, workload.Torus(150, 75)))
	}
	for name, query := range queries {
		asked := func(patience int64) (int64, error) {
			ctx := &impatient{Context: t.Context()}
			ctx.left.Store(patience)
			_, err := query(ctx, newScene(t, cpu, ringAndLid()...))
			return patience - ctx.left.Load(), err
		}
		const endless = 1 << 40
		total := must(asked(endless))
		if name != "build" && total < 20_000 {
			t.Errorf("%s asked %d times; one ray or point can be slow, so it must ask for each", name, total)
		}
		for _, patience := range []int64{0, 3, total / 50, total / 2, total - 2, total - 1} {
			if after, err := asked(patience); !errors.Is(err, context.Canceled) || after > patience+1000 {
				t.Errorf("%s, cancelled at %d of %d, went on to %d and gave %v", name, patience, total, after, err)
			}
		}
	}
}
