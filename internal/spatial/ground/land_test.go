package ground

import (
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/landtest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var onCPU = new(device.Device)

func classesOf(t *testing.T, dev *device.Device, points *geom.Cloud, options Options) []uint8 {
	t.Helper()
	source := must(outofcore.Open(t.Context(), dev, points))
	defer source.Close()
	result := must(Cloud(t.Context(), source, options, Tuned))
	defer result.Cloud.Close()
	classes, _ := must(result.Cloud.Read(t.Context())).Attribute(attribute.Classification)
	return classes.Data.([]uint8)
}

func TestKappaOfTheLabelledSamples(t *testing.T) {
	samples, mean := must(landtest.Samples(t.Context(), sharedtest.Path(t, "work/ground"))), 0.0
	for _, sample := range samples {
		kappa := sample.Score(classesOf(t, onCPU, sample.Cloud, Options{})).Kappa()
		if mean += kappa / float64(len(samples)); kappa < 80 {
			t.Errorf("%s has a kappa of %.1f", sample.Name, kappa)
		}
	}
	if len(samples) < 8 || mean < 90 {
		t.Errorf("%d samples have a mean kappa of %.2f", len(samples), mean)
	}
}

// roof is level, and turned by an angle about its centre.
func roof(x0, y0, length, width, angle, height float64) func(x, y, ground float64) float64 {
	sin, cos := math.Sincos(angle)
	return func(x, y, _ float64) float64 {
		if x, y = x-x0, y-y0; math.Abs(x*cos+y*sin) < length/2 && math.Abs(y*cos-x*sin) < width/2 {
			return height
		}
		return math.NaN()
	}
}

func either(objects ...func(x, y, ground float64) float64) func(x, y, ground float64) float64 {
	return func(x, y, ground float64) float64 {
		for _, object := range objects {
			if z := object(x, y, ground); !math.IsNaN(z) {
				return z
			}
		}
		return math.NaN()
	}
}

func hills(slope float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		return slope * max(60-math.Hypot(x-40, y-50), 50-math.Abs(0.936*x+0.351*y-140))
	}
}

// clumps are 2 to 8 metres wide, and 4 to 25 metres deep.
func clumps(x, y, ground float64) float64 {
	for i, depth := range []float64{4, 25, 8, 5} {
		if math.Hypot(x-25-33*float64(i), y-30-30*float64(i)) < 1+float64(i) {
			return ground - depth - math.Mod(1000*x, 1)
		}
	}
	return math.NaN()
}

// echoes puts a share of the points within a radius of 75, 75 from 8 metres under the ground down to a depth.
func echoes(radius, share, depth float64) func(x, y, ground float64) float64 {
	return func(x, y, ground float64) float64 {
		if math.Hypot(x-75, y-75) < radius && math.Mod(1000*y, 1) < share {
			return ground - 8 - (depth-8)*math.Mod(1000*x, 1)
		}
		return math.NaN()
	}
}

// pit is 9 metres deep, with sheer sides.
func pit(x, y float64) float64 {
	if math.Hypot(x-75, y-75) < 20 {
		return -9
	}
	return 0
}

