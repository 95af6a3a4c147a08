package web

import (
	"context"
	"iter"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// cellsOf returns the lowest corners of the voxels that a cloud fills.
func cellsOf(cloud *geom.Cloud, size float64) map[geom.Vec3]bool {
	box, _ := cloud.Bounds()
	cells := map[geom.Vec3]bool{}
	for i := range cloud.Len() {
		var corner geom.Vec3
		for axis, x := range cloud.Point(i) {
			origin := box.Min[axis] - size/2
			corner[axis] = origin + size*math.Floor((x-origin)/size)
		}
		cells[corner] = true
	}
	return cells
}

// exactCells asks for all of a layer's tiles, and returns the lowest corners of the finest cells.
func (d desk) exactCells(id int) map[geom.Vec3]bool {
	cells := map[geom.Vec3]bool{}
	for wanted := []wire.TileID{{Layer: id, Key: layer.RootKey}}; len(wanted) > 0; {
		tiles, err := d.Tiles(d.Scene.Model, wanted...)
		check(d.t, err)
		wanted = nil
		for _, tile := range tiles {
			for octant, count := range tile.Children {
				if count > 0 {
					wanted = append(wanted, wire.TileID{Layer: id, Key: tile.Key + strconv.Itoa(octant)})
				}
			}
			for cell := range slices.Chunk(tile.Cells, 4) {
				if tile.Level == 0 {
					cells[tile.Corner.Add(geom.Vec3{float64(cell[0]), float64(cell[1]), float64(cell[2])}.Scale(tile.CellSize))] = true
				}
			}
		}
	}
	return cells
}

func TestANewSizeReachesEveryClientAsTheExactCells(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		d := newDesk(t, dev, defaultLimits)
		d.open(saved(t, "hills.ply", hills(onMap)))
		other, stale := d.another(), d.Scene.Model
		d.do("voxelize", wire.Request{Size: 1.0 / 16})
		root, err := other.FirstLevel(stale)
		check(t, err)
		s, want := other.Scene, cellsOf(hills(onMap), 1.0/16)
		if root.Model != s.Model || root.Level != 2 || s.Size != 1.0/16 || s.Layers[0].Voxels != len(want) || s.Device.ID != dev.Info().ID {
			t.Errorf("got the root %+v of %+v; want %d voxels", root.Tile, s, len(want))
		}
		if got := other.exactCells(1); !maps.Equal(got, want) {
			t.Errorf("the tiles hold %d cells that are not the %d of the points", len(got), len(want))
		}
		if tiles, err := other.Tiles(stale, wire.TileID{Layer: 1, Key: layer.RootKey}); len(tiles) > 0 || err != nil {
			t.Errorf("a stale model gave %d tiles and %v", len(tiles), err)
		}
		sum, sorts := 0.0, false
		for _, stage := range s.Timings.Stages {
			sum, sorts = sum+stage.Seconds, sorts || strings.HasPrefix(stage.Name, "sort")
		}
		if s.Timings.Points != 192*192 || sum < s.Timings.Seconds*0.999 || sum <= 0 || sorts != slices.Contains(s.Device.Features, "timestamps") {
			t.Errorf("the timings are %+v", s.Timings)
		}
	})
}

func TestPushedTilesKeepWithinTheirBudget(t *testing.T) {
	limits := defaultLimits
	limits.PreviewVoxels = 12000
	d := newDesk(t, openDevice(t, "cpu"), limits)
	d.open(saved(t, "hills.ply", hills(geom.Vec3{})))
	d.do("clip", wire.Request{})
	var keys []string
	cells := 0
	for _, frame := range d.collect("voxelize", wire.Request{Size: 1.0 / 16}) {
		if tile, err := viewerclient.DecodeTile(frame); err == nil {
			keys, cells = append(keys, tile.Key), cells+len(tile.Cells)/4
		}
	}
	if len(keys) < 2 || keys[0] != layer.RootKey || cells > limits.PreviewVoxels {
		t.Errorf("%d cells were pushed, in %q", cells, keys)
	}
}

func TestSwitchingDevicesKeepsTheScene(t *testing.T) {
	devicetest.Segmented(t) // It skips or fails as other tests do where there is no adapter.
	d := deskWith(t, saved(t, "hills.ply", hills(onMap)))
	check(t, d.AwaitScene(func(s wire.Scene) bool { return len(s.Devices) > 1 }))
	want := d.exactCells(1)
	for _, id := range []string{d.Scene.Devices[0].ID, "cpu"} {
		d.do("use_device", wire.Request{Device: id})
		if got := d.exactCells(1); d.Scene.Device.ID != id || !maps.Equal(got, want) {
			t.Errorf("asked for %s, the scene is on %s with %d of %d cells", id, d.Scene.Device.ID, len(got), len(want))
		}
	}
}

func TestAFailedBuildKeepsTheModel(t *testing.T) {
	d := deskWith(t, saved(t, "hills.ply", hills(geom.Vec3{})))
	// At the size that the viewer was started with, these are too many cells apart.
	wide := saved(t, "wide.ply", geom.NewCloud([]float64{0, 0, 0, 1e9, 0, 0}))
	if err := d.handler.AddFiles(t.Context(), wide); err == nil {
		t.Fatal("the file was taken")
	}
	hitMap, err := d.Cast(fromAbove(geom.Vec3{}), "shaded", "draft")
	check(t, err)
	if layers := d.Scene.Layers; hitMap.Model != 1 || len(layers) != 2 || layers[1].State != wire.Failed ||
		!strings.HasPrefix(layers[1].Error, "wide.ply: ") || strings.Contains(layers[1].Error, filepath.Dir(wide)) {
		t.Errorf("model %d has the layers %+v", hitMap.Model, layers)
	}
	if d.do("remove_layer", wire.Request{Layer: 2}); len(d.Scene.Layers) != 1 {
		t.Errorf("the failed layer is still among %+v", d.Scene.Layers)
	}
}

