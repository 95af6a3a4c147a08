package web

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

func TestAStrayPointIsReportedAndCostsNoDetail(t *testing.T) {
	xyz := hills(onMap).Points.Data.([]float64)
	clean, d := deskWith(t, saved(t, "clean.ply", geom.NewCloud(xyz))), deskWith(t)
	check(t, d.handler.AddFiles(t.Context(), saved(t, "scan.ply", geom.NewCloud(slices.Concat([]float64{0, 0, 0}, xyz)))))
	for _, presenter := range []desk{d, d.another()} {
		warning, err := presenter.Await("warning")
		check(t, err)
		if words := headerOf[wire.Error](t, warning).Message; !strings.HasPrefix(words, "scan.ply: left out 1 of") {
			t.Errorf("was told %q", words)
		}
	}
	if !reflect.DeepEqual(d.savedGrid().Index, clean.savedGrid().Index) {
		t.Error("the voxels are not the clean file's")
	}
	d.do("sensor", wire.Request{Sensor: &wire.Sensor{Kind: cameraKind, Camera: fromAbove(onMap)}})
	if note := headerOf[wire.Command](t, d.do("command", wire.Request{Of: "sensor"})).Note; !strings.Contains(note, "stray") {
		t.Errorf("the sensor's command has the note %q", note)
	}
}

func TestACoarseStartingSizeKeepsStrayPoints(t *testing.T) {
	d := deskWith(t)
	d.handler.scene.options.Size = 100
	d.open(saved(t, "scan.ply", geom.NewCloud(append(hills(onMap).Points.Data.([]float64), 0, 0, 0))))
	if first := d.savedGrid().Center(0); first.Length() > 100 {
		t.Errorf("the first voxel is at %v, and not at the stray point", first)
	}
}
