package gaps

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

const columns, rows = 270, 90

func raster[T prim.Float](isMeasured func(x, y int) bool, value func(x, y int) float64) []T {
	cells := make([]T, columns*rows)
	for cell := range cells {
		if cells[cell] = T(math.NaN()); isMeasured(cell%columns, cell/columns) {
			cells[cell] = T(value(cell%columns, cell/columns))
		}
	}
	return cells
}

func fill[T prim.Float](t *testing.T, dev *device.Device, cells []T, o Options) []T {
	t.Helper()
	array, err := device.Copy(t.Context(), dev, cells)
	if err != nil {
		t.Fatal(err)
	}
	defer array.Close()
	filled, err := Fill(t.Context(), array, o)
	if err != nil {
		t.Fatal(err)
	}
	values, err := filled.Take(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func each(t *testing.T, run func(t *testing.T, dev *device.Device)) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) { run(t, opaque.Unwrap[device.Device](dev)) })
}

func plane(x, y int) float64 { return 500 + 0.7*float64(x) - 1.1*float64(y) }

func hills(x, y int) float64 { return 20*math.Sin(float64(x)/17) + 9*math.Cos(float64(y)/7) }

func oneIn(n int) func(x, y int) bool {
	return func(x, y int) bool { return rand.New(rand.NewPCG(uint64(x), uint64(y))).IntN(n) == 0 }
}

func inLake(x, y int) bool { return math.Hypot(float64(x-130)/2, float64(y-45)) < 30 }

func sameBits[T prim.Float](a, b []T) bool {
	return slices.Equal(device.Reinterpret[byte](a), device.Reinterpret[byte](b))
}

func TestAPlaneIsFilledWithinItsOutline(t *testing.T) {
	everywhere := func(x, y int) bool { return true }
	shapeOfL := func(x, y int) bool { return x < 140 || y > 40 }
	turned := func(x, y int) bool { return math.Abs(float64(x+2*y-200)) < 50 && math.Abs(float64(2*x-y-180)) < 60 }
	var scattered [][2]int
	for cell, v := range raster[float32](oneIn(300), plane) {
		if v == v {
			scattered = append(scattered, [2]int{cell % columns, cell / columns})
		}
	}
	surrounded := func(x, y int) bool {
		for _, sign := range [][2]int{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
			if !slices.ContainsFunc(scattered, func(p [2]int) bool { return (p[0]-x)*sign[0] >= 0 && (p[1]-y)*sign[1] >= 0 }) {
				return false
			}
		}
		return true
	}
	each(t, func(t *testing.T, dev *device.Device) {
		for name, c := range map[string]struct{ measured, filled func(x, y int) bool }{
			"lake":             {func(x, y int) bool { return !inLake(x, y) }, everywhere},
			"roof at the edge": {func(x, y int) bool { return y > 30 || x < 100 || x > 160 }, everywhere},
			"three tiles":      {shapeOfL, shapeOfL},
			"round":            {inLake, inLake},
			"turned":           {turned, turned},
			"scattered":        {oneIn(300), surrounded},
		} {
			want := raster[float32](c.filled, plane)
			for cell, got := range fill(t, dev, raster[float32](c.measured, plane), Options{Columns: columns}) {
				if isFinite(got) != isFinite(want[cell]) || math.Abs(float64(got-want[cell])) > 3e-4 {
					t.Fatalf("%s: cell %d, %d is %v, not %v", name, cell%columns, cell/columns, got, want[cell])
				}
			}
		}
	})
}

func TestEveryDeviceGivesTheSameBits(t *testing.T) {
	measured := func(x, y int) bool { return x+y > 40 && !inLake(x, y) && oneIn(1+x/8)(x, y) }
	singles := raster[float32](measured, hills)
	doubles := raster[float64](measured, func(x, y int) float64 { return 3e8 + hills(x, y) })
	check := func(t *testing.T, dev *engine.Device) {
		gpu := opaque.Unwrap[device.Device](dev)
		for _, o := range []Options{{Columns: columns}, {Columns: columns, Extend: 5}, {Columns: 1, Extend: Everywhere}, {Columns: columns * rows}} {
			if !sameBits(fill(t, gpu, singles, o), fill(t, gpu.Host(), singles, o)) || !sameBits(fill(t, gpu, doubles, o), fill(t, gpu.Host(), doubles, o)) {
				t.Errorf("%+v: the GPU differs from cpu", o)
			}
		}
	}
	devicetest.EachGPU(t, check)
}

func TestALakeIsSmoothAndWithinItsShore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cells := raster[float64](func(x, y int) bool { return !inLake(x, y) }, func(x, y int) float64 {
		if x < 60 || x > 200 {
			return 1000
		}
		return random.Float64()
	})
	each(t, func(t *testing.T, dev *device.Device) {
		filled := fill(t, dev, cells, Options{Columns: columns})
		for cell, got := range filled {
			x, y := cell%columns, cell/columns
			switch {
			case !inLake(x, y) && got != cells[cell]:
				t.Fatalf("the measured cell %d, %d became %v", x, y, got)
			case inLake(x, y) && !(got >= 0 && got <= 1):
				t.Fatalf("cell %d, %d is %v, beyond all of the shore", x, y, got)
			case math.Hypot(float64(x-130)/2, float64(y-45)) < 18 && max(math.Abs(got-filled[cell+1]), math.Abs(got-filled[cell+columns])) > 0.02:
				t.Fatalf("the shore's noise reaches cell %d, %d", x, y)
			}
		}
	})
}

func TestATileWithABufferAgreesWithTheWhole(t *testing.T) {
	const first, width, buffer = 37, 190, 25
	cells := raster[float32](func(x, y int) bool { return y%(rows-1) == 0 || !inLake(x, y) && oneIn(4)(x, y) }, hills)
	cut := func(cells []float32, columns, first, width int) (tile []float32) {
		for row := range slices.Chunk(cells, columns) {
			tile = append(tile, row[first:first+width]...)
		}
		return tile
	}
	each(t, func(t *testing.T, dev *device.Device) {
		whole, tile := fill(t, dev, cells, Options{Columns: columns}), fill(t, dev, cut(cells, columns, first, width), Options{Columns: width})
		if !sameBits(cut(whole, columns, first+buffer, width-2*buffer), cut(tile, width, buffer, width-2*buffer)) {
			t.Error("the tile differs")
		}
	})
}

func TestExtending(t *testing.T) {
	nearest := func(x, y int) (int, int) { return min(max(x, 120), 140), min(max(y, 30), 50) }
	within := func(steps int) func(x, y int) bool {
		return func(x, y int) bool {
			u, v := nearest(x, y)
			return max(x-u, u-x)+max(y-v, v-y) <= steps
		}
	}
	each(t, func(t *testing.T, dev *device.Device) {
		for _, steps := range []int{1, 12, Everywhere} {
			want := raster[float32](within(steps), func(x, y int) float64 { return hills(nearest(x, y)) })
			if !sameBits(fill(t, dev, raster[float32](within(0), hills), Options{Columns: columns, Extend: steps}), want) {
				t.Errorf("extending by %d gives other cells", steps)
			}
		}
		if none := raster[float32](within(-1), hills); slices.ContainsFunc(fill(t, dev, none, Options{Columns: columns, Extend: Everywhere}), isFinite) {
			t.Error("an empty raster got values")
		}
	})
}