// stalling yields the hills as half of its points, and then waits to be cancelled.
type stalling struct{}

func (stalling) Len() int { return 2 * hills(geom.Vec3{}).Len() }

func (stalling) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		if yield(hills(geom.Vec3{}), nil) {
			<-ctx.Done()
			yield(nil, ctx.Err())
		}
	}
}

func TestALoadingLayerShowsProgressHoldsUpNoOtherAndCanBeCancelled(t *testing.T) {
	limits := defaultLimits
	limits.Layers = 2
	d, added := newDesk(t, openDevice(t, "cpu"), limits), make(chan error, 1)
	go func() { added <- d.handler.AddCloud(t.Context(), "slow", stalling{}) }()
	check(t, d.AwaitScene(func(s wire.Scene) bool { return len(s.Layers) == 1 && s.Layers[0].Progress == 0.5 }))
	d.open(saved(t, "floor.obj", floor(geom.Vec3{})))
	if layers := d.Scene.Layers; layers[0].State != wire.Loading || layers[1].State != wire.Ready {
		t.Errorf("the layers are %+v", layers)
	}
	if status, answer := exchange(t, http.MethodPost, d.url+"upload?name=a.xyz", "0 0 0"); status != http.StatusConflict || !strings.Contains(answer, "at most 2 layers") {
		t.Errorf("a third layer got %d: %s", status, answer)
	}
	d.do("remove_layer", wire.Request{Layer: 1})
	if err := <-added; err != nil || len(d.Scene.Layers) != 1 || d.Scene.Layers[0].Name != "floor.obj" {
		t.Errorf("cancelling gave %v and left %+v", err, d.Scene.Layers)
	}
}

func TestSettingsFollowTheLayersThatAreShown(t *testing.T) {
	cloud := hills(geom.Vec3{})
	cloud.Attributes = []geom.NamedArray{{Name: "warmth", Array: geom.NewArray(slices.Clone(cloud.Colors[:cloud.Len()]), cloud.Len())}}
	d := deskWith(t, saved(t, "hills.ply", cloud), saved(t, "floor.ply", floor(geom.Vec3{0, 0, -3})))
	d.do("color", wire.Request{By: "warmth"})
	d.do("orient", wire.Request{Up: geom.Vec3{0, 2, 0}})
	d.do("clip", wire.Request{Box: &wire.Box{Max: geom.Vec3{1, 1, 1}}})
	if s := d.Scene; s.Legend == nil || s.Legend.Title != "warmth" || s.Up != (geom.Vec3{0, 1, 0}) || s.Home.Up != s.Up || s.Bounds.Min[2] != -3 {
		t.Errorf("the scene is %+v", s)
	}
	d.do("show_layer", wire.Request{Layer: 1})
	if s := d.Scene; s.Color != "auto" || s.Layers[0].Visible || s.Bounds != (wire.Box{Min: geom.Vec3{0, 0, -3}, Max: geom.Vec3{12, 12, -3}}) {
		t.Errorf("without the cloud the scene is %+v", s)
	}
	d.do("remove_layer", wire.Request{Layer: 2})
	_, err := d.Cast(fromAbove(geom.Vec3{}), "id", "")
	if d.requireRefusal(err, "no layer is shown"); d.Scene.Model != 0 || d.Scene.Clip == nil {
		t.Errorf("with nothing shown the scene is %+v", d.Scene)
	}
	if d.do("remove_layer", wire.Request{Layer: 1}); d.Scene.Clip != nil || len(d.Scene.Layers) != 0 {
		t.Errorf("the empty scene is %+v", d.Scene)
	}
}

func TestLayersWithoutPointsAreListed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "void.xyz")
	check(t, os.WriteFile(path, []byte("nan nan nan\n"), 0o600))
	d := deskWith(t, path, saved(t, "empty.ply", geom.NewCloud[float32](nil)))
	hitMap, err := d.Cast(fromAbove(geom.Vec3{}), "depth", "")
	check(t, err)
	if layers := d.Scene.Layers; len(layers) != 2 || layers[0].Points != 1 || layers[0].Voxels+layers[1].Voxels != 0 || !math.IsInf(float64(slices.Min(hitMap.Depth)), 1) {
		t.Errorf("the layers are %+v", layers)
	}
}

func TestDownloadsSayWhyThereIsNone(t *testing.T) {
	d := deskWith(t, saved(t, "floor.ply", floor(geom.Vec3{})))
	for route, words := range map[string]string{
		"grid?layer=1&format=npz": "floor.ply is a mesh", "grid?layer=2&format=npz": "no layer 2", "grid?layer=1&format=../x": "npz, ply or binvox",
		"hit-map": "JSON", "hit-map?camera={}": "0x0",
	} {
		if status, answer := exchange(t, http.MethodGet, d.url+route, ""); status != http.StatusBadRequest || !strings.Contains(answer, words) {
			t.Errorf("%s gave %d: %s", route, status, answer)
		}
	}
}
