package web

import (
	"math"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// levelIn saves a level line of points along x.
func levelIn(t *testing.T, name, unit, heightUnit string, height float64) string {
	t.Helper()
	var xyz []float64
	for x := range 12 {
		xyz = append(xyz, float64(x), 0, height)
	}
	cloud := geom.NewCloud(xyz)
	cloud.Georeference = &geom.Georeference{Unit: unit, HeightUnit: heightUnit}
	return saved(t, name, cloud)
}

func TestALidarReachesAsFarInFeetAsInMetres(t *testing.T) {
	d := deskWith(t, levelIn(t, "feet.npz", "foot", "", 0))
	for typed, want := range map[float64]string{0: "328.084", 50: "50"} {
		sweep, _ := d.sweepOf("sensor", wire.Request{Sensor: &wire.Sensor{Kind: lidarKind, Model: "vlp16", Position: geom.Vec3{0, 0, 5}, Range: typed}})
		line := headerOf[wire.Command](t, d.do("command", wire.Request{Of: "sensor"})).Line
		if numbers(sweep.MaxRange) != want || sweep.Sensor.Range != typed || !strings.Contains(line, "--max-range "+want+" ") {
			t.Errorf("with a range of %g it reaches %g, and the command is %s; want %s", typed, sweep.MaxRange, line, want)
		}
	}
}

func TestAProfileHasTheUnitsOfItsLayer(t *testing.T) {
	d := deskWith(t, levelIn(t, "metres.npz", "metre", "", 3.048), levelIn(t, "mixed.npz", "metre", "foot", 10))
	request := wire.Request{Vertices: []geom.Vec3{{-1, 0, 0}, {12, 0, 0}}, Width: 1}
	for id, want := range []float64{3.048, 3.048, 10} {
		request.Layer = id
		if got := headerOf[wire.Profile](t, d.do("profile", request)); got.Points != 24 || math.Abs(got.Low-want)+math.Abs(got.High-want) > 1e-6 {
			t.Errorf("for layer %d the profile is %+v; want all at %g", id, got, want)
		}
	}
	d.open(levelIn(t, "feet.npz", "foot", "", 10))
	if _, err := d.Call("profile", request); err == nil || !strings.Contains(err.Error(), "feet.npz is in feet and mixed.npz in metres") {
		t.Errorf("across two units the error is %v", err)
	}
}
