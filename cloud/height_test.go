package cloud_test

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/wgsl"
)

// site is points on and over some land, with their true heights.
type site struct {
	land    func(x, y float64) float64
	xyz     []float64
	classes []uint8
	heights []float64
}

const siteEast, siteNorth = 500_000, 4_000_000

func (s *site) add(x, y, height float64, class uint8) {
	s.xyz, s.classes, s.heights = append(s.xyz, siteEast+x, siteNorth+y, s.land(x, y)+height), append(s.classes, class), append(s.heights, height)
}

// newSite has ground all over a square but where it is hidden, and other points within a margin of its sides.
func newSite(land func(x, y float64) float64, side, margin float64, ground int, isHidden func(x, y float64) bool) *site {
	s, random := &site{land: land}, rand.New(rand.NewPCG(3, 4))
	for range ground {
		if x, y := side*random.Float64(), side*random.Float64(); isHidden == nil || !isHidden(x, y) {
			s.add(x, y, 0, 2)
		}
	}
	for range 2000 {
		s.add(margin+(side-2*margin)*random.Float64(), margin+(side-2*margin)*random.Float64(), 30*random.Float64()-1, 5)
	}
	return s
}

func (s *site) cloud() *geom.Cloud {
	c := geom.NewCloud(s.xyz)
	c.Attributes = []geom.NamedArray{{Name: "classification", Array: geom.NewArray(s.classes, len(s.classes))}}
	return c
}

func steepPlane(x, y float64) float64 { return 300 + 0.8*x - 0.6*y }

func rollingHills(x, y float64) float64 { return 50 + 2*math.Sin(x/6)*math.Cos(y/9) }

func measured(ctx context.Context, t *testing.T, dev *engine.Device, host *geom.Cloud, options cloud.HeightOptions) *geom.Cloud {
	t.Helper()
	points := must(cloud.Stream(ctx, dev, host))
	defer func() { _ = points.Close() }()
	result, _, err := cloud.Height(ctx, points, options)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = result.Close() }()
	return must(result.Read(ctx))
}

func heightsOf(ctx context.Context, t *testing.T, dev *engine.Device, host *geom.Cloud) []float32 {
	t.Helper()
	attributes := measured(ctx, t, dev, host, cloud.HeightOptions{}).Attributes
	return attributes[len(attributes)-1].Data.([]float32)
}

func requireHeights(t *testing.T, name string, got []float32, s *site, tolerance float64) {
	t.Helper()
	for i, want := range s.heights {
		if !(math.Abs(float64(got[i])-want) <= tolerance) || s.classes[i] == 2 && got[i] != 0 {
			t.Fatalf("%s: the point at %.2f, %.2f has the height %v, not %v", name, s.xyz[3*i]-siteEast, s.xyz[3*i+1]-siteNorth, got[i], want)
		}
	}
}

func TestHeightsAreTrue(t *testing.T) {
	underRoof := func(x, y float64) bool { return math.Abs(x-100) < 85 && math.Abs(y-100) < 70 }
	betweenLines := func(x, y float64) bool { return math.Mod(x+y/4, 4) > 0.05 }
	cases := []struct {
		name      string
		site      *site
		tolerance float64
	}{
		{"sparse ground, to its edges", newSite(steepPlane, 40, 0, 1600, nil), 0.001},
		{"a point in 25 square metres", newSite(steepPlane, 100, 10, 400, nil), 0.001},
		{"scan lines", newSite(steepPlane, 40, 4, 80_000, betweenLines), 0.001},
		{"a large roof", newSite(steepPlane, 200, 2, 20_000, underRoof), 0.001},
		{"a dense scan, and just past it", newSite(steepPlane, 8, -1, 30_000, nil), 0.001},
		{"hills", newSite(rollingHills, 40, 1, 6400, nil), 0.03},
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, c := range cases {
			requireHeights(t, c.name, heightsOf(t.Context(), t, dev, c.site.cloud()), c.site, c.tolerance)
		}
	})
}

func TestPointsFarFromTheGroundHaveHeightsToo(t *testing.T) {
	s := newSite(func(x, y float64) float64 { return 120 }, 20, -90, 400, nil)
	s.add(-3000, 900, 7, 1)
	s.xyz, s.classes, s.heights = append(s.xyz, 0, 0, 0), append(s.classes, 1), append(s.heights, -120)
	strayGround := newSite(steepPlane, 20, 1, 400, nil)
	strayGround.xyz, strayGround.classes, strayGround.heights = append(strayGround.xyz, 0, 0, 0), append(strayGround.classes, 2), append(strayGround.heights, 0)
	one := &site{land: func(x, y float64) float64 { return -4 }}
	one.add(1, 1, 0, 2)
	one.add(9, -3, 2.5, 1)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for name, s := range map[string]*site{"far points": s, "stray ground": strayGround, "one point of ground": one} {
			requireHeights(t, name, heightsOf(t.Context(), t, dev, s.cloud()), s, 0.001)
		}
	})
}

