package web

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// surveyed is hills whose intensity is a point's row. Only its last point is water, and only its first is withheld.
func surveyed(corner geom.Vec3) *geom.Cloud {
	cloud := hills(corner)
	n := cloud.Len()
	rows, classes, withheld := make([]uint16, n), slices.Repeat([]uint8{2}, n), make([]uint8, n)
	for row := range rows {
		rows[row] = uint16(row)
	}
	classes[n-1], withheld[0] = 9, 1
	cloud.Attributes = []geom.NamedArray{
		{Name: "intensity", Array: geom.NewArray(rows, n)}, {Name: "classification", Array: geom.NewArray(classes, n)}, {Name: "withheld", Array: geom.NewArray(withheld, n)},
	}
	return cloud
}

func (d desk) awaitIndexes() {
	d.t.Helper()
	check(d.t, d.AwaitScene(func(s wire.Scene) bool {
		return !s.Busy && !slices.ContainsFunc(s.Layers, func(l wire.Layer) bool { return l.Indexing != nil })
	}))
}

// allNodes returns the colour of each of a layer's real points.
func (d desk) allNodes(id int) map[geom.Vec3]string {
	d.t.Helper()
	colors := map[geom.Vec3]string{}
	for keys := []string{"r"}; len(keys) > 0; keys = keys[1:] {
		nodes, err := d.Nodes(id, keys[0])
		check(d.t, err)
		node := nodes[0]
		for i := range node.Len() {
			colors[node.Point(i)] = fmt.Sprintf("#%x", node.Colors[4*i:][:3])
		}
		for octant, count := range node.Children {
			if count > 0 {
				keys = append(keys, node.Key+strconv.Itoa(octant))
			}
		}
	}
	return colors
}

func TestNodesHoldEachRealPointInItsLayersColours(t *testing.T) {
	cloud := surveyed(onMap)
	d, last := deskWith(t, saved(t, "scan.ply", cloud)), cloud.Point(cloud.Len()-1)
	colors := d.allNodes(1)
	for row := range cloud.Len() {
		if _, has := colors[cloud.Point(row)]; has != (row > 0) {
			t.Fatalf("point %d is among the nodes: %t", row, has)
		}
	}
	if l := d.Scene.Layers[0]; colors[last] != "#fefe80" || l.Sampled || l.Indexing != nil || len(colors) != cloud.Len()-1 {
		t.Errorf("%d points, of which the last is %s, in %+v", len(colors), colors[last], l)
	}
	for by, want := range map[string]func(wire.Layer) string{
		"classification": func(l wire.Layer) string { return l.Legend.Classes[1].Color },
		"intensity":      func(l wire.Layer) string { return l.Legend.Ramp[len(l.Legend.Ramp)-1] },
	} {
		before := d.Scene.Layers[0].Nodes.Revision
		d.do("color", wire.Request{Layer: 1, By: by})
		if l, got := d.Scene.Layers[0], d.allNodes(1)[last]; got != want(l) || l.Nodes.Revision == before {
			t.Errorf("by %s the last point is %s in revision %d, after %d; want %s", by, got, l.Nodes.Revision, before, want(l))
		}
	}
	before := *d.Scene.Layers[0].Nodes
	if d.do("voxelize", wire.Request{Layer: 1, Size: 0.7}); *d.Scene.Layers[0].Nodes != before {
		t.Error("a new voxel size has outdated the nodes")
	}
	d.do("color", wire.Request{Layer: 1, By: "density"})
	camera := fromAbove(onMap)
	point, err := d.PickPoint(camera, 40.1, 50.1, 0.5)
	check(t, err)
	if voxel := headerOf[wire.Picked](t, d.do("pick", wire.Request{Camera: camera, X: 40.1, Y: 50.1})); point.Hit.Color != voxel.Hit.Color {
		t.Errorf("by density a point is %v, and its voxel %v", point.Hit.Color, voxel.Hit.Color)
	}

	_, err = d.Nodes(1, "r8")
	d.requireRefusal(err, "not the key of a node")
	if nodes, err := d.Nodes(1, "r0000000000", "r"); err != nil || len(nodes) != 1 {
		t.Errorf("got %d nodes of which one exists, and %v", len(nodes), err)
	}
	if d.do("show_layer", wire.Request{Layer: 1}); d.Scene.Layers[0].Nodes != nil {
		t.Error("a hidden layer has nodes")
	}
}

