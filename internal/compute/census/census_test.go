package census

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func take(t *testing.T, cloud *geom.Cloud, counted ...int) Census {
	t.Helper()
	census, err := Take(t.Context(), cloud, cloud, counted...)
	if err != nil {
		t.Fatal(err)
	}
	return census
}

func TestAreaIsThatOfTheCoveredGround(t *testing.T) {
	for name, c := range map[string]struct {
		covers func(x, y float64) bool
		share  float64
	}{
		"square":    {func(_, _ float64) bool { return true }, 1},
		"L":         {func(x, y float64) bool { return x < 0.5 || y < 0.5 }, 0.75},
		"lake":      {func(x, y float64) bool { return math.Hypot(x-0.5, y-0.5) > 0.3 }, 1 - math.Pi*0.09},
		"two tiles": {func(x, _ float64) bool { return x < 0.3 || x > 0.7 }, 0.6},
	} {
		for _, place := range [][2]float64{{300, 636001.7}, {0.07, -0.03}} {
			random, side, corner := rand.New(rand.NewPCG(1, 2)), place[0], place[1]
			xyz := []float64{math.NaN(), 0, 0}
			for range 300_000 {
				if x, y := random.Float64(), random.Float64(); c.covers(x, y) {
					xyz = append(xyz, corner+side*x, corner+side*y, 0)
				}
			}
			got := take(t, geom.NewCloud(xyz)).Area
			if want := c.share * side * side; math.Abs(got/want-1) > 0.03 {
				t.Errorf("%s of side %g: got %g, want %g", name, side, got, want)
			}
			random.Shuffle(len(xyz)/3, func(i, j int) {
				a, b := (*[3]float64)(xyz[3*i:]), (*[3]float64)(xyz[3*j:])
				*a, *b = *b, *a
			})
			if again := take(t, geom.NewCloud(xyz)).Area; again != got {
				t.Errorf("%s in another order: got %g, want %g", name, again, got)
			}
		}
	}
}

func TestAreaOfStackedPointsAndOfStrays(t *testing.T) {
	var xyz []float64
	for i := range 40 * 40 * 40 {
		xyz = append(xyz, 0.7*float64(i%40), 0.7*float64(i/40%40), float64(i/1600))
	}
	for _, stray := range [][]float64{nil, {1e9, -1e9, 0}, {1e300, 0, 0}} {
		if got, want := take(t, geom.NewCloud(append(xyz, stray...))).Area, 27.3*27.3; math.Abs(got/want-1) > 0.1 {
			t.Errorf("with %v: got %g, want %g", stray, got, want)
		}
	}
	for _, flat := range [][]float64{{}, {1, 2, 3}, {1, 2, 3, 1, 5, 3}} {
		if got := take(t, geom.NewCloud(flat)).Area; got != 0 {
			t.Errorf("%v covers %g", flat, got)
		}
	}
}

func TestSummariesLeaveOutWhatIsMissing(t *testing.T) {
	cloud, nan := geom.NewCloud(make([]float64, 12)), float32(math.NaN())
	cloud.Attributes = []geom.NamedArray{
		{Array: geom.NewArray([]int16{-9999, 7, 7, -2}, 4), NoData: new(-9999.)},
		{Array: geom.NewArray([]float32{nan, -0.1, 2, float32(math.Inf(1))}, 4), NoData: new(-0.1)},
		{Array: geom.NewArray([]float32{nan, nan, nan, nan}, 4)},
		{Array: geom.NewArray([]uint64{5, 6, 7, 8, 1<<63 + 1, 3, 4, 5}, 4, 2)},
		{Array: geom.NewArray([]bool{true, false, true, true}, 4)},
	}
	want := []Summary{
		{int16(-2), int16(7), map[float64]int{-2: 1, 7: 2}}, {float32(2), float32(2), nil}, {},
		{uint64(3), uint64(1<<63 + 1), nil}, {uint8(0), uint8(1), nil},
	}
	if got := take(t, cloud, 0).Attributes; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCountsAreBounded(t *testing.T) {
	for values, want := range map[int]int{MostCounted: MostCounted, MostCounted + 1: 0} {
		cloud, ids := geom.NewCloud(make([]float64, 3*5*values)), make([]int32, 5*values)
		for i := range ids {
			ids[i] = int32(i / 5)
		}
		cloud.Attributes = []geom.NamedArray{{Array: geom.NewArray(ids, len(ids))}}
		if got := take(t, cloud, 0).Attributes[0]; len(got.Counts) != want || got.Greatest != int32(values-1) {
			t.Errorf("of %d values, %d are counted, up to %v", values, len(got.Counts), got.Greatest)
		}
	}
}
