package voxel_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

func checkRandomGrid[T float32 | float64](t *testing.T, device *engine.Device, random *rand.Rand, n, cells int) {
	size := []float64{0.1, 0.25, 1.0 / 3, 7e-3, 1e-12, 3e11}[random.IntN(6)]
	origin := geom.Vec3{0, -0.37 * size * float64(cells), 5e6 * size}
	low := origin.Sub(geom.Vec3{float64(cells / 2), 0, 3}.Scale(size)) // so that some indices are negative
	cloud := geom.NewCloud(awkwardPoints[T](random, n, low[:], []float64{size, size, size}, cells))
	for range 3 * n * random.IntN(2) {
		cloud.Colors = append(cloud.Colors, random.Float32())
	}
	t.Run(fmt.Sprintf("%d %T in %d cells of %g", n, T(0), cells, size), func(t *testing.T) {
		for _, options := range []voxel.GridOptions{{Size: size}, {Size: size, Origin: &origin}} {
			sameVoxels(t, buildGrid(t, device, cloud, options), gridOracle(cloud, options))
		}
	})
}

func TestGridAgreesWithTheOracle(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		random := rand.New(rand.NewPCG(3, 1))
		for _, n := range []int{1, 17, 4096, 16_385, 40_000} {
			for _, cells := range []int{1, 20, 1_000_000} {
				checkRandomGrid[float32](t, device, random, n, cells)
				checkRandomGrid[float64](t, device, random, n, cells)
			}
		}
	})
}

func TestGridOverArraysLargerThanABinding(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 2))
	const n = devicetest.SegmentBytes/4 + 5000
	cloud := geom.NewCloud(awkwardPoints[float32](random, n, []float64{0, 0, 0}, []float64{1, 1, 1}, 60))
	for range 3 * n {
		cloud.Colors = append(cloud.Colors, random.Float32())
	}
	options := voxel.GridOptions{Size: 1}
	sameVoxels(t, buildGrid(t, devicetest.Segmented(t), cloud, options), gridOracle(cloud, options))
}

func TestGridsThatOtherToolsGetWrong(t *testing.T) {
	var northings []float64
	var faces []float32
	for k := range 2000 {
		northings = append(northings, 500000.005, 5000000.005+0.01*float64(k%100), 0.005)
		faces = append(faces, float32(0.1*float64(k-1000)), 0, 0)
	}
	cases := map[string]struct {
		cloud  *geom.Cloud
		size   float64
		voxels int
	}{
		"wide":            {geom.NewCloud([]float64{0.005, 0.005, 0.005, 1000.005, 1000.005, 1000.005}), 0.01, 2},
		"map coordinates": {geom.NewCloud(northings), 0.01, 100},
		"not finite":      {geom.NewCloud([]float64{0.5, 0.5, 0.5, 1, 1, math.NaN(), math.Inf(1), 0, 0, 1.5, 0.5, 0.5}), 1, 2},
		"on faces":        {geom.NewCloud(faces), 0.1, 1431},
		"subnormal":       {geom.NewCloud([]float64{-5e-324, 0, 0, 5e-324, 0, 0, -1e-310, 0, 0}), 0.5, 2},
		"underflowing":    {geom.NewCloud([]float64{-5e-324, 0, 0, 5e-324, 0, 0}), 4, 1},
		"subnormal f32":   {geom.NewCloud([]float32{-1e-45, 0, 0, 1e-45, 0, 0}), 4, 2},
		"none finite":     {geom.NewCloud([]float32{0, float32(math.NaN()), 0}), 1, 0},
		"empty":           {geom.NewCloud([]float32{}), 1, 0},
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				options := voxel.GridOptions{Size: c.size, Origin: &geom.Vec3{}}
				grid := closeAtEnd(t, must(voxel.NewGrid(t.Context(), device, c.cloud, options)))
				sameVoxels(t, must(grid.Read(t.Context())), gridOracle(c.cloud, options))
				bounds, finite := c.cloud.Bounds()
				if grid.Dropped() != c.cloud.Len()-finite || grid.Len() != c.voxels {
					t.Errorf("%d voxels and %d dropped, want %d and %d", grid.Len(), grid.Dropped(), c.voxels, c.cloud.Len()-finite)
				}
				if grid.Bounds().IsEmpty() != bounds.IsEmpty() || grid.Bounds().Union(bounds).Max != grid.Bounds().Max {
					t.Errorf("the grid's bounds %v do not fit the points' %v", grid.Bounds(), bounds)
				}
			})
		}
	})
}

func TestColorSumsNeitherOverflowNorLeaveTheirRange(t *testing.T) {
	const n = 300_000
	cloud := geom.NewCloud(make([]float32, 3*n))
	cloud.Colors = slices.Repeat([]float32{1, 7, float32(math.NaN()), 0.5, 1, -3}, n/2)
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		got := buildGrid(t, device, cloud, voxel.GridOptions{Size: 1})
		same(t, "counts", got.Counts, []uint32{n})
		nearColors(t, got.Colors, []float32{0.75, 1, 0})
	})
}

func TestAResidentCloudServesManyGrids(t *testing.T) {
	cloud := geom.NewCloud([]float64{0, 0, 0, 1, 0, 0, 5, 5, 5})
	cloud.Colors = []float32{1, 0, 0, 0, 1, 0, 0, 0, 1}
	cpu := closeAtEnd(t, must(engine.Open(t.Context(), engine.Options{Device: "cpu"})))
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		uploaded := closeAtEnd(t, must(tensor.FromCloud(t.Context(), device, cloud)))
		for i, on := range []*engine.Device{device, device, cpu} {
			options := voxel.GridOptions{Size: 0.5 + 2*float64(i)}
			sameVoxels(t, buildGrid(t, on, uploaded, options), gridOracle(cloud, options))
		}
	})
}

func TestNewGridNamesBadArguments(t *testing.T) {
	cloud := geom.NewCloud([]float64{0, 0, 0, 1e6, 1e6, 1e6})
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		refuses := func(want string, src geom.Source, options voxel.GridOptions) {
			if _, err := voxel.NewGrid(t.Context(), device, src, options); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
		refuses("size is 0", cloud, voxel.GridOptions{})
		refuses("size is NaN", cloud, voxel.GridOptions{Size: math.NaN()})
		refuses("must be finite", cloud, voxel.GridOptions{Size: 1, Origin: &geom.Vec3{math.NaN()}})
		refuses("must be [N,3]", &geom.Cloud{Points: geom.NewArray([]float32{1, 2}, 1, 2)}, voxel.GridOptions{Size: 1})
		refuses("colour values", &geom.Cloud{Points: cloud.Points, Colors: []float32{1}}, voxel.GridOptions{Size: 1})

		_, err := voxel.NewGrid(t.Context(), device, cloud, voxel.GridOptions{Size: 1e-3})
		options := voxel.GridOptions{Size: suggestedSize(t, err)}
		sameVoxels(t, buildGrid(t, device, cloud, options), gridOracle(cloud, options))
	})
}