func TestAPickFindsTheNearestRealPointThatIsKept(t *testing.T) {
	cloud := surveyed(onMap)
	d := deskWith(t, saved(t, "scan.ply", cloud), saved(t, "floor.ply", floor(onMap.Add(geom.Vec3{0, 0, -3}))))
	const radius = 4.3
	for _, ceiling := range []float64{9, 0.1} {
		d.do("clip", wire.Request{Box: &wire.Box{Min: onMap.Sub(geom.Vec3{1, 1, 9}), Max: onMap.Add(geom.Vec3{13, 13, ceiling})}})
		for x := 5.2; x < 96; x += 17 {
			highest := -3.0
			for row := 1; row < cloud.Len(); row++ {
				if p := cloud.Point(row).Sub(onMap); math.Hypot(p[0]-x/8, p[1]-(12-30.1/8)) <= radius/8 && p[2] <= ceiling {
					highest = max(highest, p[2])
				}
			}
			picked, err := d.PickPoint(fromAbove(onMap), x, 30.1, radius)
			check(t, err)
			hit := picked.Hit
			if hit == nil || math.Abs(hit.Point[2]-highest) > 1e-6 || (hit.Layer == 2) != (highest == -3) {
				t.Fatalf("at %g under %g: picked %+v; want a height of %g", x, ceiling, hit, highest)
			}
			if hit.Layer == 1 && (cloud.Point(int(hit.Attributes[0].Value)) != hit.Point || hit.Attributes[1].Label != "Ground" || hit.RGB == nil) {
				t.Errorf("%+v has not its own values", hit)
			}
		}
	}
	_, err := d.PickPoint(fromAbove(onMap), 1, 1, 1000)
	d.requireRefusal(err, "radius")
}

// tiled writes a survey of 2 by 2 tiles, and a broken one.
func tiled(t *testing.T) (folder string, points int) {
	folder = filepath.Join(t.TempDir(), "survey")
	check(t, os.Mkdir(folder, 0o700))
	for i := range 4 {
		tile := surveyed(onMap.Add(geom.Vec3{12 * float64(i%2), 12 * float64(i/2), 0}))
		check(t, format.Write(t.Context(), filepath.Join(folder, fmt.Sprintf("tile%d.laz", i)), tile))
		points += tile.Len()
	}
	check(t, os.WriteFile(filepath.Join(folder, "broken.laz"), []byte("LASF and no more"), 0o600))
	return folder, points
}

func TestAFolderIsOneLayerWhoseVoxelsAreOfASampleAndWhoseGridIsExact(t *testing.T) {
	folder, points := tiled(t)
	d, whole := deskWith(t), deskWith(t, filepath.Join(folder, "tile*.laz"))
	d.handler.scene.pointLimits = pointLimits{atOnce: 100, first: 100, held: 100_000, heldBytes: 1 << 30}
	d.open(folder)
	d.awaitIndexes()
	l := d.Scene.Layers[0]
	if notes := strings.Join(l.Notes, "\n"); len(d.Scene.Layers) != 1 || l.Name != "survey" || !l.Sampled || l.Points != points || whole.Scene.Layers[0].Sampled ||
		!strings.Contains(notes, "broken.laz: ") || strings.Contains(notes, folder) || d.Scene.Timings.Points > 100_000 {
		t.Fatalf("the layers are %+v", d.Scene.Layers)
	}
	if got := len(d.allNodes(1)); got != points-4 {
		t.Errorf("the nodes have %d of %d points", got, points-4)
	}
	d.do("color", wire.Request{Layer: 1, By: "classification"})
	if legend := d.Scene.Layers[0].Legend; len(legend.Classes) != 2 {
		t.Errorf("the legend lacks the rare class: %+v", legend)
	}
	for _, each := range []desk{d, whole} {
		each.do("voxelize", wire.Request{Size: 0.3})
	}
	if got, want := d.savedGrid(), whole.savedGrid(); !reflect.DeepEqual(got.Index, want.Index) || !reflect.DeepEqual(got.Counts, want.Counts) {
		t.Errorf("the saved grid has %d voxels, and that of all points %d", got.Len(), want.Len())
	}
	view := wire.Request{Of: "view", Camera: fromAbove(onMap)}
	if line := headerOf[wire.Command](t, d.do("command", view)).Line; strings.Count(line, filepath.Join(folder, "tile")) != 4 || strings.Contains(line, "broken") {
		t.Errorf("with a broken tile, the command is %s", line)
	}
	check(t, os.Remove(filepath.Join(folder, "broken.laz")))
	if line := headerOf[wire.Command](t, deskWith(t, folder).do("command", view)).Line; !strings.Contains(line, folder+" ") {
		t.Errorf("the command is %s", line)
	}
}