func TestHeightsHaveTheSameBitsOnEveryDeviceAndInBlocks(t *testing.T) {
	s := newSite(rollingHills, 40, -50, 3000, func(x, y float64) bool { return math.Hypot(x-20, y-20) < 9 })
	cpu := must(engine.Open(t.Context(), engine.Options{Device: "cpu"}))
	defer func() { _ = cpu.Close() }()
	singles := s.cloud()
	singles.Points = geom.NewArray(make([]float32, len(s.xyz)), len(s.classes), 3)
	for i, v := range s.xyz {
		singles.Points.Data.([]float32)[i] = float32(v - []float64{siteEast + 20, siteNorth + 20, 0}[i%3])
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, host := range []*geom.Cloud{s.cloud(), singles} {
			if !slices.Equal(heightsOf(outofcore.WithMostRows(t.Context(), 4000), t, dev, host), heightsOf(t.Context(), t, cpu, host)) {
				t.Errorf("heights of %T differ from those of the whole on cpu", host.Points.Data)
			}
		}
	})
}

func TestHeightsOnAGPUAreItsOwnWorkUnlessItHasNoRoom(t *testing.T) {
	s := newSite(steepPlane, 300, 10, 9000, nil)
	dev := devicetest.Fresh(t)
	for _, c := range []struct {
		memory  int64
		isOnGPU bool
	}{{0, true}, {device.Budget(4 << 20), false}} {
		if c.memory > 0 {
			small := must(engine.Open(t.Context(), engine.Options{Device: dev.Info().ID, Memory: c.memory}))
			defer func() { _ = small.Close() }()
			dev = small
		}
		launched := map[string]bool{}
		ctx := gpu.WithInterceptor(t.Context(), func(k gpu.Kernel) (gpu.Kernel, fs.FS) {
			launched[k.File] = true
			return k, wgsl.Files()
		})
		requireHeights(t, "a plane", heightsOf(ctx, t, dev, s.cloud()), s, 0.001)
		if launched["gaps/smooth"] != c.isOnGPU || launched["height/measure"] != c.isOnGPU {
			t.Errorf("with a budget of %d it launched %v", c.memory, launched)
		}
	}
}

func TestHeightsReplaceOldOnesAndPassOverWithheldPoints(t *testing.T) {
	nan := float32(math.NaN())
	host := geom.NewCloud([]float32{0, 0, 1, 4, 0, 1, 0, 4, 1, 1, 1, -50, 1, 1, 3, nan, 0, 0, 1, 1, float32(math.Inf(1))})
	host.Attributes = []geom.NamedArray{
		{Name: "HeightAboveGround", Array: geom.NewArray(make([]float64, 7), 7)},
		{Name: "scalar_Classification", Array: geom.NewArray([]float32{2, 2, 2, 2, 1, 2, 2}, 7)},
		{Name: "hag", Array: geom.NewArray(make([]int16, 7), 7)},
		{Name: "withheld", Array: geom.NewArray([]uint8{0, 0, 0, 1, 0, 0, 0}, 7)},
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		got := measured(t.Context(), t, dev, host, cloud.HeightOptions{}).Attributes
		if len(got) != 3 || got[0].Name != "scalar_Classification" || got[2].Name != "height_above_ground" || !slices.Equal(got[1].Data.([]uint8), host.Attributes[3].Data.([]uint8)) {
			t.Fatalf("the attributes are %v", got)
		}
		if want := []float32{0, 0, 0, -51, 2, nan, nan}; slices.Compare(got[2].Data.([]float32), want) != 0 {
			t.Errorf("the heights are %v, not %v", got[2].Data, want)
		}
	})
}

func TestTheDefaultCellIsHalfAMetreInAnyUnit(t *testing.T) {
	s := newSite(rollingHills, 20, 1, 4000, nil)
	for i := range s.xyz {
		s.xyz[i] *= 1000
	}
	host := s.cloud()
	host.Georeference = &geom.Georeference{Unit: "millimetre"}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		if !slices.Equal(heightsOf(t.Context(), t, dev, host), measured(t.Context(), t, dev, s.cloud(), cloud.HeightOptions{Size: 500}).Attributes[1].Data.([]float32)) {
			t.Error("the default differs from a size of 500 millimetres")
		}
	})
}

func TestHeightNeedsGroundUnlessThereAreNoPoints(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, host := range []*geom.Cloud{geom.NewCloud([]float32{1, 2, 3}), newSite(steepPlane, 10, 0, 0, nil).cloud()} {
			points := must(cloud.Stream(t.Context(), dev, host))
			if _, _, err := cloud.Height(t.Context(), points, cloud.HeightOptions{}); !errors.Is(err, cloud.ErrNoGround) {
				t.Errorf("the error is %v", err)
			}
			_ = points.Close()
		}
		if got := heightsOf(t.Context(), t, dev, (&site{}).cloud()); len(got) != 0 {
			t.Errorf("an empty cloud has the heights %v", got)
		}
	})
}
