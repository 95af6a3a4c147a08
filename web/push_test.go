package web

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// rings is what a LiDAR at the origin sees of a bowl. Its intensities grow with the gain.
func rings(points int, gain float32) *geom.Cloud {
	const beams = 64
	xyz, intensity := make([]float32, 0, 3*points), make([]float32, 0, points)
	for i := range points {
		reach, angle := 3*math.Pow(1.05, float64(i%beams)), 2*math.Pi*float64(i)/float64(points)
		xyz = append(xyz, float32(reach*math.Cos(angle)), float32(reach*math.Sin(angle)), gain*float32(reach*reach/1000))
		intensity = append(intensity, gain*float32(i%100))
	}
	cloud := geom.NewCloud(xyz)
	cloud.Attributes = []geom.NamedArray{{Name: "intensity", Array: geom.NewArray(intensity, points)}}
	return cloud
}

// awaitLayer waits for a ready layer of that name that passes a test.
func (d desk) awaitLayer(name string, holds func(wire.Layer) bool) (found wire.Layer) {
	d.t.Helper()
	check(d.t, d.AwaitScene(func(s wire.Scene) bool {
		return slices.ContainsFunc(s.Layers, func(l wire.Layer) bool {
			found = l
			return l.Label == name && l.State == wire.Ready && holds(l)
		})
	}))
	return found
}

func (d desk) push(name string, cloud *geom.Cloud) wire.Layer {
	d.t.Helper()
	check(d.t, d.handler.PushCloud(name, cloud))
	return d.awaitLayer(name, func(l wire.Layer) bool { return l.Points == cloud.Len() })
}

func (d desk) allPoints(id int) (points []geom.Vec3) {
	d.t.Helper()
	nodes, err := d.AllNodes(id)
	check(d.t, err)
	for _, node := range nodes {
		for i := range node.Len() {
			points = append(points, node.Point(i))
		}
	}
	return points
}

func TestAPushReplacesItsLayerAndThePictureStaysSteady(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		d := newDesk(t, dev, defaultLimits)
		d.handler.scene.options.Size = 0
		points := 20_000
		id := d.push("sweep", rings(points, 1)).ID
		for _, by := range []string{"height", "intensity", "density"} {
			d.do("color", wire.Request{Layer: id, By: by})
			points++
			before, home := d.push("sweep", rings(points, 1)), d.Scene.Home
			d.push("sweep", rings(0, 1))
			after := d.push("sweep", rings(points/3, 2))
			if after.ID != id || after.Size != before.Size || d.Scene.Home != home || after.Legend.Min != before.Legend.Min || after.Legend.Max != before.Legend.Max {
				t.Errorf("by %s, the layer went from %+v with %+v to %+v with %+v", by, before, before.Legend, after, after.Legend)
			}
		}
		if got := len(d.allPoints(id)); got != points/3 {
			t.Errorf("its nodes have %d points; want %d", got, points/3)
		}
		if far := d.push("sweep", hills(onMap)); far.ID != id || d.Scene.Home.Target.Sub(onMap).Length() > 12 {
			t.Errorf("after a push from elsewhere, the camera looks at %v", d.Scene.Home.Target)
		}
		check(t, d.handler.PushMesh("sweep", floor(onMap)))
		d.awaitLayer("sweep", func(l wire.Layer) bool { return l.Triangles == 2 })
		check(t, d.handler.Remove("sweep"))
		check(t, d.AwaitScene(func(s wire.Scene) bool { return len(s.Layers) == 0 }))
	})
}

