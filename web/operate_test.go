package web

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

func operating(name string, layer int, options ...string) wire.Request {
	request := wire.Request{Layer: layer, Operate: wire.Operate{Operation: name}}
	for option := range slices.Chunk(options, 2) {
		request.Options = append(request.Options, wire.Setting{Name: option[0], Text: option[1]})
	}
	return request
}

func resultFolders() []string {
	folders, _ := filepath.Glob(filepath.Join(os.TempDir(), ".voxcast-result-*"))
	return folders
}

func requireResultFolders(t *testing.T, want int) {
	t.Helper()
	settles(t, func() error {
		if got := resultFolders(); len(got) != want {
			return fmt.Errorf("the results have the folders %q; want %d", got, want)
		}
		return nil
	})
}

// gated is a cloud whose passes, once it has a gate, call that after their first piece.
type gated struct {
	cloud *geom.Cloud
	gate  atomic.Pointer[func(context.Context) error]
}

func (g *gated) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		if gate := g.gate.Load(); yield(g.cloud, nil) && gate != nil {
			if err := (*gate)(ctx); err != nil {
				yield(nil, err)
			}
		}
	}
}

func TestAResultHasEveryPointAndAPrivateFileThatGoesWithIt(t *testing.T) {
	cloud := surveyed(onMap)
	d := deskWith(t)
	d.handler.scene.pointLimits = pointLimits{atOnce: 1000, first: 1000, held: 1000, heldBytes: 1 << 20}
	d.open(saved(t, "scan.ply", cloud))
	t.Setenv("TMPDIR", t.TempDir())
	d.do("clip", wire.Request{Box: &wire.Box{Min: onMap, Max: onMap.Add(geom.Vec3{1, 1, 1})}})
	operated := headerOf[wire.Operated](t, d.do("operate", operating("filter", 1, "where", "intensity >= 100")))
	d.awaitIndexes()
	if in, out := d.Scene.Layers[0], d.Scene.Layers[1]; !in.Sampled || in.Visible || out.Label != "filter of scan" || len(d.allNodes(operated.Layer)) != cloud.Len()-100 {
		t.Errorf("got %+v\nand %+v", in, out)
	}
	requireResultFolders(t, 1)
	if info, err := os.Stat(resultFolders()[0]); err != nil || os.PathSeparator == '/' && info.Mode().Perm() != 0o700 {
		t.Errorf("the folder is %v, %v", info, err)
	}
	d.do("remove_layer", wire.Request{Layer: 1})
	d.do("remove_layer", wire.Request{Layer: operated.Layer, Keep: true})
	d.do("restore_layer", wire.Request{Layer: operated.Layer})
	check(t, d.AwaitScene(func(s wire.Scene) bool { return len(s.Layers) == 1 && s.Layers[0].State == wire.Ready }))
	if made := d.Scene.Layers[0].Made; made == nil || made.Summary != operated.Summary {
		t.Errorf("after Undo it says %+v", made)
	}
	d.do("remove_layer", wire.Request{Layer: operated.Layer})
	requireResultFolders(t, 0)
}

func TestRemovingAResultShowsItsInputUntilUndo(t *testing.T) {
	d := deskWith(t, saved(t, "scan.ply", surveyed(onMap)))
	requireVisible := func(want ...bool) {
		t.Helper()
		check(t, d.AwaitScene(func(s wire.Scene) bool {
			return len(s.Layers) == len(want) && s.Layers[len(want)-1].State == wire.Ready
		}))
		if !slices.EqualFunc(d.Scene.Layers, want, func(l wire.Layer, visible bool) bool { return l.Visible == visible }) {
			t.Fatalf("the layers are %+v; want %v visible", d.Scene.Layers, want)
		}
	}
	for range 2 {
		d.do("operate", operating("filter", 1, "where", "intensity < 100"))
	}
	d.do("remove_layer", wire.Request{Layer: 3})
	requireVisible(false, true)
	d.do("remove_layer", wire.Request{Layer: 2, Keep: true})
	requireVisible(true)
	d.do("restore_layer", wire.Request{Layer: 2})
	requireVisible(false, true)
}

