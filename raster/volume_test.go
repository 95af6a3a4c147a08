package raster_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raster"
)

// The site is 40 by 30, with a cone and a round pit. Its corner lies at map coordinates, and on no cell's.
const (
	siteEast, siteNorth = 500000.13, 4000000.37
	coneVolume          = math.Pi * 8 * 8 * 5 / 3
	pitVolume           = math.Pi * 6 * 6 * 3 / 2
)

func earthworks(x, y float64) float64 {
	return 5*max(0, 1-math.Hypot(x-11, y-15)/8) - 3*max(0, 1-math.Pow(math.Hypot(x-30, y-14)/6, 2))
}

// scattered samples the site at random, with so many points in a unit of area.
func scattered(seed uint64, density int, height func(x, y float64) float64) *geom.Cloud {
	random := rand.New(rand.NewPCG(seed, 0))
	var points []float64
	for range 40 * 30 * density {
		x, y := 40*random.Float64(), 30*random.Float64()
		points = append(points, siteEast+x, siteNorth+y, height(x, y))
	}
	return geom.NewCloud(points)
}

// hillside rises by slope, along no axis.
func hillside(slope float64) func(x, y float64) float64 {
	return func(x, y float64) float64 { return 250 + slope*(0.8*x-0.6*y) }
}

// surveyOf samples the site at a random place in each square of 0.1, where its height is a number.
func surveyOf(seed uint64, height func(x, y float64) float64) *geom.Cloud {
	random := rand.New(rand.NewPCG(seed, 0))
	var points []float64
	for i := range 400 * 300 {
		if x, y := (float64(i%400)+random.Float64())/10, (float64(i/400)+random.Float64())/10; !math.IsNaN(height(x, y)) {
			points = append(points, siteEast+x, siteNorth+y, height(x, y))
		}
	}
	return geom.NewCloud(points)
}

func flatWhere(isCovered func(x, y float64) bool) *geom.Cloud {
	return surveyOf(3, func(x, y float64) float64 {
		if isCovered(x, y) {
			return 2
		}
		return math.NaN()
	})
}

func siteArea(vertices ...float64) []geom.Polygon {
	var ring [][2]float64
	for i := 0; i < len(vertices); i += 2 {
		ring = append(ring, [2]float64{siteEast + vertices[i], siteNorth + vertices[i+1]})
	}
	return []geom.Polygon{{ring}}
}

// measures requires above, below, area and missing area within 1%.
func measures(t *testing.T, dev *engine.Device, survey *geom.Cloud, options raster.VolumeOptions, want ...float64) raster.Measurement {
	t.Helper()
	m, err := raster.Volume(t.Context(), dev, survey, options)
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range []float64{m.Above, m.Below, m.Area, m.MissingArea}[:len(want)] {
		if !(math.Abs(got-want[i]) <= 0.01*want[i]) {
			t.Errorf("got %g, %g, %g and %g; want %.6g", m.Above, m.Below, m.Area, m.MissingArea, want)
			break
		}
	}
	return m
}

func TestAConeAndAPitMeasureWithinOnePercent(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for density, sizes := range map[int][]float64{10: {0.3, 0.5, 1}, 33: {0.17, 0.5, 1}} {
			for _, slope := range []float64{0, 0.22, 0.5} {
				ground, options := hillside(slope), raster.VolumeOptions{Level: 250}
				after := scattered(1, density, func(x, y float64) float64 { return ground(x, y) + earthworks(x, y) })
				if slope > 0 {
					options.Base = scattered(2, density, ground)
				}
				for _, options.Size = range sizes {
					t.Run(fmt.Sprintf("density %d, slope %g, size %g", density, slope, options.Size), func(t *testing.T) {
						measures(t, dev, after, options, coneVolume, pitVolume, 1200)
					})
				}
			}
		}
	})
}

