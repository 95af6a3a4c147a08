package rasterize_test

import (
	"context"
	"fmt"
	"image"
	"io/fs"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/wgsl"
)

// survey has a crowded patch around a corner, many points on cell edges, a few far away, and all that is left out.
func survey(corner [2]float64, n int) *geom.Cloud {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	var xyz, times []float64
	var classes, flags []uint8
	var levels []int16
	for i := range n {
		span := []int{100, 100, 3000}[i%3]
		x, y := float64(random.IntN(span)-span/2)*0.01+corner[0], float64(random.IntN(span)-span/2)*0.01+corner[1]
		xyz = append(xyz, x, y, float64(random.IntN(40)-10)*77.77)
		classes, flags = append(classes, []uint8{1, 2, 2, 2, 7, 18, 200}[random.IntN(7)]), append(flags, []uint8{0, 0, 0, 3, 4, 12}[random.IntN(6)])
		times, levels = append(times, 1.3e9+random.Float64()*1e-3), append(levels, int16(random.IntN(9)-4))
	}
	for i, point := range [][3]float64{{0, 0, 0}, {-1e6, 1e9, 5}, {math.NaN(), 0, 0}, {0, math.Inf(1), 0}, {0, 0, math.NaN()}, {1e30, 0, 0}, {0.3, -0.3, 1e300}} {
		copy(xyz[3*i:], point[:])
		classes[i], flags[i], levels[i] = 2, 0, 1
	}
	c := geom.NewCloud(xyz)
	c.Attributes = []geom.NamedArray{
		{Name: "level", Array: geom.NewArray(levels, n), NoData: new(-4.0)}, {Name: "classification", Array: geom.NewArray(classes, n)},
		{Name: "classification_flags", Array: geom.NewArray(flags, n)}, {Name: "gps_time", Array: geom.NewArray(times, n)},
	}
	return c
}

// inSingles is the cloud as a PLY file might have it.
func inSingles(c *geom.Cloud) *geom.Cloud {
	narrow := func(values []float64) (singles []float32) {
		for _, value := range values {
			singles = append(singles, float32(value))
		}
		return singles
	}
	single := geom.NewCloud(narrow(c.Points.Data.([]float64)))
	for _, a := range c.Attributes {
		a.Data = narrow(attribute.Values(geom.NamedArray{Array: a.Array}))
		single.Attributes = append(single.Attributes, a)
	}
	return single
}

type sample struct{ value, east, north float64 }

func bruteForce(c *geom.Cloud, o rasterize.Options, valueLimit float64) (cells map[image.Point][]sample, tally rasterize.Tally) {
	column := func(name string) []float64 { return attribute.Values(c.Attributes[attribute.Find(c.Attributes, name)]) }
	classes, flags, values := column("classification"), column("classification_flags"), []float64(nil)
	if o.Of != "" {
		values = column(o.Of)
	}
	cells, tally.Points = map[image.Point][]sample{}, c.Len()
	for i := range c.Len() {
		p, class := c.Point(i), uint8(classes[i])
		x, y, value := p[0]/o.Size, p[1]/o.Size, p[2]
		if values != nil {
			value = values[i]
		}
		switch {
		case math.IsNaN(0*x+0*y+0*p[2]+0*value) || int(flags[i])&4 != 0:
		case o.Classes == nil && (class == 7 || class == 18) || o.Classes != nil && !slices.Contains(o.Classes, class):
		case max(math.Abs(x), math.Abs(y)) >= rasterize.Reach:
			tally.Far++
		case math.Abs(value) >= valueLimit:
			tally.Huge++
		default:
			cell := image.Pt(int(math.Floor(x)), int(math.Floor(y)))
			cells[cell] = append(cells[cell], sample{value, x - math.Floor(x) - 0.5, y - math.Floor(y) - 0.5})
			tally.Used++
		}
	}
	return cells, tally
}

