package normals

import (
	"context"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func withNormals(ctx context.Context, dev *engine.Device, host *geom.Cloud, o Options) (*geom.Cloud, Counts) {
	c := must(outofcore.Open(ctx, opaque.Unwrap[device.Device](dev), host))
	defer c.Close()
	with, counts, err := Cloud(ctx, c, o)
	defer must(with, err).Close()
	return must(with.Read(ctx)), counts
}

func normalsOf(ctx context.Context, dev *engine.Device, host *geom.Cloud, o Options) []float32 {
	with, _ := withNormals(ctx, dev, host, o)
	return with.Attributes[attribute.Find(with.Attributes, "normals")].Data.([]float32)
}

// wrongShare is that of the normals which are within 60° of the reverse of the true one.
func wrongShare(t *testing.T, normals []float32, want []vec) float64 {
	right, wrong := 0, 0
	for row, w := range want {
		if cosine := vecAt(normals, uint32(row)).dot(w); cosine > 0.5 {
			right++
		} else if cosine < -0.5 {
			wrong++
		}
	}
	if 3*(right+wrong) < 2*len(want) {
		t.Errorf("only %d of %d normals lie along the true ones", right+wrong, len(want))
	}
	return float64(wrong) / float64(right+wrong)
}

func openCPU(t *testing.T) *engine.Device {
	dev := must(engine.Open(t.Context(), engine.Options{Device: "cpu"}))
	t.Cleanup(func() { _ = dev.Close() })
	return dev
}

func TestNormalsFaceUpOrOutward(t *testing.T) {
	// In a crease or at a rim, neighbours straddle both faces. The noise is as large as the spacing.
	dev, allowed := openCPU(t), map[string]float64{"gorge": 0.02, "noisy sphere": 0.025, "plate": 0.002, "level plate": 0.002, "town on a map": 0.001}
	for name, s := range shapes {
		for _, sampled := range []bool{false, true} {
			places, want := s.draw(12000, 1)
			ctx := t.Context()
			if sampled {
				places, want = s.draw(36000, 2)
				ctx = WithMostWhole(ctx, 24000)
			}
			if share := wrongShare(t, normalsOf(ctx, dev, cloudOf(places, false), Options{}), want); share > allowed[name] {
				t.Errorf("%s (sampled: %t): %.2f%% of the normals face the wrong side", name, sampled, 100*share)
			}
		}
	}
}

// awkward has three items, with copies, a line, points that are not finite, and some that are withheld.
func awkward(isSingle bool) *geom.Cloud {
	places, _ := mixture(share{town(), 3}, share{shape(torus).moved(vec{x: 3}), 1}).draw(6000, 3)
	withheld := make([]uint8, len(places))
	for i := range 100 {
		places[i*7], places[i*7+1], withheld[i*50+2], places[i*7+3] = vec{5, 5, 5}, vec{float64(i), 50, 0}, 1, places[i*7+4]
	}
	places[5000].x, places[5001].z = math.NaN(), math.Inf(1)
	host := cloudOf(places, isSingle)
	host.RowSplits = []int64{0, 4000, 4000, 6000}
	host.Attributes = []geom.NamedArray{{Name: "withheld", Array: geom.NewArray(withheld, len(withheld))}}
	return host
}

func TestCutsAndDevicesChangeNothing(t *testing.T) {
	cpu := openCPU(t)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for name, c := range map[string]struct {
			Options
			mostWhole int
			isSingle  bool
		}{
			"all guides": {Options{Curvature: true, K: 20, Radius: 0.3}, 6000, false},
			"a sample":   {Options{}, 4000, true},
			"a place":    {Options{Toward: &geom.Vec3{1, 2, 3}}, 6000, false},
		} {
			ctx, host := WithMostWhole(t.Context(), c.mostWhole), awkward(c.isSingle)
			whole, counts := withNormals(ctx, dev, host, c.Options)
			cut, cutCounts := withNormals(outofcore.WithMostRows(ctx, 2000), dev, host, c.Options)
			if !reflect.DeepEqual(cut.Attributes, whole.Attributes) || cutCounts != counts {
				t.Errorf("%s: parts give other normals than the whole, or count %+v for %+v", name, cutCounts, counts)
			}
			got, want, zero, differing := whole.Attributes[1].Data.([]float32), normalsOf(ctx, cpu, host, c.Options), 0, 0
			for row := range uint32(host.Len()) {
				if vecAt(got, row) == (vec{}) {
					zero++
				}
				if gap := vecAt(got, row).minus(vecAt(want, row)); gap.dot(gap) > 1e-4 {
					differing++
				}
			}
			if counts.Points != 6000 || counts.NotFinite != 2 || counts.Withheld != 100 || counts.Undefined < 180 || zero != 102+counts.Undefined {
				t.Errorf("%s: %d normals are zero, and the counts are %+v", name, zero, counts)
			}
			// A normal that rounds to another step may change the side of a leaf.
			if differing > 10 {
				t.Errorf("%s: %d normals differ from cpu's", name, differing)
			}
		}
	})
}