func TestTwoSurveysOfOneSlopeHardlyDiffer(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, size := range []float64{0.3, 2} {
			m := measures(t, dev, scattered(1, 10, hillside(0.5)), raster.VolumeOptions{Size: size, Base: scattered(2, 10, hillside(0.5))})
			if mean := (m.Above + m.Below) / m.Area; !(mean < 1e-4) {
				t.Errorf("cells of %g differ by %g in the mean", size, mean)
			}
		}
	})
}

func TestWallsDoNotTiltTheCellsBesideThem(t *testing.T) {
	const size, tall = 0.5, 10
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for name, isHigh := range map[string]func(x, y float64) bool{
			"block": func(x, y float64) bool { return math.Abs(x-20) < 9.2 && math.Abs(y-15) < 7.1 },
			"tower": func(x, y float64) bool { return math.Hypot(x-20, y-15) < 9 },
		} {
			height := func(x, y float64) float64 { return map[bool]float64{true: tall}[isHigh(x, y)] }
			for seed := range uint64(6) {
				survey := scattered(seed, []int{10, 33}[seed%2], height)
				counts, _, err := raster.FromPoints(t.Context(), dev, survey, raster.Options{Size: size, Statistic: raster.Count})
				if err != nil {
					t.Fatal(err)
				}
				d := measures(t, dev, survey, raster.VolumeOptions{Size: size}).Difference
				for i, got := range d.Values.Data.([]float32) {
					west, north := d.Origin[0]-siteEast+size*float64(i%d.Columns()), d.Origin[1]-siteNorth-size*float64(i/d.Columns())
					corners := []float64{height(west, north), height(west+size, north), height(west, north-size), height(west+size, north-size)}
					if counts.Values.Data.([]uint32)[i] == 0 { // It is filled, perhaps from both sides of the wall.
						corners = append(corners, 0, tall)
					}
					if float64(got) < slices.Min(corners)-1e-4 || float64(got) > slices.Max(corners)+1e-4 {
						t.Errorf("%s, seed %d: cell %d has %g, and its corners %g", name, seed, i, got, corners)
					}
				}
			}
		}
	})
}

func TestVolumesAreTheSameOnEveryDeviceAndAnyCores(t *testing.T) {
	before, after := surveyOf(2, hillside(0.22)), surveyOf(1, func(x, y float64) float64 { return hillside(0.22)(x, y) + earthworks(x, y) })
	rough := scattered(3, 3, func(x, y float64) float64 { return math.Mod(x*y, 7) })
	results := map[[5]float64]bool{}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, cores := range []int{1, 5} {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
			m := measures(t, dev, after, raster.VolumeOptions{Size: 0.5, Base: before}, coneVolume, pitVolume, 1200)
			results[[5]float64{m.Above, m.Below, m.Area, m.MissingArea, measures(t, dev, rough, raster.VolumeOptions{Size: 0.5}).Above}] = true
		}
	})
	if len(results) != 1 {
		t.Errorf("the sums follow the device or the cores: %v", results)
	}
}

func TestCellsAtAnEdgeCountByTheirShare(t *testing.T) {
	lattice := func(first, step float64, count int) *geom.Cloud {
		var points []float64
		for i := range count * count {
			points = append(points, first+step*float64(i%count), first+step*float64(i/count), 2)
		}
		return geom.NewCloud(points)
	}
	whole, west, east := flatWhere(func(_, _ float64) bool { return true }), flatWhere(func(x, _ float64) bool { return x < 25 }), flatWhere(func(x, _ float64) bool { return x > 10 })
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		measures(t, dev, whole, raster.VolumeOptions{Size: 0.5}, 2400, 0, 1200, 0)
		coarse := raster.VolumeOptions{Size: 2}
		measures(t, dev, flatWhere(func(x, y float64) bool { return math.Hypot(x-20, y-15) < 14 }), coarse, 2*math.Pi*196, 0, math.Pi*196, 0)
		for _, square := range []*geom.Cloud{lattice(0, 0.5, 21), lattice(0, 0.5, 20), lattice(1, 2, 5)} {
			measures(t, dev, square, coarse, 200, 0, 100, 0)
		}
		measures(t, dev, whole, raster.VolumeOptions{Size: 2, Level: 3, Polygons: siteArea(10, 10, 11, 10.2, 10, 10.6)}, 0, 0.3, 0.3, 0)
		measures(t, dev, whole, raster.VolumeOptions{Size: 2, Polygons: siteArea(20, -10, 60, -10, 60, 20, 20, 20)}, 800, 0, 400, 800)
		measures(t, dev, west, raster.VolumeOptions{Size: 2, Base: east}, 0, 0, 450, 750)
	})
}