// answers returns those that a cell may have, since several points may share an extreme.
func answers(samples []sample, statistic rasterize.Statistic) []sample {
	n := float64(len(samples))
	best, mean, sum := samples[0].value, sample{}, new(big.Float).SetPrec(256)
	for _, s := range samples {
		if statistic == rasterize.Min && s.value < best || statistic == rasterize.Max && s.value > best {
			best = s.value
		}
		mean.east, mean.north = mean.east+s.east/n, mean.north+s.north/n
		sum.Add(sum, big.NewFloat(s.value))
	}
	switch statistic {
	case rasterize.Count:
		return []sample{{value: n}}
	case rasterize.Mean:
		mean.value, _ = sum.Quo(sum, big.NewFloat(n)).Float64()
		return []sample{mean}
	}
	return slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.value != best })
}

func inside(dev *engine.Device) *device.Device { return opaque.Inside(dev).(*device.Device) }

func rasterOf[T prim.Float](ctx context.Context, t *testing.T, dev *device.Device, c *geom.Cloud, o rasterize.Options) (*rasterize.Raster[T], rasterize.Tally) {
	t.Helper()
	points, err := outofcore.Open(ctx, dev, c)
	if err != nil {
		t.Fatal(err)
	}
	defer points.Close()
	r, tally, err := rasterize.Cloud[T](ctx, points, o)
	if err != nil {
		t.Fatal(err)
	}
	return r, tally
}

func checkCells[T prim.Float](ctx context.Context, t *testing.T, dev *device.Device, c *geom.Cloud, o rasterize.Options) {
	t.Helper()
	valueLimit := math.Inf(1)
	if o.Statistic == rasterize.Mean {
		valueLimit = 0x1p47
	} else if o.Statistic != rasterize.Count && !prim.IsDouble[T]() {
		valueLimit = math.MaxFloat32
	}
	cells, wantTally := bruteForce(c, o, valueLimit)
	r, tally := rasterOf[T](ctx, t, dev, c, o)
	onHost, _ := rasterOf[T](t.Context(), t, dev.Host(), c, o)
	if tally != wantTally {
		t.Errorf("%+v: the tally is %+v, not %+v", o, tally, wantTally)
	}
	var extent image.Rectangle
	for cell, samples := range cells {
		extent = extent.Union(image.Rectangle{cell, cell.Add(image.Pt(1, 1))})
		value, east, north := r.At(cell, rasterize.ValueBand), r.At(cell, r.Bands/2), r.At(cell, r.Bands-1)
		if want := answers(samples, o.Statistic); !slices.ContainsFunc(want, func(s sample) bool {
			isNear := value == T(s.value) || o.Statistic == rasterize.Mean && math.Abs(float64(value-T(s.value))) <= 1e-14+3e-16*math.Abs(s.value)+0x1p-30*float64(min(1, len(o.Of)))
			return isNear && (!o.Offsets || math.Abs(float64(east)-s.east) < 1e-5 && math.Abs(float64(north)-s.north) < 1e-5)
		}) {
			t.Fatalf("%+v: cell %v has %v at %v, %v; want %v", o, cell, value, east, north, want)
		}
		for band := range r.Bands {
			if got, want := r.At(cell, band), onHost.At(cell, band); prim.Bits(got) != prim.Bits(want) {
				t.Fatalf("%+v: cell %v has %v in band %d, but %v on cpu in one block", o, cell, got, band, want)
			}
		}
	}
	given := 0
	for number := range r.Pages() {
		_, values := r.Page(number, rasterize.ValueBand)
		for _, value := range values {
			if !math.IsNaN(float64(value)) {
				given++
			}
		}
	}
	if given != len(cells) || r.Extent != extent {
		t.Errorf("%+v: %d cells in %v; want %d in %v", o, given, r.Extent, len(cells), extent)
	}
}