func TestAResultNamesTheTileThatItLacks(t *testing.T) {
	folder, _ := tiled(t)
	operated := headerOf[wire.Operated](t, deskWith(t, folder).do("operate", operating("filter", 1, "where", "intensity < 100")))
	if got := strings.Join(operated.Warnings, "\n"); !strings.Contains(got, "lacks points of broken.laz: ") {
		t.Errorf("the warnings are %q", got)
	}
}

func TestAFailedOrCancelledOperationLeavesTheSceneAsItWas(t *testing.T) {
	d, points := deskWith(t), &gated{cloud: surveyed(onMap)}
	d.handler.scene.pointLimits.atOnce = 1000
	check(t, d.handler.AddCloud(t.Context(), "scan", points))
	check(t, d.AwaitScene(func(s wire.Scene) bool { return s.Model != 0 }))
	d.awaitIndexes()
	before := d.handler.scene.latest().header.Layers
	t.Setenv("TMPDIR", t.TempDir())
	requireSame := func(err error, words string) {
		t.Helper()
		if d.requireRefusal(err, words); !reflect.DeepEqual(d.Scene.Layers, before) {
			t.Errorf("after %v the layers are %+v", err, d.Scene.Layers)
		}
		requireResultFolders(t, 0)
	}
	for words, request := range map[string]wire.Request{
		"nothing to show": operating("filter", 1, "where", "z > 1e9"),
		"absent":          operating("raster", 1, "size", "1", "of", "absent"),
		"no layer 7":      operating("normals", 7),
		"no fixed bound":  operating("compute", 1, "shader", "fn compute(i: u32) -> f32 { loop {} }"),
	} {
		_, err := d.Call("operate", request)
		requireSame(err, words)
	}

	reached := make(chan struct{}, 8)
	points.gate.Store(new(func(ctx context.Context) error {
		reached <- struct{}{}
		<-ctx.Done()
		return ctx.Err()
	}))
	id, err := d.Send("operate", operating("convert", 1))
	check(t, err)
	<-reached
	check(t, d.AwaitScene(func(s wire.Scene) bool { return len(s.Layers) == 2 && s.Layers[1].Made != nil }))
	_, err = d.Send("remove_layer", wire.Request{Layer: d.Scene.Layers[1].ID})
	check(t, err)
	_, err = d.Reply(id)
	requireSame(err, "convert was cancelled")

	points.gate.Store(nil)
	t.Setenv("TMPDIR", filepath.Join(os.TempDir(), "absent"))
	_, err = d.Call("operate", operating("convert", 1))
	requireSame(err, "cannot store the result")
}

func TestAnOperationOutlivesALostDeviceOrSaysSo(t *testing.T) {
	d := newDesk(t, devicetest.Fresh(t), defaultLimits)
	d.open(saved(t, "hills.ply", hills(geom.Vec3{})))
	d.loseDevice()
	d.do("operate", operating("downsample", 1, "size", "1"))
	d.loseDevice()
	_, err := d.Call("operate", operating("downsample", 2, "size", "2"))
	if d.requireRefusal(err, "lost twice"); len(d.Scene.Layers) != 2 || !d.Scene.Layers[1].Visible {
		t.Errorf("the layers are %+v", d.Scene.Layers)
	}
}

func TestReadingAFileForAnOperationTellsItsProgress(t *testing.T) {
	d := deskWith(t)
	d.handler.scene.pointLimits.atOnce = 1000
	xyz := hills(geom.Vec3{}).Points.Data.([]float64)
	d.open(saved(t, "hills.ply", geom.NewCloud(slices.Repeat(xyz, 8))))
	var partway, whole atomic.Bool
	o := &operation{layers: []int{1}, reading: func(share float64) {
		partway.CompareAndSwap(false, share > 0 && share < 1)
		whole.CompareAndSwap(false, share == 1)
	}}
	defer o.release()
	check(t, d.handler.scene.withModel(func(m *model) error {
		input, err := o.take(t.Context(), m, 1)
		if err == nil {
			_, err = format.WriteCloud(t.Context(), filepath.Join(t.TempDir(), "copy.npz"), input.Data.(geom.Source))
		}
		return err
	}))
	if !partway.Load() || !whole.Load() {
		t.Errorf("it told of a part: %t, and of the whole: %t", partway.Load(), whole.Load())
	}
}