func TestTheNewestPushWinsAndNoneWaits(t *testing.T) {
	d := deskWith(t)
	id, s := d.push("sweep", rings(100, 1)).ID, d.handler.scene
	check(t, s.building.Acquire(t.Context(), 1)) // No picture can be made.
	before := d.Scene.Model
	for i := range 200 {
		cloud := rings(101+i, 1)
		check(t, d.handler.PushCloud("sweep", cloud))
		clear(cloud.Points.Data.([]float32))
	}
	s.building.Release(1)
	d.awaitLayer("sweep", func(l wire.Layer) bool { return l.Points == 300 })
	if built := d.Scene.Model - before; built > 2 {
		t.Errorf("%d pushes were shown; want the last, and at most one that had begun", built)
	}
	if points := d.allPoints(id); len(points) != 300 || slices.ContainsFunc(points, func(p geom.Vec3) bool { return p.Length() < 2.9 }) {
		t.Error("the layer has what the caller wrote into its slice afterwards")
	}
	check(t, errors.Join(d.handler.Remove("sweep"), d.handler.Remove("unknown")))
	if again := d.push("sweep", rings(50, 1)); again.ID == id || len(d.Scene.Layers) != 1 {
		t.Errorf("a push after a removal gave %+v", d.Scene.Layers)
	}
}

func TestAMapIsStillServedWhileFramesPassOverIt(t *testing.T) {
	d := deskWith(t, saved(t, "floor.ply", floor(geom.Vec3{})))
	old := d.Scene.Model
	d.push("sweep", rings(100, 1))
	if frame := d.do("mesh", wire.Request{Model: old, Layer: 1}); frame.Type != "mesh" {
		t.Errorf("an unchanged mesh gave %s", frame.Header)
	}
}

func pushOf(t testing.TB, xyz []float32, shape ...int) string {
	parts, err := wire.Encode(&wire.Push{Data: []wire.Layout{{Type: "float32", Shape: shape}}}, wire.NewArray("", xyz))
	if err != nil {
		t.Fatal(err)
	}
	return string(bytes.Join(parts, nil))
}

func TestOnlyThePresenterPushesAndBadPushesAreRefused(t *testing.T) {
	v := shareViewer(t, openDevice(t, "cpu"))
	d := desk{Client: v.join(t, v.guestURL), t: t, handler: v.handler}
	good := pushOf(t, []float32{0, 0, 0, 1, 1, 1}, 2, 3)
	for _, c := range []struct {
		method, url, body string
		status            int
		words             string
	}{
		{"PUT", v.guestURL + "layer?name=a", good, http.StatusForbidden, "presenter"},
		{"DELETE", v.guestURL + "layer?name=hills", "", http.StatusForbidden, "presenter"},
		{"PUT", v.presenterURL + "layer", good, http.StatusBadRequest, "name"},
		{"PUT", v.presenterURL + "layer?name=a", good[:len(good)-8], http.StatusBadRequest, "outside its frame"},
		{"PUT", v.presenterURL + "layer?name=a", pushOf(t, make([]float32, 4), 2, 2), http.StatusBadRequest, "data"},
		{"PUT", v.presenterURL + "layer?name=../b.laz", good, http.StatusNoContent, ""},
	} {
		if status, answer := exchange(t, c.method, c.url, c.body); status != c.status || !strings.Contains(answer, c.words) {
			t.Errorf("%s %s gave %d, %q", c.method, c.url, status, answer)
		}
	}
	d.awaitLayer("../b.laz", func(l wire.Layer) bool { return l.Points == 2 })
	if len(d.Scene.Layers) != 2 {
		t.Errorf("the layers are %+v", d.Scene.Layers)
	}

	limits := defaultLimits
	limits.Layers = 2
	d = newDesk(t, openDevice(t, "cpu"), limits)
	var refused []bool
	for i := range 4 {
		refused = append(refused, errors.Is(d.handler.PushCloud(fmt.Sprint(i%3), rings(10, 1)), errNoRoom))
	}
	if !reflect.DeepEqual(refused, []bool{false, false, true, false}) {
		t.Errorf("with room for two names, these pushes were refused: %v", refused)
	}
	check(t, d.handler.Close())
	if err := d.handler.PushCloud("0", rings(10, 1)); !errors.Is(err, engine.ErrClosed) {
		t.Errorf("a push after Close gave %v", err)
	}
}

func FuzzPush(f *testing.F) {
	f.Add([]byte(pushOf(f, make([]float32, 8), 2, 4)))
	f.Fuzz(func(t *testing.T, message []byte) {
		if data, err := readPush(t.Context(), bytes.Clone(message)); err == nil && data.Cloud == nil && data.Mesh == nil && data.Voxels == nil {
			t.Error("a push was taken that has nothing to show")
		}
	})
}
