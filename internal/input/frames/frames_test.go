package frames

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
)

func named(names string) []input.Entry { return input.Files(strings.Fields(names)...) }

func TestTimesAreToldFromCounts(t *testing.T) {
	for names, want := range map[string][]float64{
		"depth/1305031102.5.png 1305031103.25.png":               {1305031102.5, 1305031103.25},
		"0.5.png 12.25.png":                                      {0.5, 12.25},
		"1403636579500000000.png":                                {1403636579.5},
		"cam0_1403636579500000.pcd depth-1403636580250.copc.laz": {1403636579.5, 1403636580.25},
		"000000.png 000001.png":                                  nil,
		"0000000000.bin 0000000001.bin":                          nil,
		"cam_1.000001.png cam_1.000002.png":                      nil,
		"1305031102/1.png 1305031102/2.png":                      nil,
		"run1305031102_1.png run1305031102_2.png":                nil,
		"20240131120000.png":                                     nil,
		"1305031102.5.png last.png":                              nil,
	} {
		if got := Times(named(names)); !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			t.Errorf("%s gave %v, want %v", names, got, want)
		}
	}
}

func TestPosesAreInterpolatedAcrossShortGapsOnly(t *testing.T) {
	turned := func(angle float64) geom.Pose {
		sin, cos := math.Sincos(angle)
		spin, tilt := geom.Mat3{{cos, -sin, 0}, {sin, cos, 0}, {0, 0, 1}}, geom.Mat3{{1, 0, 0}, {0, 0.6, -0.8}, {0, 0.8, 0.6}}
		return geom.Pose{Rotation: tilt.Mul(spin).Mul(tilt), Position: geom.Vec3{angle, 0, 0}}
	}
	trajectory := geom.Trajectory{Poses: []geom.Pose{turned(2), turned(0), turned(3)}, Times: []float64{1.2, 1, 2}}
	none := math.NaN()
	for time, want := range map[float64]float64{0.9: none, 0.99: 0, 1: 0, 1.05: 0.5, 1.15: 1.5, 1.21: 2, 1.5: none, 1.99: 3, 2: 3, 2.01: 3, 2.1: none} {
		got := PosesAt(trajectory, []float64{time})[0]
		if (got == nil) != math.IsNaN(want) {
			t.Errorf("at %g the pose is %v, want that of angle %g", time, got, want)
		} else if probe := (geom.Vec3{1, 2, 3}); got != nil && !(got.Apply(probe).Sub(turned(want).Apply(probe)).Length() < 1e-9) {
			t.Errorf("at %g the pose is %v, want %v", time, *got, turned(want))
		}
	}
}

func TestColoursPairByTimeNameOrOrder(t *testing.T) {
	for _, c := range []struct {
		frames, colors, want string
		unpaired             int
	}{
		{"1.00.png 1.04.png 1.50.png", "0.99.png 1.03.png 1.07.png", "0.99.png,1.03.png,", -1},
		{"d_2.png d_0.png", "c000.jpg c001.jpg c002.jpg", "c002.jpg,c000.jpg", -1},
		{"0.png 1.png", "1.jpg 2.jpg", "1.jpg,2.jpg", -1},
		{"0_cam1.png 1_cam1.png", "0_cam1.jpg 1_cam1.jpg", "0_cam1.jpg,1_cam1.jpg", -1},
		{"a/1.png b/1.png", "a/1.jpg b/1.jpg", "a/1.jpg,b/1.jpg", -1},
		{"0.png 1.png 2.png", "0.jpg 2.jpg", "", 1},
		{"a/1.png b/1.png", "a/1.jpg", "", 1},
		{"a.png b.png", "x.jpg", "", 1},
		{"a.png", "x.jpg y.jpg", "", 1},
	} {
		if got, unpaired := PairColors(named(c.frames), strings.Fields(c.colors)); strings.Join(got, ",") != c.want || unpaired != c.unpaired {
			t.Errorf("%+v gave %q and %d", c, got, unpaired)
		}
	}
}

func FuzzTimes(f *testing.F) {
	f.Add("depth/1305031102.5.png", "cam0_1403636579500000.pcd", "rgb/1305031102.51.jpg")
	f.Add("d_2.png", "d_0.png", "c002.jpg")
	f.Fuzz(func(t *testing.T, first, second, color string) {
		entries := input.Files(first, second)
		for _, seconds := range Times(entries) {
			if !(seconds >= 0) || math.IsInf(seconds, 0) {
				t.Errorf("a frame is at %g s", seconds)
			}
		}
		if paired, unpaired := PairColors(entries, []string{color}); (unpaired < 0) != (len(paired) == len(entries)) {
			t.Errorf("the colours are %q, and the first frame without one is %d", paired, unpaired)
		}
	})
}
