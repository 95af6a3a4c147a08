package ground

import (
	"context"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/landtest"
)

// mixed has something for every step: cliffs, trees, noise, clumps, a wide roof and a bridge.
func mixed(side, density float64) *geom.Cloud {
	ground := func(x, y float64) float64 {
		return landtest.Rolling(x, y) + max(0, 0.8*(y-90)) + min(max(x-110, 0), 4)*3 - 6*min(max(3-math.Abs(x-85)/3, 0), 1)
	}
	return landtest.Land{
		Side: side, Density: density, Noise: 0.08, Trees: 0.2, LowNoise: 0.004, Ground: ground,
		Object: either(clumps, roof(35, 45, 50, 60, 0.2, 9), roof(85, 20, 20, 6, 0, landtest.Rolling(85, 20))),
	}.Scan().Cloud
}

func lowestOf(t *testing.T, points *geom.Cloud, size float64) *rasterize.Raster[float32] {
	t.Helper()
	source := must(outofcore.Open(t.Context(), onCPU, points))
	defer source.Close()
	lowest, _, err := rasterize.Cloud[float32](t.Context(), source, rasterize.Options{Size: size, Statistic: rasterize.Min, Offsets: true})
	return must(lowest, err)
}

func TestSeedsAreThoseOfPlainOpenings(t *testing.T) {
	const side = 64
	random, r := rand.New(rand.NewPCG(3, 4)), newRules(Options{LargestBuilding: 22}, Tuned, crs.Units{})
	w := &window{r, side, side, slices.Repeat([]spot{noSpot}, side*side)}
	heights := map[image.Point]int{}
	for range 700 {
		p := image.Pt(r.border()+random.IntN(side-2*r.border()), r.border()+random.IntN(side-2*r.border()))
		heights[p] = zeroHeight + random.IntN(40) + 200*(p.X/9*(p.Y/14)%3)
		w.spots[p.Y*side+p.X] = spot(heights[p]) << 8
	}
	centres, before, isSeed := map[image.Point]bool{}, map[image.Point]int{}, map[image.Point]bool{}
	for p, height := range heights {
		centres[p], before[p], isSeed[p] = true, height, true
		for _, d := range directions {
			centres[p.Add(d)] = true
		}
	}
	for _, o := range r.openings {
		opened := map[image.Point]int{}
		for centre := range centres {
			least, within := math.MaxInt, []image.Point{}
			for p, height := range heights {
				if x, y := abs(p.X-centre.X), abs(p.Y-centre.Y); max(x, y) <= o.radius() && x+y <= 2*(o.straight+o.diagonal) {
					least, within = min(least, height), append(within, p)
				}
			}
			for _, p := range within {
				opened[p] = max(opened[p], least)
			}
		}
		for p, height := range opened {
			isSeed[p] = isSeed[p] && before[p]-height <= int(o.allowance)
		}
		before = opened
	}
	seeds, count := newSolver(t.Context(), w).seeds(w.spots), 0
	for p, want := range isSeed {
		if got := seeds[p.Y*side+p.X] != noSpot; got != want {
			t.Fatalf("whether %v is a seed is %v", p, got)
		} else if got {
			count++
		}
	}
	if count < len(heights)/5 || count > 4*len(heights)/5 {
		t.Errorf("%d of %d cells are seeds, which tests little", count, len(heights))
	}
}

func TestAFitFindsAPlaneWithinThirtyTwoBits(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		var f fit
		for _, sector := range sectors {
			if p := sector[random.IntN(sectorCells)]; random.IntN(3) > 0 {
				f.add(newLink(1<<31|spot(random.IntN(256)), 1<<31+spot(random.IntN(3)-1)<<(8+random.IntN(16))|spot(random.IntN(256)), p.X, p.Y))
			}
		}
		xx, yy, xy, xz, yz := float64(f.xx+128), float64(f.yy+128), float64(f.xy), float64(f.xz), float64(f.yz)
		east, north := 16*(xz*yy-yz*xy)/(xx*yy-xy*xy), 16*(yz*xx-xz*xy)/(xx*yy-xy*xy)
		if got, steepness := f.gradient(), math.Hypot(east, north); steepness < steepest && math.Hypot(float64(got.east)-east, float64(got.north)-north) > 20+steepness/4 {
			t.Fatalf("%+v has the gradient %.0f, %.0f, not %v", f, east, north, got)
		}
	}
}

