package geom

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestLidarPresetsHaveTheirPublishedBeams(t *testing.T) {
	published := map[string]struct {
		beams      int
		elevations map[int]float64
	}{
		"vlp16":   {16, map[int]float64{0: -15, 8: 1, 15: 15}},
		"hdl32":   {32, map[int]float64{0: -30.67, 23: 0, 31: 10.67}},
		"hdl64":   {64, map[int]float64{0: -24.33, 1: -23.83, 31: -8.83, 32: -8.33, 33: -8, 63: 2}},
		"os1-64":  {64, map[int]float64{0: -22.5, 63: 22.5}},
		"os1-128": {128, map[int]float64{0: -22.5, 127: 22.5}},
	}
	for _, name := range LidarPresets() {
		lidar, err := LidarPreset(name)
		if err != nil || lidar.Validate() != nil || len(lidar.Beams) != published[name].beams {
			t.Fatalf("%s: got %+v, %v", name, lidar, err)
		}
		for ring, want := range published[name].elevations {
			if got := lidar.Beams[ring].Elevation; math.Abs(got-want) > 0.01 {
				t.Errorf("%s: ring %d is at %g degrees, want %g", name, ring, got, want)
			}
		}
	}
}

func TestLidarPresetsAnswerToOtherSpellings(t *testing.T) {
	for typed, name := range map[string]string{"VLP-16": "vlp16", "OS1128": "os1-128", "16": "vlp16", "32": "hdl32", "64": "hdl64", "128": "os1-128"} {
		got, err := LidarPreset(typed)
		if want, _ := LidarPreset(name); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is not %s: %v", typed, name, err)
		}
	}
	for _, typed := range []string{"", "17", "-16", "os1"} {
		if _, err := LidarPreset(typed); err == nil || !strings.Contains(err.Error(), "vlp16, hdl32") {
			t.Errorf("%q gave %v, want a list of the presets", typed, err)
		}
	}
}

func TestALidarThatCannotMakeRaysIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Lidar){
		"0 beams":         func(l *Lidar) { l.Beams = nil },
		"0 columns":       func(l *Lidar) { l.Columns = 0 },
		"beam 3":          func(l *Lidar) { l.Beams[3].Elevation = 91 },
		"azimuth NaN":     func(l *Lidar) { l.Beams[0].Azimuth = math.NaN() },
		"from 200 to 100": func(l *Lidar) { l.MinRange = 200 },
		"noise is -1":     func(l *Lidar) { l.Noise = -1 },
		"geom.Identity":   func(l *Lidar) { l.Pose = Pose{} },
		"not a rotation":  func(l *Lidar) { l.Pose.Rotation[0][0] = 2 },
		"mirror":          func(l *Lidar) { l.Pose.Rotation[2][2] = -1 },
		"finite":          func(l *Lidar) { l.Pose.Position[1] = math.Inf(1) },
	} {
		lidar, _ := LidarPreset("vlp16")
		spoil(&lidar)
		if err := lidar.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
