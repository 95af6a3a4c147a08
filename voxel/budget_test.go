package voxel_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

func minimalGPU(t *testing.T, mebibytes int64) *engine.Device {
	devicetest.Segmented(t) // skips without a GPU
	return closeAtEnd(t, must(engine.Open(t.Context(), engine.Options{Device: "gpu", Minimal: true, Memory: mebibytes << 20})))
}

func scattered(n int, side float32) *geom.Cloud {
	random := rand.New(rand.NewPCG(7, 1))
	cloud := geom.NewCloud(drawn(3*n, func() float32 { return side * random.Float32() }))
	cloud.Colors = drawn(3*n, random.Float32)
	return cloud
}

func TestWorkPastTheBudgetRunsInPieces(t *testing.T) {
	ctx, cramped, cpu := t.Context(), minimalGPU(t, 1), closeAtEnd(t, must(engine.Open(t.Context(), engine.Options{Device: "cpu"})))
	t.Run("a result past the budget", func(t *testing.T) {
		checkThinning(ctx, t, cramped, scattered(60_000, 100), voxel.PoolOptions{Size: 1})
	})
	t.Run("one voxel", func(t *testing.T) {
		checkThinning(ctx, t, cramped, scattered(60_000, 1), voxel.PoolOptions{Size: 100, Position: voxel.PoolNearest})
	})
	t.Run("beside other data", func(t *testing.T) {
		closeAtEnd(t, must(tensor.From(ctx, cramped, make([]float32, 120_000), 120_000)))
		checkGrid(ctx, t, cramped, minimalGPU(t, 64), scattered(40_000, 9), voxel.GridOptions{Size: 1})
		checkThinning(ctx, t, cramped, scattered(10_000, 100), voxel.PoolOptions{Size: 1})
	})
	t.Run("surface", func(t *testing.T) {
		random := rand.New(rand.NewPCG(7, 2))
		corners := []float64{0, 0, 0, 150, 3, 9, 5, 150, 20} // this triangle alone is too much
		for range 4000 {
			corners = append(corners, slices.Repeat(drawn(3, func() float64 { return 9 * random.Float64() }), 3)...)
			corners[len(corners)-1] += 2
		}
		sameVoxels(t, surfaceOf(t, cramped, soupOf(corners...), 1, nil), surfaceOf(t, cpu, soupOf(corners...), 1, nil))
	})
	t.Run("occupancy's labels", func(t *testing.T) {
		const n = 100_000
		random, cloud := rand.New(rand.NewPCG(7, 3)), scattered(n, 9)
		copy(cloud.Points.Data.([]float32), slices.Repeat([]float32{3.5}, 3*n/2))
		cloud.Attributes = []geom.NamedArray{attributeOf("labels", n, drawn(n, func() int32 { return random.Int32N(9) })...)}
		scans, options := []voxel.Scan{{Points: cloud, Pose: poseAt(geom.Vec3{}, 0)}}, voxel.OccupancyOptions{Size: 1, Labels: true}
		same(t, "labels", occupancyOf(t, cramped, scans, options).Labels, occupancyOf(t, cpu, scans, options).Labels)
	})
}

func TestCloudsPastAllBindingsRunInPieces(t *testing.T) {
	device := minimalGPU(t, 64)
	devicetest.GPU(device).Limits.BindingBytes = devicetest.SegmentBytes
	cloud := scattered(9*devicetest.SegmentBytes/12, 9)
	checkThinning(t.Context(), t, device, cloud, voxel.PoolOptions{Size: 1})
	checkGrid(t.Context(), t, device, minimalGPU(t, 64), cloud, voxel.GridOptions{Size: 1})
}

func TestWhatCannotBeSplitIsRefusedWithABudgetThatWorks(t *testing.T) {
	ctx, cloud, random := t.Context(), scattered(60_000, 100), rand.New(rand.NewPCG(7, 4))
	voxels := &geom.Voxels{Size: 1, Index: drawn(90_000, func() int32 { return random.Int32N(100) })}
	cube := func(device *engine.Device) *voxel.Grid {
		return must(voxel.GridFromVoxels(ctx, device, voxels))
	}
	for name, run := range map[string]func(*engine.Device) (any, error){
		"grid": func(device *engine.Device) (any, error) {
			return voxel.NewGrid(ctx, device, cloud, voxel.GridOptions{Size: 1})
		},
		"union": func(device *engine.Device) (any, error) {
			grid := cube(device)
			return grid.Union(ctx, grid)
		},
		"intersection": func(device *engine.Device) (any, error) {
			grid := cube(device)
			return grid.Intersection(ctx, grid)
		},
		"contains": func(device *engine.Device) (any, error) { return cube(device).Contains(ctx, cloud) },
		"pool": func(device *engine.Device) (any, error) {
			points := must(tensor.From(ctx, device, cloud.Points.Data.([]float32)[:120_000], 40_000, 3))
			_, features, err := voxel.Pool(ctx, points, points, voxel.PoolOptions{Size: 1, Position: voxel.PoolNearest, Feature: voxel.PoolMajority})
			return features, err
		},
		"occupancy": func(device *engine.Device) (any, error) {
			return voxel.NewOccupancy(ctx, device, []voxel.Scan{scanAlongX(1)}, voxel.OccupancyOptions{Size: 1, Range: &geom.Box{Max: geom.Vec3{99, 99, 99}}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := run(minimalGPU(t, 1))
			found := regexp.MustCompile(` (\d+) MiB of device memory`).FindStringSubmatch(fmt.Sprint(err))
			if found == nil || !errors.Is(err, engine.ErrTooLarge) {
				t.Fatalf("got %v", err)
			}
			if _, again := run(minimalGPU(t, must(strconv.ParseInt(found[1], 10, 64)))); again != nil {
				t.Errorf("after %q: %v", err, again)
			}
		})
	}
}
