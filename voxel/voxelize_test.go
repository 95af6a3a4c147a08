package voxel_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

// nearFace returns a coordinate on a face of the lattice, or a few steps of T from it.
func nearFace[T float32 | float64](random *rand.Rand, origin, size float64, cell int) T {
	x, towards := T(origin+float64(cell)*size), math.Inf(random.IntN(2)*2-1)
	for range random.IntN(3) {
		if single, ok := any(x).(float32); ok {
			x = T(math.Nextafter32(single, float32(towards)))
		} else {
			x = T(math.Nextafter(float64(x), towards))
		}
	}
	return x
}

// awkwardPoints returns points of which many repeat, lie next to cell faces, lie outside, or are not finite.
func awkwardPoints[T float32 | float64](random *rand.Rand, n int, low, size []float64, cells int) []T {
	dims := len(low)
	special := []float64{math.NaN(), math.Inf(1), math.Inf(-1)}
	points := make([]T, 0, n*dims)
	for i := range n {
		if i > 0 && random.IntN(3) == 0 {
			points = append(points, points[random.IntN(i)*dims:][:dims]...)
			continue
		}
		for axis := range dims {
			x := nearFace[T](random, low[axis], size[axis], random.IntN(cells+1))
			switch kind := random.IntN(100 * dims); {
			case kind == 0:
				x = T(special[random.IntN(3)])
			case kind%2 == 0:
				x = T(low[axis] + (random.Float64()*1.02-0.01)*size[axis]*float64(cells))
			}
			points = append(points, x)
		}
	}
	return points
}

func checkRandomBatch[T float32 | float64](t *testing.T, device *engine.Device, random *rand.Rand, n, dims, cells int) {
	o := voxel.Options{RowSplits: []int64{0, int64(n)}}
	for range dims {
		size := math.Pow(10, random.Float64()*4-3)
		low := []float64{0, -0.37 * size * float64(cells), 1e4 * size, -1e-30}[random.IntN(4)]
		o.Size, o.Min, o.Max = append(o.Size, size), append(o.Min, low), append(o.Max, low+size*float64(cells))
	}
	for range random.IntN(3) * 3 {
		o.RowSplits = append(o.RowSplits, random.Int64N(int64(n)+1))
	}
	slices.Sort(o.RowSplits)
	o.MaxPoints = []*int{nil, nil, new(0), new(2)}[random.IntN(4)]
	o.MaxVoxels = []*int{nil, nil, new(n / 7), new(math.MaxInt)}[random.IntN(4)]
	points := awkwardPoints[T](random, n, o.Min, o.Size, cells)
	t.Run(fmt.Sprintf("%T[%d,%d] in %d cells", T(0), n, dims, cells), func(t *testing.T) {
		sameOutcome(t, voxelize(t, device, points, dims, o), voxelizeOracle(points, dims, o))
	})
}

func TestVoxelizeAgreesWithTheOracle(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		random := rand.New(rand.NewPCG(2, 1))
		for _, n := range []int{0, 1, 2, 255, 1024, 3839, 3840, 3841, 4095, 4096, 4097, 50_001} {
			for _, shape := range [][2]int{{3, 1}, {3, 16}, {3, 900_000}, {1, 2_000_000_000}, {8, 130}} {
				checkRandomBatch[float32](t, device, random, n, shape[0], shape[1])
				checkRandomBatch[float64](t, device, random, n, shape[0], shape[1])
			}
		}
		checkRandomBatch[float32](t, device, random, 600_000, 3, 100)
	})
}

func TestVoxelizeOverArraysLargerThanABinding(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	const n = 2*devicetest.SegmentBytes/4 + 77
	for range 2 {
		checkRandomBatch[float32](t, devicetest.Segmented(t), random, n, 3, 40)
		checkRandomBatch[float64](t, devicetest.Segmented(t), random, n, 3, 900_000)
	}
}

func TestTheUpperBoundBelongsToTheLastCell(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		var points []float32
		for _, x := range []float32{0, 0.25, math.Nextafter32(1, 0), 1, -0.000001, float32(math.Copysign(0, -1)), -1e-45} {
			points = append(points, x, 0.1, 0.1)
		}
		got := voxelize(t, device, points, 3, voxel.Options{Size: []float64{0.25}, Min: []float64{0}, Max: []float64{1}})
		sameOutcome(t, got, outcome{
			Dropped: 2,
			Dims:    3, Coords: []int32{0, 0, 0, 1, 0, 0, 3, 0, 0},
			PointIndices: []int64{0, 5, 1, 2, 3}, PointRowSplits: []int64{0, 2, 3, 5}, BatchSplits: []int64{0, 3},
		})
	})
}