func requireSamePlanes(t *testing.T, got, want *rasterize.Raster[plane]) {
	t.Helper()
	if !slices.Equal(must(got.Read(t.Context(), onCPU, want.Extent, 0)), must(want.Read(t.Context(), onCPU, want.Extent, 0))) {
		t.Error("the planes differ")
	}
}

func TestGPUsFindTheSamePlanes(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		for density, options := range map[float64]Options{2: {}, 0.2: {}, 0.1: {CellSize: 2.5, Slope: 0.3, LargestBuilding: 70}} {
			r := newRules(options, Tuned, crs.Units{})
			lowest := lowestOf(t, mixed(130, density), r.used.CellSize)
			requireSamePlanes(t, must(findPlanes(t.Context(), opaque.Unwrap(dev), lowest, r)), must(findPlanes(t.Context(), onCPU, lowest, r)))
		}
	})
}

func TestGPUsFindCornerRoofsAndWideClumps(t *testing.T) {
	scene := landtest.Land{
		Side: 150, Density: 1.5, Noise: 0.03, Ground: func(x, y float64) float64 { return min(max(40-max(x, 150-y), 0), 7) },
		Object: either(echoes(15, 0.5, 12), roof(150, 150, 60, 80, 0, 9), roof(0, 0, 70, 70, 0.2, 9)),
	}.Scan()
	want := classesOf(t, onCPU, scene.Cloud, Options{})
	if score := scene.Score(want); score.LostShare() > 0.2 || score.Admitted > 0 {
		t.Errorf("the score is %+v", score)
	}
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		if differing := differences(classesOf(t, opaque.Unwrap(dev), scene.Cloud, Options{}), want); differing > 0 {
			t.Errorf("%d classes differ", differing)
		}
	})
}

func TestWindowsChangeNoPlane(t *testing.T) {
	strip := landtest.Land{Side: 1400, Density: 0.4, Noise: 0.1, Trees: 0.3, LowNoise: 0.004, Ground: func(x, y float64) float64 {
		return landtest.Quarry.Ground(math.Mod(x, 300), y+100)
	}}.Scan().Cloud.Points.Data.([]float64)
	var xyz []float64
	for point := range slices.Chunk(strip, 3) {
		if point[1] < landtest.Corner[1]+60 {
			xyz = append(xyz, point...)
		}
	}
	r, lowest := newRules(Options{LargestBuilding: 40}, Tuned, crs.Units{}), lowestOf(t, geom.NewCloud(xyz), 1)
	windows := lowest.Windows(0, r.margin(), 64_000)
	if len(windows) < 3 {
		t.Fatalf("there are only %d windows", len(windows))
	}
	requireSamePlanes(t, must(planesInWindows(t.Context(), onCPU, lowest, r, windows)), must(findPlanes(t.Context(), onCPU, lowest, r)))
}

func TestEveryDeviceGivesTheSameClassesInBlocks(t *testing.T) {
	double := mixed(100, 1)
	var single []float32
	for i, value := range double.Points.Data.([]float64) {
		single = append(single, float32(value-landtest.Corner[i%3]-50))
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, points := range []*geom.Cloud{double, geom.NewCloud(single)} {
			ctx, want := outofcore.WithMostRows(t.Context(), 1501), classesOf(t, onCPU, points, Options{})
			source := must(outofcore.Open(ctx, opaque.Unwrap(dev), points))
			defer source.Close()
			result := must(Cloud(ctx, source, Options{}, Tuned))
			defer result.Cloud.Close()
			ground := differences(want, slices.Repeat([]uint8{1}, len(want)))
			if counts := must(result.Count(ctx)); counts != (Counts{ground, len(want) - ground}) {
				t.Errorf("the counts are %+v, with %d ground points of %d", counts, ground, len(want))
			}
			if got := must(result.Cloud.Read(ctx)).Attributes[0].Data.([]uint8); !slices.Equal(got, want) {
				t.Errorf("%d classes differ", differences(got, want))
			}
		}
	})
}

