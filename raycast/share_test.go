package raycast_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/diagnose/workload"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/internal/trace/schedule"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// openPair opens cpu and the best GPU in a given order, whatever kind of GPU it is. It also returns that member.
func openPair(t *testing.T, gpuFirst bool) (pair, itsGPU *engine.Device) {
	pair, err := engine.Open(t.Context(), engine.Options{Device: "cpu,gpu"})
	if err != nil {
		sharedtest.Missing(t, "a WebGPU adapter", err)
	}
	t.Cleanup(func() { _ = pair.Close() })
	if inside := opaque.Unwrap(pair); (inside.GPU != nil) != gpuFirst {
		slices.Reverse(inside.Members)
		inside.GPU = inside.Members[0].GPU
	}
	members := pair.Members()
	return pair, members[slices.IndexFunc(members, func(m *engine.Device) bool { return devicetest.GPU(m) != nil })]
}

func openCPU(t *testing.T) *engine.Device {
	return must(engine.Open(t.Context(), engine.Options{Device: "cpu"}))
}

func numbers[E float32 | float64 | int32 | uint32](arrays ...[]E) (all []float64) {
	for _, value := range slices.Concat(arrays...) {
		all = append(all, float64(value))
	}
	return all
}

func flags(values []bool) []float64 {
	all := make([]float64, len(values))
	for i, value := range values {
		if value {
			all[i] = 1
		}
	}
	return all
}

// ask runs a query and returns all that it answered.
type ask func(context.Context, *raycast.Scene) ([]float64, error)

func asking[T any](run func(context.Context, *raycast.Scene) (T, error), flat func(T) []float64) ask {
	return func(ctx context.Context, s *raycast.Scene) ([]float64, error) {
		result, err := run(ctx, s)
		if err != nil {
			return nil, err
		}
		return flat(result), nil
	}
}

// everyQuery asks each kind about the ring of ringAndLid, in more than one tile.
func everyQuery() map[string]ask {
	random := rand.New(rand.NewPCG(7, 7))
	var rayRows, xyz []float64
	for range 20_011 {
		origin := gaussian(random)
		rayRows, xyz = append(rayRows, flatten(origin, gaussian(random))...), append(xyz, origin[:]...)
	}
	rayRows[len(rayRows)-1], xyz[len(xyz)-1] = inf, inf
	var (
		rays, points = fromRows(convert[float32](rayRows)), pointRows(xyz)
		lattice      = raycast.PointLattice(geom.Box{Min: geom.Vec3{-1.51, -1.52, -0.53}, Max: geom.Vec3{1.5, 1.5, 0.5}}, [3]int{31, 29, 23})
		lidar        = geom.Lidar{Pose: geom.Pose{Rotation: geom.Identity(), Position: geom.Vec3{0.11, 0.07, 0.03}}, Columns: 499}
		window       raycast.Window
	)
	for beam := range 41 {
		lidar.Beams = append(lidar.Beams, geom.Beam{Elevation: float64(beam)/2 - 10.1})
	}
	floats := func(values []float32) []float64 { return numbers(values) }
	type scene = *raycast.Scene
	return map[string]ask{
		"cast": asking(func(ctx context.Context, s scene) (*raycast.Hits, error) {
			return s.Cast(ctx, raycast.FromLidar(lidar), raycast.CastOptions{Light: &raycast.Light{Sun: geom.Vec3{1, 2, 3}, Samples: 2}})
		}, func(h *raycast.Hits) []float64 {
			return slices.Concat(numbers(h.T, h.PrimitiveUVs, h.Normals, h.Colors, h.Sun, h.Sky), numbers(h.GeometryIDs, h.PrimitiveIDs), numbers(h.VoxelIndex))
		}),
		"occluded": asking(func(ctx context.Context, s scene) ([]bool, error) { return s.Occluded(ctx, rays, window) }, flags),
		"count": asking(func(ctx context.Context, s scene) ([]int32, error) { return s.Count(ctx, rays, window) },
			func(counts []int32) []float64 { return numbers(counts) }),
		"list": asking(func(ctx context.Context, s scene) (*raycast.Intersections, error) { return s.List(ctx, rays, window) },
			func(l *raycast.Intersections) []float64 {
				return slices.Concat(numbers(l.RaySplits, l.RayIDs, l.GeometryIDs, l.PrimitiveIDs), numbers(l.T, l.PrimitiveUVs))
			}),
		"scan": asking(func(ctx context.Context, s scene) (*geom.Cloud, error) { return s.Scan(ctx, lidar) },
			func(c *geom.Cloud) []float64 { return c.Points.Data.([]float64) }),
		"closest": asking(func(ctx context.Context, s scene) (*raycast.ClosestPoints, error) { return s.Closest(ctx, points) },
			func(c *raycast.ClosestPoints) []float64 {
				return slices.Concat(c.Points, numbers(c.Distance), numbers(c.GeometryIDs))
			}),
		"distance": asking(func(ctx context.Context, s scene) ([]float32, error) { return s.Distance(ctx, points) }, floats),
		"signed": asking(func(ctx context.Context, s scene) ([]float32, error) {
			return s.SignedDistance(ctx, lattice, raycast.SignOptions{})
		}, floats),
		"occupancy": asking(func(ctx context.Context, s scene) ([]bool, error) {
			return s.Occupancy(ctx, points, raycast.SignOptions{})
		}, flags),
	}
}