func TestTheDefaultRangeIsThatOfTheFinitePoints(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		points := []float64{-2, 7, 1, 7, -50, math.NaN(), math.Inf(1), 0, 0.5, 7} // flat in y
		got := voxelize(t, device, points, 2, voxel.Options{Size: []float64{1}})
		sameOutcome(t, got, outcome{
			Dropped: 2,
			Dims:    2, Coords: []int32{0, 0, 2, 0}, PointIndices: []int64{0, 1, 4}, PointRowSplits: []int64{0, 1, 3}, BatchSplits: []int64{0, 2},
		})
		same(t, "coords above a minimum", voxelize(t, device, points, 2, voxel.Options{Size: []float64{1}, Min: []float64{0}}).Coords, []int32{0, 6})
		same(t, "coords below a maximum", voxelize(t, device, points, 2, voxel.Options{Size: []float64{1}, Max: []float64{-9}}).Coords, nil)
		same(t, "splits without finite points", voxelize(t, device, points[4:8], 2, voxel.Options{Size: []float64{1}}).BatchSplits, []int64{0, 0})
		same(t, "splits of no items", voxelize(t, device, points[:0], 2, voxel.Options{Size: []float64{1}, RowSplits: []int64{0}}).BatchSplits, []int64{0})
	})
}

func TestAFullVoxelKeepsItsFirstPointsEveryTime(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for range 20 {
			got := voxelize(t, device, make([]float32, 3*10_000), 3, voxel.Options{Size: []float64{1}, MaxPoints: new(5)})
			same(t, "point indices", got.PointIndices, []int64{0, 1, 2, 3, 4})
		}
	})
}

func TestVoxelizeNamesBadArguments(t *testing.T) {
	one := []float64{1}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		points := closeAtEnd(t, must(tensor.From(t.Context(), device, []float32{0, 0, 0, 9, 9, 9}, 2, 3)))
		for want, options := range map[string]voxel.Options{
			"size is missing":      {},
			"size is 0":            {Size: []float64{0}},
			"size is NaN":          {Size: []float64{1, math.NaN(), 1}},
			"size is -1":           {Size: []float64{-1}},
			"size is +Inf":         {Size: []float64{math.Inf(1)}},
			"has 2 values":         {Size: []float64{1, 1}},
			"above its maximum":    {Size: one, Min: []float64{2}, Max: one},
			"finite float32":       {Size: one, Max: []float64{1e300}},
			"splits are empty":     {Size: one, RowSplits: []int64{}},
			"run from 0 to 1":      {Size: one, RowSplits: []int64{0, 1}},
			"must not decrease":    {Size: one, RowSplits: []int64{0, 3, 2}},
			"points a voxel is -1": {Size: one, MaxPoints: new(-1)},
			"voxels an item is -2": {Size: one, MaxVoxels: new(-2)},
		} {
			if _, err := voxel.Voxelize(t.Context(), points, options); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
		nineAxes := closeAtEnd(t, must(tensor.From(t.Context(), device, make([]float32, 9), 1, 9)))
		if _, err := voxel.Voxelize(t.Context(), nineAxes, voxel.Options{Size: one}); err == nil || !strings.Contains(err.Error(), "[1 9]") {
			t.Errorf("nine axes: got %v", err)
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := voxel.Voxelize(cancelled, points, voxel.Options{Size: one}); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: got %v", err)
		}

		_, err := voxel.Voxelize(t.Context(), points, voxel.Options{Size: []float64{1e-7}})
		size := suggestedSize(t, err)
		closeAtEnd(t, must(voxel.Voxelize(t.Context(), points, voxel.Options{Size: []float64{size}})))
		if _, err := voxel.Voxelize(t.Context(), points, voxel.Options{Size: []float64{size * 0.85}}); err == nil {
			t.Errorf("%g is not near the smallest size that works", size)
		}
	})
}

func suggestedSize(t *testing.T, err error) float64 {
	t.Helper()
	if !errors.Is(err, engine.ErrTooLarge) {
		t.Fatalf("got %v, want ErrTooLarge", err)
	}
	return must(strconv.ParseFloat(regexp.MustCompile(`at least (\S+)$`).FindStringSubmatch(err.Error())[1], 64))
}

func TestARangeOfWholeVoxelsHasNoCellPastThem(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		lastCell := func(points geom.Array, low, high, size float64) int32 {
			return must(voxel.VoxelizeHost(t.Context(), device, points, voxel.Options{Size: []float64{size}, Min: []float64{low}, Max: []float64{high}})).Coords[0]
		}
		for _, c := range []struct {
			low, high, size float64
			want            int32
		}{
			{0, 69.12, 0.16, 431}, {-39.68, 39.68, 0.16, 495}, {-51.2, 51.2, 0.2, 511}, {-75.2, 75.2, 0.1, 1503}, {-74.88, 74.88, 0.32, 467},
			{0, 2.1, 0.3, 6}, {1000.1, 1000.7, 0.1, 5}, {0, 69.121, 0.16, 432},
		} {
			rounded := func(x float64) float64 { return float64(float32(x)) }
			single := geom.NewArray([]float32{float32(c.high)}, 1, 1)
			got := []int32{
				lastCell(single, c.low, c.high, c.size),
				lastCell(single, rounded(c.low), rounded(c.high), rounded(c.size)),
				lastCell(geom.NewArray([]float64{c.high}, 1, 1), c.low, c.high, c.size),
			}
			if !slices.Equal(got, []int32{c.want, c.want, c.want}) {
				t.Errorf("%+v: the upper bound lies in the cells %v", c, got)
			}
		}
	})
}