func TestAGPUClassifiesUnlessItHasNoRoomForThePlanes(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		ctx, points, r := t.Context(), mixed(60, 1), newRules(Options{}, Tuned, crs.Units{})
		source := must(outofcore.Open(ctx, opaque.Unwrap(dev), points))
		defer source.Close()
		c := must(newClassifier(ctx, source, must(attribute.WithClassification(source.Schema)), must(findPlanes(ctx, onCPU, lowestOf(t, points, 1), r)), r))
		if c.onGPU == nil {
			t.Fatal("the planes are not on the GPU")
		}
		c.onGPU.Close()
		c.onGPU = nil
		classified := source.Map(c.schema, c.classify)
		defer classified.Close()
		if got := must(classified.Read(ctx)).Attributes[0].Data.([]uint8); !slices.Equal(got, classesOf(t, onCPU, points, Options{})) {
			t.Error("the host gives other classes")
		}
	})
}

func column[T uint8 | int16 | float32 | int64 | float64](values []float64) geom.Array {
	data := make([]T, len(values))
	for i, value := range values {
		data[i] = T(value)
	}
	return geom.NewArray(data, len(data))
}

func TestWhichPointsChangeTheirClass(t *testing.T) {
	var xyz, before, flags, want []float64
	add := func(x, y, z, class, flag, after float64) {
		xyz, before, flags, want = append(xyz, 500_000+x, 4_000_000+y, z), append(before, class), append(flags, flag), append(want, after)
	}
	for i := range 900 {
		x, y := float64(i%30), float64(i/30)
		add(x, y, 0, float64(i%3), 1, 2)
		add(x, y, 5, float64(i%3), 0, 1)
		add(x, y, 0, []float64{6, 9, 64}[i%3], 0, []float64{6, 9, 64}[i%3])
		add(x, y, -5, []float64{7, 18}[i%2], 0, []float64{7, 18}[i%2])
		add(x, y, -9, float64(i%3), attribute.WithheldBit, float64(i%3))
	}
	for _, bad := range []float64{math.NaN(), math.Inf(-1), 1e300} {
		add(bad, 3, 0, 2, 0, 1)
		add(3, 3, bad, 2, 0, 1)
	}
	add(9, 9, -1e9, 2, 0, 1)
	add(-500_000, -4_000_000, 0, 0, 0, 2)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, classes := range []geom.Array{column[uint8](before), column[int16](before), column[float32](before), column[int64](before), column[float64](before)} {
			points := geom.NewCloud(xyz)
			points.Attributes = []geom.NamedArray{{Name: "Classification", Array: classes}, {Name: "classification_flags", Array: column[uint8](flags)}}
			source := must(outofcore.Open(t.Context(), opaque.Unwrap(dev), points))
			defer source.Close()
			result := must(Cloud(t.Context(), source, Options{LargestBuilding: 6}, Tuned))
			defer result.Cloud.Close()
			if got := attribute.Values(must(result.Cloud.Read(t.Context())).Attributes[0]); !slices.Equal(got, want) {
				t.Errorf("classes of %T become %v … %v", classes.Data, got[:15], got[len(got)-8:])
			}
			if !slices.Equal(attribute.Values(points.Attributes[0]), before) {
				t.Error("the input has changed")
			}
		}
		if got := classesOf(t, opaque.Unwrap(dev), geom.NewCloud([]float64{}), Options{}); len(got) != 0 {
			t.Errorf("no points have the classes %v", got)
		}
	})
}

func TestRefusals(t *testing.T) {
	points := func(change func(*geom.Cloud)) *geom.Cloud {
		c := geom.NewCloud([]float64{8.51, 47.31, 400, 8.52, 47.32, 410})
		change(c)
		return c
	}
	plain := points(func(*geom.Cloud) {})
	for words, c := range map[string]struct {
		points  *geom.Cloud
		options Options
	}{
		"cell size is NaN": {plain, Options{CellSize: math.NaN()}},
		"threshold is -1":  {plain, Options{Threshold: -1}},
		"at most 4096":     {plain, Options{LargestBuilding: 5000}},
		"2 items":          {points(func(c *geom.Cloud) { c.RowSplits = []int64{0, 1, 2} }), Options{}},
		"in degrees":       {points(func(c *geom.Cloud) { c.Georeference = &geom.Georeference{WKT: crs.TextOfCode(4326)} }), Options{}},
		"has 2 values": {points(func(c *geom.Cloud) {
			c.Attributes = []geom.NamedArray{{Name: attribute.Classification, Array: geom.NewArray(make([]uint8, 4), 2, 2)}}
		}), Options{}},
	} {
		source := must(outofcore.Open(context.Background(), new(device.Device), c.points))
		if _, err := Cloud(t.Context(), source, c.options, Tuned); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("the error is %v, without %q", err, words)
		}
		source.Close()
	}
}