func TestEachSurveyIsOfItsGroundIfItHasAny(t *testing.T) {
	classified := func(height float64, classes ...uint8) *geom.Cloud {
		survey := geom.NewCloud([]float64{0, 0, height, 9, 0, height, 0, 9, height, 9, 9, height, 4, 4, 50, 60, 60, 0})
		survey.Attributes = []geom.NamedArray{{Name: "classification", Array: geom.NewArray(classes, 6)}}
		return survey
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		survey, base := classified(3, 2, 2, 2, 2, 5, 1), classified(1, 1, 1, 1, 1, 7, 18)
		survey.Georeference, base.Georeference = &geom.Georeference{Unit: "metre"}, &geom.Georeference{HeightUnit: "foot"}
		m := measures(t, dev, survey, raster.VolumeOptions{Size: 1, Base: base}, 200*0.3048, 0, 100, 0)
		if d := m.Difference; !m.UsedGround || m.BaseUsedGround || d.Origin != [2]float64{0, 10} || d.Rows() != 10 || d.Values.Data.([]float32)[44] != 2 {
			t.Errorf("got %+v, with %+v", m, d)
		}
	})
}

func TestWhatCannotBeMeasuredIsRefused(t *testing.T) {
	triangle := func(east float64, system geom.Georeference) *geom.Cloud {
		survey := geom.NewCloud([]float64{siteEast + east, siteNorth, 0, siteEast + east + 9, siteNorth, 0, siteEast + east, siteNorth + 9, 0})
		survey.Georeference = &system
		return survey
	}
	survey := triangle(0, geom.Georeference{WKT: crs.TextOfCode(32610), HeightUnit: "metre"})
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for cause, options := range map[string]raster.VolumeOptions{
			"different coordinate systems":       {Base: triangle(0, geom.Georeference{WKT: crs.TextOfCode(32611)})},
			"is in metres and the other in feet": {Base: triangle(0, geom.Georeference{Unit: "foot"})},
			"--scale 1,1,3.28":                   {Base: triangle(0, geom.Georeference{HeightUnit: "foot"})},
			"do not overlap":                     {Base: triangle(100, geom.Georeference{})},
			"surveys do not":                     {Base: triangle(100, geom.Georeference{}), Polygons: siteArea(0, 0, 5, 0, 0, 5)},
			"the base: there is no point":        {Base: geom.NewCloud([]float64{})},
			"base's points lie on one line":      {Base: geom.NewCloud([]float64{siteEast, siteNorth, 0})},
			"misses the data":                    {Polygons: siteArea(8, 8, 9, 8, 9, 9)},
			"in degrees":                         {Polygons: []geom.Polygon{{{{-123, 44}, {-122, 44}, {-122, 45}}}}},
			"has no area":                        {Polygons: siteArea(1, 1, 1, 2, 1, 3)},
			"crosses itself":                     {Polygons: siteArea(0, 0, 4, 4, 4, 0, 0, 4)},
			"Mean, Min or Max":                   {Statistic: raster.Count},
		} {
			options.Size = 1
			if _, err := raster.Volume(t.Context(), dev, survey, options); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("got %v, want %q", err, cause)
			}
		}
	})
}
