package web

import (
	"errors"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/viewer/script"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// bareHills are hills without colour, so many times as large.
func bareHills(corner geom.Vec3, scale float64) *geom.Cloud {
	xyz := hills(geom.Vec3{}).Points.Data.([]float64)
	for i := range xyz {
		xyz[i] = corner[i%3] + scale*xyz[i]
	}
	return geom.NewCloud(xyz)
}

// sync reads up to the newest scene.
func (d desk) sync() []wire.Layer {
	d.do("clip", wire.Request{Box: d.handler.scene.latest().header.Clip})
	return d.Scene.Layers
}

func TestAChangeToOneLayerLeavesTheOthersAsTheyWere(t *testing.T) {
	d := deskWith(t)
	d.handler.scene.options.Size = 0
	d.open(saved(t, "survey.ply", bareHills(onMap, 100)), saved(t, "floor.ply", floor(geom.Vec3{})))
	before := d.Scene.Layers
	d.open(saved(t, "room.ply", bareHills(geom.Vec3{}, 1)))
	if room := d.Scene.Layers[2]; room.Size > before[0].Size/50 || room.Legend.High > 1 || room.Home.Target.Length() > 20 {
		t.Errorf("beside %+v\nthe room is %+v", before[0], room)
	}
	for _, step := range []struct {
		kind    string
		request wire.Request
		holds   func(wire.Layer) bool
	}{
		{"voxelize", wire.Request{Size: 0.5}, func(l wire.Layer) bool { return l.Size == 0.5 }},
		{"orient", wire.Request{Up: geom.Vec3{0, 1, 0}}, func(l wire.Layer) bool { return l.Up[1] == 1 && l.Legend.High > 11 }},
		{"color", wire.Request{By: "density", Range: [2]float64{0, 7}}, func(l wire.Layer) bool { return l.Legend.Max == 7 && l.Legend.High > 7 }},
		{"show_layer", wire.Request{}, func(l wire.Layer) bool { return !l.Visible }},
		{"show_layer", wire.Request{Visible: true}, func(l wire.Layer) bool { return l.Color == "density" && l.Legend.Max == 7 && l.Size == 0.5 }},
	} {
		step.request.Layer = 3
		if d.do(step.kind, step.request); !step.holds(d.Scene.Layers[2]) || !reflect.DeepEqual(d.Scene.Layers[:2], before) {
			t.Errorf("after %s the layers are\n%+v\nand were\n%+v", step.kind, d.Scene.Layers, before)
		}
	}
	if d.Scene.Timings.Points != 192*192 {
		t.Errorf("%d points were voxelized, and not just the room's", d.Scene.Timings.Points)
	}
}

func TestTilesShareALegendThatHidingOneLeavesAlone(t *testing.T) {
	d := deskWith(t, saved(t, "west.ply", bareHills(geom.Vec3{}, 1)), saved(t, "east.ply", bareHills(geom.Vec3{12, 0, 5}, 1)))
	west, east := d.Scene.Layers[0], d.Scene.Layers[1]
	d.do("show_layer", wire.Request{Layer: 2})
	if !reflect.DeepEqual(west.Legend, east.Legend) || west.Legend.High < 5 || !reflect.DeepEqual(d.Scene.Layers[0], west) {
		t.Errorf("the legends were %+v and %+v, and the first is now %+v", west.Legend, east.Legend, d.Scene.Layers[0].Legend)
	}
}

func TestReplacedDataKeepsTheLayersIdentityAndSettings(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		d := newDesk(t, dev, defaultLimits)
		d.handler.scene.options.Size = 0
		d.open(saved(t, "floor.ply", floor(geom.Vec3{})), saved(t, "frame.ply", hills(geom.Vec3{})))
		d.do("color", wire.Request{Layer: 2, By: "height"})
		before := d.Scene.Layers
		replace := func(cloud *geom.Cloud, how replacement) error {
			return d.handler.scene.replace(t.Context(), 2, source{name: "next", open: openerOf(cloud)}, how)
		}
		check(t, replace(bareHills(geom.Vec3{}, 2), steady))
		if l := d.sync()[1]; l.Key != before[1].Key || l.Color != "height" || l.Size != before[1].Size || l.Home != before[1].Home ||
			l.Bounds.Max[0] < 23 || l.Revision <= before[1].Revision || !reflect.DeepEqual(d.Scene.Layers[0], before[0]) {
			t.Errorf("the layers are\n%+v\nand were\n%+v", d.Scene.Layers, before)
		}
		check(t, replace(bareHills(geom.Vec3{}, 10), refitted))
		refit := d.sync()[1]
		flat := &geom.Cloud{Points: geom.NewArray([]float32{1, 2}, 1, 2)}
		if err := replace(flat, steady); err == nil || refit.Size < 5*before[1].Size || !reflect.DeepEqual(d.sync()[1], refit) {
			t.Errorf("bad data gave %v, and made %+v of %+v", err, d.Scene.Layers[1], refit)
		}
	})
}

func TestUndoBringsALayerBackAsItWas(t *testing.T) {
	d := deskWith(t, saved(t, "a.ply", hills(geom.Vec3{})), saved(t, "b.ply", hills(geom.Vec3{})))
	d.do("voxelize", wire.Request{Layer: 1, Size: 0.5})
	want := d.Scene.Layers[0]
	d.do("remove_layer", wire.Request{Layer: 1, Keep: true})
	d.do("remove_layer", wire.Request{Layer: 2})
	d.do("restore_layer", wire.Request{Layer: 1})
	check(t, d.AwaitScene(func(s wire.Scene) bool { return s.Model > 0 }))
	want.Nodes.Revision = d.Scene.Layers[0].Nodes.Revision
	if want.Revision = d.Scene.Model; !reflect.DeepEqual(d.Scene.Layers, []wire.Layer{want}) {
		t.Errorf("got %+v\nwant %+v", d.Scene.Layers, want)
	}
	for id := 1; id <= 2; id++ {
		_, err := d.Call("restore_layer", wire.Request{Layer: id})
		d.requireRefusal(err, "open its file again")
	}
}

func TestABrokenFileHoldsUpNoOther(t *testing.T) {
	d := deskWith(t)
	err := d.handler.AddFiles(t.Context(), "absent.ply", savedText(t, "broken.ply", "ply\nnonsense"), saved(t, "good.ply", hills(geom.Vec3{})))
	if layers := d.sync(); !errors.Is(err, os.ErrNotExist) || layers[1].State != wire.Failed || layers[2].State != wire.Ready || d.handler.Layers() != 1 {
		t.Errorf("got %v and %+v", err, layers)
	}
}

func TestLayersOfOneNameStayApart(t *testing.T) {
	d := deskWith(t)
	for range 2 {
		check(t, d.handler.AddCloud(t.Context(), "scan.las", hills(geom.Vec3{})))
	}
	line := headerOf[wire.Command](t, d.do("command", wire.Request{Of: "view", Camera: fromAbove(geom.Vec3{})})).Line
	a, b := d.Scene.Layers[0], d.Scene.Layers[1]
	if a.Key == b.Key || !slices.Equal([]string{a.Label, b.Label}, []string{"scan.las", "scan (2).las"}) ||
		!strings.Contains(line, script.Quote([]string{"./scan.las", "./scan (2).las"}, runtime.GOOS)) {
		t.Errorf("%+v and %+v gave %s", a, b, line)
	}
}
