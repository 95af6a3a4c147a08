package web

import (
	"context"
	"errors"
	"iter"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// crampedDesk is on a GPU that has no room for the points of hills.
func crampedDesk(t *testing.T) desk {
	dev, err := engine.Open(t.Context(), engine.Options{Device: "gpu", Memory: 3 << 20})
	if err != nil {
		sharedtest.Missing(t, "a GPU", err)
	}
	t.Cleanup(func() { check(t, dev.Close()) })
	return newDesk(t, dev, defaultLimits)
}

func (d desk) pickCentre(brief bool) wire.Picked {
	return headerOf[wire.Picked](d.t, d.do("pick", wire.Request{Camera: fromAbove(geom.Vec3{}), X: 40.5, Y: 50.5, Brief: brief}))
}

func (d desk) savedGrid() (voxels *geom.Voxels) {
	check(d.t, d.handler.scene.withModel(func(m *model) (err error) {
		voxels, err = m.built.Grid(0).Read(d.t.Context())
		return err
	}))
	return voxels
}

// endless is a cloud that, once it stalls, goes on with empty pieces for as long as it is read.
type endless struct {
	cloud   *geom.Cloud
	stalled *atomic.Bool
}

func (e endless) Pieces(context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for stalled := e.stalled.Swap(false); stalled; {
			if !yield(geom.NewCloud[float64](nil), nil) {
				return
			}
		}
		yield(e.cloud, nil)
	}
}

func TestScansThatDoNotFitAreStreamed(t *testing.T) {
	path := saved(t, "hills.ply", hills(geom.Vec3{}))
	d, roomy := crampedDesk(t), deskWith(t, path)
	scene := func() *wire.Scene { return d.handler.scene.latest().header }
	source := endless{hills(geom.Vec3{20, 0, 0}), new(atomic.Bool)}

	// Two scans together get a size that fits, and the presenter is told.
	d.open(path)
	check(t, d.handler.AddCloud(t.Context(), "second", source))
	warning, err := d.Await("warning")
	check(t, err)
	fitted := scene().Size
	if words := headerOf[wire.Error](t, warning).Message; !strings.Contains(words, "do not fit in memory") || fitted <= sharedSize ||
		scene().Sizes.Initial != fitted || slices.ContainsFunc(scene().Layers, func(l wire.Layer) bool { return !l.Streamed || l.Reread != nil }) {
		t.Fatalf("was told %q of %+v", words, scene())
	}
	_, err = d.Call("voxelize", wire.Request{Size: scene().Sizes.Min})
	d.requireRefusal(err, "use a size of at least")

	// The old picture stays while a new size is read, until a newer one supersedes it.
	check(t, d.AwaitScene(func(s wire.Scene) bool { return !s.Busy }))
	source.stalled.Store(true)
	model := scene().Model
	slow, err := d.Send("voxelize", wire.Request{Size: 3 * fitted})
	check(t, err)
	check(t, d.AwaitScene(func(s wire.Scene) bool { return s.Layers[1].Reread != nil }))
	if d.pickCentre(true).Hit == nil || scene().Model != model {
		t.Error("the old model has gone")
	}
	frames := d.collect("voxelize", wire.Request{Size: 2 * fitted})
	if at := slices.IndexFunc(frames, func(f wire.Frame) bool { return f.ID == slow }); at < 0 || !headerOf[wire.Done](t, frames[at]).Superseded {
		t.Error("the slow size was not superseded")
	}

	roomy.do("voxelize", wire.Request{Size: 2 * fitted})
	for _, device := range []string{scene().Device.ID, "cpu"} {
		d.do("use_device", wire.Request{Device: device})
		got, want := d.pickCentre(false).Hit, roomy.pickCentre(false).Hit
		if grid := roomy.savedGrid(); got.Point != want.Point || got.Count != want.Count || scene().Device.ID != device ||
			!reflect.DeepEqual(d.savedGrid().Index, grid.Index) || !reflect.DeepEqual(d.savedGrid().Counts, grid.Counts) {
			t.Errorf("on %s: picked %+v, want %+v in the same grid", device, got, want)
		}
	}
}

func TestAFileThatFailsLaterIsCalledByItsLayersName(t *testing.T) {
	path := saved(t, "hills.ply", hills(geom.Vec3{}))
	d := crampedDesk(t)
	d.open(path)
	check(t, os.Truncate(path, 1000))
	_, err := d.Call("pick", wire.Request{Camera: fromAbove(geom.Vec3{}), X: 40.5, Y: 50.5})
	if d.requireRefusal(err, "hills.ply: "); err != nil && (strings.Contains(err.Error(), path) || strings.Count(err.Error(), "hills.ply") != 1) {
		t.Errorf("a pick, which a guest may ask for too, was told %q", err)
	}
}

func TestALayerSaysThatItsFileHasChanged(t *testing.T) {
	path := saved(t, "hills.ply", hills(geom.Vec3{}))
	check(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	d := crampedDesk(t)
	d.open(path)
	before := d.handler.scene.latest().header
	moved, err := os.ReadFile(saved(t, "moved.ply", hills(geom.Vec3{0.3, 0.3, 0})))
	check(t, errors.Join(err, os.WriteFile(path, moved, 0o600)))
	_, err = d.Call("voxelize", wire.Request{Size: 2 * before.Size})
	d.requireRefusal(err, "hills.ply: the file has changed")
	if after := d.handler.scene.latest().header; !before.Layers[0].Streamed || before.Layers[0].FileChanged || !after.Layers[0].FileChanged || after.Model != before.Model {
		t.Errorf("the layer was %+v, and is %+v", before.Layers[0], after.Layers[0])
	}
}