func TestGuestsCannotOperateOrShade(t *testing.T) {
	viewer := shareViewer(t, openDevice(t, "cpu"))
	d := desk{t: t, Client: viewer.join(t, viewer.guestURL)}
	for _, kind := range []string{"forms", "operate", "shade", "command"} {
		_, err := d.Call(kind, operating("normals", 1))
		d.requireRefusal(err, "only the presenter")
	}
	if status, _ := exchange(t, http.MethodGet, viewer.guestURL+"result?layer=1&format=ply", ""); status != http.StatusForbidden {
		t.Errorf("a guest's download has the status %d", status)
	}
}

func (d desk) shade(body string) *wire.Fault {
	d.t.Helper()
	if body != "" {
		body = "fn compute(i: u32) -> f32 {\n" + body + "\n}"
	}
	return headerOf[wire.Shaded](d.t, d.do("shade", wire.Request{Layer: 1, Operate: wire.Operate{Shader: body}})).Fault
}

func TestAFunctionColoursEveryNodeByOneRamp(t *testing.T) {
	devicetest.Fresh(t)
	for _, device := range []string{"cpu", "gpu"} {
		d := newDesk(t, openDevice(t, device), defaultLimits)
		d.open(saved(t, "scan.ply", surveyed(onMap)))
		plain, revision := d.allNodes(1), d.Scene.Layers[0].Nodes.Revision
		if fault := d.shade("return select(0.0, 1.0, local(i).x >= 6.0);"); fault != nil || d.Scene.Layers[0].Nodes.Revision == revision {
			t.Fatalf("got %+v, at revision %d", fault, revision)
		}
		ramp, shaded := d.Scene.Layers[0].Legend.Ramp, d.allNodes(1)
		for point, color := range shaded {
			if want := ramp[int((point[0]-onMap[0])/6)*(len(ramp)-1)]; color != want {
				t.Fatalf("on %s, %v is %s; want %s", device, point, color, want)
			}
		}
		hit := headerOf[wire.Picked](t, d.do("pick", wire.Request{Camera: fromAbove(onMap), X: 80, Y: 40, Points: true, Radius: 2})).Hit
		if last := hit.Attributes[len(hit.Attributes)-1]; last.Name != "Your function" || last.Value != 1 {
			t.Errorf("a pick has %+v", hit.Attributes)
		}

		for body, want := range map[string]wire.Fault{
			"\n  return nothing;":              {Line: 3, Column: 10, Message: "nothing"},
			"return get_absent(i);":            {Line: 2, Column: 8, Message: "get_intensity"},
			"while i > 0 {}\nreturn 0.0;":      {Line: 2, Column: 1, Message: "no fixed bound"},
			"return position(i + 1u).z - 1.0;": {Line: 1, Column: 4, Message: "whole cloud"},
		} {
			if got := d.shade(body); got == nil || got.Line != want.Line || got.Column != want.Column || !strings.Contains(got.Message, want.Message) {
				t.Errorf("%q gives %+v; want %+v", body, got, want)
			}
		}
		if !reflect.DeepEqual(d.allNodes(1), shaded) {
			t.Error("a mistake has changed the colours")
		}

		d.do("color", wire.Request{Layer: 1, By: d.Scene.Layers[0].Color, Range: [2]float64{2, 3}})
		if got := d.allNodes(1)[hit.Point]; got != ramp[0] || d.Scene.Layers[0].Legend.Min != 2 {
			t.Errorf("below the range, a point is %s", got)
		}
		if d.shade(""); !reflect.DeepEqual(d.allNodes(1), plain) {
			t.Error("the layer's own colours have not come back")
		}
		d.shade("return 1.0;")
		if d.do("color", wire.Request{Layer: 1, By: "height"}); d.Scene.Layers[0].Shader != "" {
			t.Error("the function outlasts another colouring")
		}
	}
}