func TestTheHostOrientsWhatCrowdsAGPU(t *testing.T) {
	places, _ := town().draw(20000, 4)
	host := cloudOf(places, false)
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		small := must(engine.Open(t.Context(), engine.Options{Device: dev.Info().ID, Memory: 20000 * gpuBytes, Minimal: opaque.Unwrap[device.Device](dev).Minimal}))
		defer func() { _ = small.Close() }()
		if !slices.Equal(normalsOf(t.Context(), small, host, Options{}), normalsOf(t.Context(), dev, host, Options{})) {
			t.Error("the host chooses other sides than the GPU")
		}
	})
}

func TestSegmentedBuffersChangeNothing(t *testing.T) {
	places, want := shape(torus).draw(3000, 8)
	if share := wrongShare(t, normalsOf(t.Context(), devicetest.Segmented(t), cloudOf(places, false), Options{K: 12}), want); share > 0 {
		t.Errorf("%.2f%% of the normals face inward", 100*share)
	}
}

func TestNormalsFaceTheSensor(t *testing.T) {
	places, outward := shape(sphere).draw(500, 5)
	pose := geom.Pose{Rotation: geom.Identity(), Position: geom.Vec3{9, 0, 0}}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for name, c := range map[string]struct {
			frame     geom.Frame
			viewpoint *geom.Viewpoint
			toward    *geom.Vec3
			want      vec
		}{
			"a camera":             {frame: geom.CameraFrame},
			"the sensor's frame":   {viewpoint: &geom.Viewpoint{Pose: pose, Coordinates: geom.SensorCoordinates}},
			"the world's frame":    {viewpoint: &geom.Viewpoint{Pose: pose, Coordinates: geom.WorldCoordinates}, want: vec{x: 9}},
			"an unstated frame":    {viewpoint: &geom.Viewpoint{Pose: pose}, want: vec{x: 9}},
			"a place, and no more": {viewpoint: &geom.Viewpoint{Pose: pose}, toward: &geom.Vec3{0, -5, 0}, want: vec{y: -5}},
		} {
			host := cloudOf(places, true)
			host.Frame, host.Viewpoint = c.frame, c.viewpoint
			normals := normalsOf(t.Context(), dev, host, Options{Toward: c.toward})
			for row, place := range places {
				if n := vecAt(normals, uint32(row)); n.dot(c.want.minus(place)) < -1e-5 || math.Abs(n.dot(outward[row])) < 0.9 {
					t.Fatalf("%s: the normal at %v is %v", name, place, n)
				}
			}
		}
	})
}

func TestUpFollowsTheFrame(t *testing.T) {
	places, want := shapes["valley"].draw(1000, 6)
	for i, p := range places {
		places[i], want[i] = vec{p.x, p.z, -p.y}, vec{want[i].x, want[i].z, -want[i].y}
	}
	host := cloudOf(places, true)
	host.Frame = geom.YUpFrame
	if share := wrongShare(t, normalsOf(t.Context(), openCPU(t), host, Options{}), want); share > 0 {
		t.Errorf("%.2f%% of the normals face down", 100*share)
	}
}

// Each copy is a patch, and so many make the keys of borders wide.
func TestManyCopiesDisturbNothing(t *testing.T) {
	places, want := shape(torus).draw(3000, 7)
	host := cloudOf(append(make([]vec, 1<<16), places...), false)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		normals := normalsOf(t.Context(), dev, host, Options{})
		if share := wrongShare(t, normals[3<<16:], want); share > 0 || !slices.Equal(normals[:3<<16], make([]float32, 3<<16)) {
			t.Errorf("copies have normals, or %.2f%% of the others face inward", 100*share)
		}
	})
}

func TestFewPoints(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, places := range [][]vec{nil, {{x: math.NaN()}}, {{}}, {{}, {x: 1}}} {
			host := cloudOf(places, false)
			if normals := normalsOf(t.Context(), dev, host, Options{}); !slices.Equal(normals, make([]float32, 3*len(places))) {
				t.Errorf("%d points have normals", len(places))
			}
		}
		if got := normalsOf(t.Context(), dev, cloudOf([]vec{{}, {x: 1}, {y: 1}}, false), Options{}); min(got[2], got[5], got[8]) < 0.99999 {
			t.Errorf("a level triangle has the normals %v", got)
		}
	})
}