// ringAndLid is a closed mesh and an open one.
func ringAndLid() []raycast.Geometry {
	return []raycast.Geometry{workload.Torus(24, 12), square(geom.Vec3{-1, -1, 0.9}, geom.Vec3{2, 0, 0}, geom.Vec3{0, 2, 0})}
}

// wantAnswers allows so many values to differ by more than a tolerance.
func wantAnswers(t *testing.T, name string, got, want []float64, tolerance float64, exceptions int) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s: got %d values, want %d", name, len(got), len(want))
	}
	differing, last := 0, 0
	for i := range want {
		if math.IsNaN(got[i]) != math.IsNaN(want[i]) || math.Abs(got[i]-want[i]) > tolerance {
			differing, last = differing+1, i
		}
	}
	if differing > exceptions {
		t.Errorf("%s: %d of %d values differ; value %d is %v, want %v", name, differing, len(want), last, got[last], want[last])
	}
}

// grazing is how many values may differ between devices, where a ray or point is within rounding of an edge.
const grazing = 8

func answeredBy(member *engine.Device) int64 { return opaque.Unwrap(member).Answered.Load() }

func TestTwoDevicesShareEveryQuery(t *testing.T) {
	pair, _ := openPair(t, false)
	alone, shared := newScene(t, openCPU(t), ringAndLid()...), newScene(t, pair, ringAndLid()...)
	for name, query := range everyQuery() {
		before := [2]int64{answeredBy(pair.Members()[0]), answeredBy(pair.Members()[1])}
		wantAnswers(t, name, must(query(schedule.WithEveryone(t.Context()), shared)), must(query(t.Context(), alone)), 1e-3, grazing)
		for i, member := range pair.Members() {
			if answeredBy(member) == before[i] || member.Failure() != nil {
				t.Errorf("%s: %s answered nothing: %v", name, member.Info().ID, member.Failure())
			}
		}
	}
	if shares := opaque.Unwrap(pair).Shares(); math.Abs(shares[0]+shares[1]-1) > 1e-9 {
		t.Errorf("the shares are %v", shares)
	}
}

func TestGridsAreCopiedToTheOtherDevice(t *testing.T) {
	cloud := &workload.Torus(60, 30).Vertices
	cloud.Colors = slices.Clone(cloud.Points.Data.([]float32))
	for i, value := range cloud.Colors {
		cloud.Colors[i] = value/4 + 0.5
	}
	cast := everyQuery()["cast"]
	castOn := func(device *engine.Device) []float64 {
		grid := must(voxel.NewGrid(t.Context(), device, cloud, voxel.GridOptions{Size: 0.11}))
		return must(cast(schedule.WithEveryone(t.Context()), newScene(t, device, cube(), grid)))
	}
	pair, _ := openPair(t, true)
	wantAnswers(t, "cast", castOn(pair), castOn(openCPU(t)), 1e-3, 4*grazing)
	if shares := opaque.Unwrap(pair).Shares(); shares[0] == 0 || shares[1] == 0 {
		t.Errorf("the shares are %v", shares)
	}
}

func TestALostMemberHandsOverItsWork(t *testing.T) {
	queries, alone := everyQuery(), newScene(t, openCPU(t), ringAndLid()...)
	for _, gpuFirst := range []bool{true, false} {
		pair, itsGPU := openPair(t, gpuFirst)
		shared := newScene(t, pair, ringAndLid()...)
		// A count maps one buffer to upload each tile and one to read it, so the fourth is in the midst of the second.
		var mapped atomic.Int32
		ctx := schedule.WithEveryone(t.Context())
		if !gpuFirst {
			must(queries["occluded"](ctx, shared)) // makes the GPU's copy
		}
		ctx = gpu.WithMishaps(ctx, func(_ *gpu.Device, step gpu.Step) gpu.Mishap {
			if step == gpu.Mapping && mapped.Add(1) == 4 {
				return gpu.Loss
			}
			return gpu.NoMishap
		})
		before := answeredBy(itsGPU)
		for _, name := range []string{"count", "list", "signed"} {
			wantAnswers(t, name, must(queries[name](ctx, shared)), must(queries[name](t.Context(), alone)), 1e-3, grazing)
		}
		if !errors.Is(itsGPU.Failure(), engine.ErrDeviceLost) || answeredBy(itsGPU) == before {
			t.Errorf("the GPU (first: %t) answered %d, and failed with %v", gpuFirst, answeredBy(itsGPU)-before, itsGPU.Failure())
		}
		if err := pair.Failure(); !errors.Is(err, engine.ErrDeviceLost) {
			t.Errorf("the pair reports %v", err)
		}
		builtAfter := newScene(t, pair, ringAndLid()...)
		wantAnswers(t, "a new scene", must(queries["count"](t.Context(), builtAfter)), must(queries["count"](t.Context(), alone)), 0, 0)
	}
}