func TestMadeUpLand(t *testing.T) {
	rolling := func(name string, side, density float64, object func(x, y, ground float64) float64) landtest.Land {
		return landtest.Land{Name: name, Side: side, Density: density, Noise: 0.03, Trees: 0.1, Ground: landtest.Rolling, Object: object}
	}
	steep := func(name string, density float64, ground func(x, y float64) float64) landtest.Land {
		return landtest.Land{Name: name, Side: 150, Density: density, Noise: 0.04, Trees: 0.1, Ground: ground}
	}
	named := func(name string, land landtest.Land, lowNoise float64) landtest.Land {
		land.Name, land.LowNoise = name, lowNoise
		return land
	}
	for _, c := range []struct {
		land landtest.Land
		// These are percentages of the ground, and of the rest.
		mostLost, mostAdmitted float64
		options                Options
	}{
		{named("dense town", landtest.Town(60, 100), 0), 0.1, 0.1, Options{}},
		{named("dense town in small cells", landtest.Town(60, 50), 0), 0.1, 0.1, Options{CellSize: 0.25}},
		{named("sparse town", landtest.Town(300, 0.15), 0), 0.5, 0.5, Options{}},
		{named("very sparse town in large cells", landtest.Town(600, 0.04), 0), 1, 2, Options{CellSize: 3}},
		{named("low noise", landtest.Town(120, 10), 0.002), 0.2, 0.1, Options{}},
		{named("sparse low noise", landtest.Town(200, 0.5), 0.005), 0.2, 0.1, Options{}},
		{rolling("clumps of low noise", 150, 4, clumps), 0.2, 0.1, Options{}},
		{steep("hills of 30 degrees", 4, hills(0.58)), 0.2, 0.5, Options{}},
		{steep("hills of 45 degrees", 4, hills(1)), 0.2, 3, Options{}},
		{steep("sparse hills of 45 degrees", 0.3, hills(1)), 0.5, 5, Options{}},
		{steep("a slope of 45 degrees into a corner", 10, func(x, y float64) float64 { return 0.6*x + 0.8*y }), 0.2, 3, Options{}},
		{steep("a terrace at the edge", 1, func(x, y float64) float64 { return 6 * math.Floor((x+0.3*y)/100) }), 0.5, 1.5, Options{}},
		{rolling("a roof of 200 metres", 260, 1, roof(130, 130, 200, 200, 0, 9)), 0.2, 0.1, Options{}},
		{rolling("a turned roof", 260, 1, roof(130, 130, 190, 120, 0.6, 9)), 0.2, 0.1, Options{}},
		{rolling("a sparse roof", 200, 0.2, roof(100, 100, 100, 100, 0.3, 9)), 0.5, 1.5, Options{}},
		{rolling("roofs on two levels", 220, 1, either(roof(80, 110, 70, 100, 0, 16), roof(110, 110, 160, 120, 0, 9))), 0.2, 0.1, Options{}},
		{rolling("a roof of 300 metres", 340, 0.5, roof(170, 170, 300, 300, 0, 9)), 0.2, 0.1, Options{LargestBuilding: 300}},
		{steep("a mesa, with small buildings", 1, func(x, y float64) float64 { return min(max(3*(55-math.Hypot(x-75, y-75)), 0), 9) }), 0.5, 3, Options{LargestBuilding: 30}},
		{rolling("a roof of 30 metres in a corner", 150, 4, roof(150, 150, 60, 60, 0, 9)), 0.2, 0.1, Options{}},
		{rolling("a roof of 80 metres in a corner", 200, 1, roof(0, 0, 160, 160, 0, 9)), 0.2, 0.1, Options{}},
		{rolling("a long roof in a corner", 200, 1, roof(0, 200, 50, 240, 0, 7)), 0.2, 0.1, Options{}},
		{rolling("a turned roof in a corner", 200, 1, roof(200, 0, 120, 120, 0.3, 9)), 0.2, 0.1, Options{}},
		{rolling("a sparse roof in a corner", 200, 0.2, roof(200, 200, 120, 100, 0, 9)), 0.5, 1.5, Options{}},
		{steep("a cliff across a corner", 1, func(x, y float64) float64 { return 6 * math.Floor((x+y)/220) }), 0.5, 1.5, Options{}},
		{steep("a terrace with banks in a corner", 2, func(x, y float64) float64 { return min(max(50-max(x, y), 0), 7) }), 0.5, 3, Options{}},
		{steep("a round terrace in a corner", 2, func(x, y float64) float64 { return min(max(2*(60-math.Hypot(x, y)), 0), 8) }), 0.5, 3, Options{}},
		{rolling("echoes of 12 metres", 150, 4, echoes(6, 0.5, 9)), 0.05, 0.1, Options{}},
		{rolling("echoes of 20 metres", 150, 4, echoes(10, 0.7, 20)), 0.05, 0.1, Options{}},
		{rolling("echoes of 60 metres", 150, 4, echoes(30, 0.5, 12)), 0.05, 0.1, Options{}},
		{rolling("sparse echoes", 150, 0.7, echoes(15, 0.5, 10)), 0.2, 0.1, Options{}},
		{landtest.Land{Name: "echoes under a slope", Side: 150, Density: 4, Noise: 0.03, Object: echoes(15, 0.5, 10), Ground: func(x, y float64) float64 { return 0.3*x - 0.2*y }}, 0.05, 0.1, Options{}},
		{landtest.Land{Name: "a wooded pit", Side: 150, Density: 8, Noise: 0.03, Trees: 0.38, Ground: pit}, 0.25, 0.25, Options{}},
		{landtest.Quarry, 1.5, 6, Options{}},
		{landtest.Banks, 1, 2, Options{}},
	} {
		t.Run(c.land.Name, func(t *testing.T) {
			scene := c.land.Scan()
			score := scene.Score(classesOf(t, onCPU, scene.Cloud, c.options))
			t.Logf("%+v %.2f %.2f", score, score.LostShare(), score.AdmittedShare())
			if !(score.LostShare() <= c.mostLost && score.AdmittedShare() <= c.mostAdmitted) {
				t.Errorf("%.2f%% of the ground is lost and %.2f%% of the rest admitted: %+v", score.LostShare(), score.AdmittedShare(), score)
			}
		})
	}
}

func TestUnitsChangeNoClass(t *testing.T) {
	scene := landtest.Quarry.Scan()
	want := classesOf(t, onCPU, scene.Cloud, Options{})
	const feet = `PROJCS["p",GEOGCS["g",DATUM["d",SPHEROID["s",6378137,298.257]],UNIT["degree",0.01745]],PROJECTION["Transverse_Mercator"],UNIT["foot",0.3048]]`
	for text, up := range map[string]float64{feet: 0.3048, `COMPD_CS["c",` + feet + `,VERT_CS["v",VERT_DATUM["v",2005],UNIT["metre",1]]]`: 1} {
		xyz := slices.Clone(scene.Cloud.Points.Data.([]float64))
		for i := range xyz {
			xyz[i] /= []float64{0.3048, 0.3048, up}[i%3]
		}
		points := geom.NewCloud(xyz)
		points.Georeference = &geom.Georeference{WKT: text}
		if differing := differences(classesOf(t, onCPU, points, Options{}), want); differing > len(want)/2000 { // Heights are rounded anew.
			t.Errorf("with heights in units of %g m, %d of %d classes differ", up, differing, len(want))
		}
	}
}

func differences(a, b []uint8) (count int) {
	for i := range max(len(a), len(b)) {
		if a[i] != b[i] {
			count++
		}
	}
	return count
}