func TestCellsMatchBruteForce(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		ctx := outofcore.WithMostRows(t.Context(), 8000)
		for i, c := range []*geom.Cloud{survey([2]float64{}, 5000), survey([2]float64{500_000, 5e6}, 5000), inSingles(survey([2]float64{}, 5000))} {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				for _, statistic := range []rasterize.Statistic{rasterize.Max, rasterize.Min, rasterize.Mean, rasterize.Count} {
					checkCells[float32](ctx, t, inside(dev), c, rasterize.Options{Size: 0.1, Statistic: statistic})
					checkCells[float32](ctx, t, inside(dev), c, rasterize.Options{Size: 0.3, Statistic: statistic, Classes: []uint8{2}, Offsets: statistic != rasterize.Count})
					checkCells[float64](ctx, t, inside(dev), c, rasterize.Options{Size: 0.25, Statistic: statistic, Of: "gps_time"})
					checkCells[float64](ctx, t, inside(dev), c, rasterize.Options{Size: 7, Statistic: statistic, Of: "level"})
				}
			})
		}
	})
}

func TestMillimetreCellsWorkOnAMap(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		c := survey([2]float64{500_000, 9e6}, 60)
		checkCells[float32](t.Context(), t, inside(dev), c, rasterize.Options{Size: 0.001})
	})
}

func TestARasterMayOutgrowTheGPU(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, best *engine.Device) {
		dev, err := engine.Open(t.Context(), engine.Options{Device: inside(best).Spec, Minimal: inside(best).Minimal, Memory: 8 << 20})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = dev.Close() }()
		c := survey([2]float64{}, 3000)
		xyz := c.Points.Data.([]float64)
		for i := 1500; i < c.Len(); i += 2 { // The first blocks fit, and later ones add to their cells.
			xyz[3*i] += float64(i % 80 * 25)
		}
		launches := 0
		ctx := gpu.WithInterceptor(outofcore.WithMostRows(t.Context(), 2000), func(k gpu.Kernel) (gpu.Kernel, fs.FS) {
			if k.File == "rasterize/add" {
				launches++
			}
			return k, wgsl.Files()
		})
		checkCells[float32](ctx, t, inside(dev), c, rasterize.Options{Size: 0.5, Statistic: rasterize.Min, Offsets: true})
		if launches != 6 {
			t.Errorf("the GPU added points in %d launches; want two for each of the first three blocks", launches)
		}
	})
}

func TestWindowsCoverWhatIsInReachOnce(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		ctx := t.Context()
		r, _ := rasterOf[float32](ctx, t, inside(dev), survey([2]float64{}, 3000), rasterize.Options{Size: 0.1})
		for _, mostCells := range []int{1, 100_000, math.MaxInt} {
			// Each cell takes the value of one to its north-east.
			moved, shift, cells := rasterize.New(r.Size, 2, float32(-1)), image.Pt(3, 2), 0.0
			windows := r.Windows(3, 3, mostCells)
			for i, w := range windows {
				if slices.ContainsFunc(windows[:i], func(other rasterize.Window) bool { return other.Core.Overlaps(w.Core) }) {
					t.Fatalf("the core %v overlaps another", w.Core)
				}
				if cells += rasterize.Area(w.Box); mostCells > 1 && rasterize.Area(w.Box) > float64(mostCells) {
					t.Fatalf("the box %v has over %d cells", w.Box, mostCells)
				}
				dense, err := r.Dense(ctx, inside(dev), w.Box, rasterize.ValueBand)
				if err != nil {
					t.Fatal(err)
				}
				values, err := dense.Take(ctx)
				if err != nil {
					t.Fatal(err)
				}
				copy(values, values[min(len(values), shift.Y*w.Box.Dx()+shift.X):])
				if err := moved.Put(ctx, inside(dev), w, 1, values); err != nil {
					t.Fatal(err)
				}
			}
			if cells > 1e6 || mostCells == math.MaxInt && len(windows) != 2 {
				t.Errorf("%d windows of %v cells, for a patch and one stray point", len(windows), cells)
			}
			for number := range r.Pages() {
				box, values := r.Page(number, rasterize.ValueBand)
				for i, want := range values {
					cell := box.Min.Add(image.Pt(i%rasterize.PageSide, i/rasterize.PageSide)).Sub(shift)
					if !math.IsNaN(float64(want)) && (moved.At(cell, 1) != want || moved.At(cell, 0) != -1) {
						t.Fatalf("cell %v has %v and %v; want -1 and %v", cell, moved.At(cell, 0), moved.At(cell, 1), want)
					}
				}
			}
		}
	})
}