func TestFilesThatAreNoTilesStayLayersOfTheirOwn(t *testing.T) {
	folder := t.TempDir()
	for i, name := range []string{"las/autzen-utm.las", "las/epsg_4326.las"} {
		content, err := os.ReadFile(sharedtest.Path(t, "data/"+name))
		check(t, err)
		check(t, os.WriteFile(filepath.Join(folder, strconv.Itoa(i)+filepath.Ext(name)), content, 0o600))
	}
	check(t, format.Write(t.Context(), filepath.Join(folder, "floor.ply"), floor(onMap)))
	d := deskWith(t)
	d.handler.scene.options.Size = 0
	if d.open(folder); len(d.Scene.Layers) != 3 || slices.ContainsFunc(d.Scene.Layers, func(l wire.Layer) bool { return l.State != wire.Ready }) {
		t.Errorf("two coordinate systems and a mesh give %+v", d.Scene.Layers)
	}
	for name, c := range map[string]struct {
		second *geom.Cloud
		layers int
	}{"far.las": {hills(geom.Vec3{900, 0, 0}), 2}, "other.ply": {surveyed(geom.Vec3{12, 0, 0}), 2}, "next.ply": {hills(geom.Vec3{12, 0, 0}), 1}} {
		folder := filepath.Dir(saved(t, name, c.second))
		check(t, format.Write(t.Context(), filepath.Join(folder, "first"+filepath.Ext(name)), hills(geom.Vec3{})))
		if layers := deskWith(t, folder).Scene.Layers; len(layers) != c.layers {
			t.Errorf("with %s there are %d layers; want %d", name, len(layers), c.layers)
		}
	}
}

func TestACloudIsSampledOnADeviceWithoutRoomAndWholeOnOneWithIt(t *testing.T) {
	dev, err := engine.Open(t.Context(), engine.Options{Device: "gpu", Memory: 4 << 20})
	if err != nil {
		sharedtest.Missing(t, "a GPU", err)
	}
	t.Cleanup(func() { check(t, dev.Close()) })
	d := newDesk(t, dev, defaultLimits)
	d.open(saved(t, "scan.ply", surveyed(geom.Vec3{})))
	d.awaitIndexes()
	for _, device := range []string{"cpu", dev.Info().ID} {
		d.do("use_device", wire.Request{Device: device})
		voxel := headerOf[wire.Picked](t, d.do("pick", wire.Request{Camera: fromAbove(geom.Vec3{}), X: 40.5, Y: 50.5}))
		if l := d.Scene.Layers[0]; l.Sampled == (device == "cpu") || voxel.Hit == nil {
			t.Errorf("on %s the layer is %+v, and a pick gives %+v", device, l, voxel.Hit)
		}
	}
}

// large has too many points to be indexed in memory.
func large() *geom.Cloud {
	const side = 1050
	xyz := make([]float32, 0, 3*side*side)
	for i := range side * side {
		xyz = append(xyz, float32(i%side), float32(i/side), float32(i%7)/8)
	}
	return geom.NewCloud(xyz)
}

func TestALargeFileSharpensAndOnlyItsIndexIsKept(t *testing.T) {
	cloud := large()
	path, d := saved(t, "large.ply", cloud), deskWith(t)
	s := d.handler.scene
	s.options.Size, s.pointLimits.first, s.pointLimits.held = 0, 1, 400_000
	entries := func() int {
		found, err := filepath.Glob(filepath.Join(s.options.CacheFolder, "v*"))
		check(t, err)
		return len(found)
	}
	d.open(path)
	d.awaitIndexes()
	content, err := os.ReadFile(path)
	check(t, err)
	upload := filepath.Join(t.TempDir(), "upload.ply")
	check(t, os.WriteFile(upload, content, 0o600))
	d.handler.addUpload("upload.ply", upload, func() {})
	check(t, d.AwaitScene(func(s wire.Scene) bool { return len(s.Layers) == 2 && s.Layers[1].State == wire.Ready }))
	d.awaitIndexes()
	l := d.Scene.Layers[0]
	root, err := d.Nodes(1, "r")
	check(t, err)
	if !l.Sampled || l.Points != cloud.Len() || l.Bounds.Max != (geom.Vec3{1049, 1049, 0.75}) || d.Scene.Timings.Points <= root[0].Len() || entries() != 2 {
		t.Errorf("with %d entries in the cache, %+v has voxels of %d points", entries(), l, d.Scene.Timings.Points)
	}
	if check(t, d.handler.Close()); entries() != 1 {
		t.Errorf("%d entries stay in the cache; want the file's, and not the upload's", entries())
	}
}

func TestVoxelsFollowAGrowingIndexOnlyAfterARest(t *testing.T) {
	rested, tired := &follower{}, &follower{rested: time.Now().Add(time.Hour)}
	if !rested.isDue(firstSample, firstSample) || tired.isDue(firstSample, firstSample) || !tired.isDue(firstSample, allLevels) ||
		rested.isDue(finished, firstSample) || (&follower{failed: finished}).isDue(allLevels, finished) {
		t.Error("voxels are made when they are not due, or are not when they are")
	}
}

func TestACOPCFileIsItsOwnIndex(t *testing.T) {
	cloud, d := surveyed(onMap), deskWith(t)
	d.handler.scene.pointLimits.atOnce = 100
	d.open(saved(t, "scan.copc.laz", cloud))
	d.awaitIndexes()
	if l, got := d.Scene.Layers[0], len(d.allNodes(1)); l.Sampled || got != cloud.Len()-1 || l.Points != got {
		t.Errorf("the nodes have %d points of %+v", got, l)
	}
}
