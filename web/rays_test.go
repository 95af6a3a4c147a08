package web

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/viewer/wire"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// pairOverFloor has two points in one voxel, whose top is at 2.0625, above a floor at 0.
func pairOverFloor(t *testing.T) desk {
	x, y := onMap[0]+3, onMap[1]+9
	pair := geom.NewCloud([]float64{x, y, 2, x + 0.02, y + 0.04, 2})
	return deskWith(t, saved(t, "pair.ply", pair), saved(t, "floor.ply", floor(onMap)))
}

func (d desk) pick(x, y float64) *layer.Pick {
	return headerOf[wire.Picked](d.t, d.do("pick", wire.Request{Camera: fromAbove(onMap), X: x, Y: y})).Hit
}

func isNear(a, b geom.Vec3) bool { return a.Sub(b).Length() < 1e-4 }

func TestPicksGiveMapCoordinatesAndObeyTheClipBox(t *testing.T) {
	d := pairOverFloor(t)
	if hit := d.pick(24, 24); hit == nil || hit.Layer != 1 || hit.Count != 2 ||
		!isNear(hit.Position, onMap.Add(geom.Vec3{3, 9, 2.0625})) || !isNear(hit.Point, onMap.Add(geom.Vec3{3.01, 9.02, 2})) {
		t.Errorf("the pair was picked as %+v", hit)
	}
	requireFloor := func() {
		t.Helper()
		if hit := d.pick(24, 24); hit == nil || hit.Layer != 2 || hit.Triangle == nil || *hit.Triangle != 1 || !isNear(hit.Point, onMap.Add(geom.Vec3{3, 9, 0})) {
			t.Errorf("the floor was picked as %+v", hit)
		}
	}
	d.do("clip", wire.Request{Box: &wire.Box{Min: onMap.Add(geom.Vec3{0, 0, -1}), Max: onMap.Add(geom.Vec3{6, 12, 1})}})
	requireFloor()
	if hit := d.pick(72, 24); hit != nil {
		t.Errorf("outside the box, %+v was picked", hit)
	}
	hitMap, err := d.Cast(fromAbove(onMap), "depth", "")
	check(t, err)
	for i, depth := range hitMap.Depth {
		if inside := i%96 < 48; inside != (math.Abs(float64(depth)-10) < 1e-4) {
			t.Fatalf("pixel %d, %d has the depth %g", i%96, i/96, depth)
		}
	}
	if hitMap.Near > 10.001 || hitMap.Far < 9.999 || len(hitMap.Ramp) < 2 || hitMap.Rays < 96*96 || hitMap.Quality != "fine" {
		t.Errorf("the header is %+v", hitMap.HitMap)
	}
	d.do("clip", wire.Request{})
	d.do("show_layer", wire.Request{Layer: 1})
	requireFloor()
}

func TestAMeshIsSentAroundItsOwnOrigin(t *testing.T) {
	d, want := pairOverFloor(t), floor(onMap)
	frame := d.do("mesh", wire.Request{Model: d.Scene.Model, Layer: 2})
	for i := range 4 {
		if got := headerOf[wire.Mesh](t, frame).Origin.Add(vectorAt(valuesOf[float32](t, frame, "position"), i)); got != want.Vertices.Point(i) {
			t.Errorf("vertex %d is %v", i, got)
		}
	}
	if got := valuesOf[uint32](t, frame, "triangle"); !slices.Equal(got, want.Triangles) || len(valuesOf[uint8](t, frame, "color")) != 16 || d.Scene.Layers[1].DrawnAs != "mesh" {
		t.Errorf("the triangles are %v", got)
	}
	if stale := d.do("mesh", wire.Request{Model: 1, Layer: 2}); stale.Type != "done" {
		t.Errorf("a stale model gave %s", stale.Header)
	}
}

// sweepOf returns the last sweep before a request is done.
func (d desk) sweepOf(kind string, request wire.Request) (wire.Sweep, wire.Frame) {
	d.t.Helper()
	for _, frame := range slices.Backward(d.collect(kind, request)) {
		if frame.Type == "sweep" {
			return headerOf[wire.Sweep](d.t, frame), frame
		}
	}
	d.t.Fatalf("%s brought no sweep", kind)
	return wire.Sweep{}, wire.Frame{}
}

func scanHills(t *testing.T, size float64, lidar geom.Lidar) *geom.Cloud {
	dev := openDevice(t, "cpu")
	grid, err := voxel.NewGrid(t.Context(), dev, hills(onMap), voxel.GridOptions{Size: size})
	check(t, err)
	scene, err := raycast.NewScene(t.Context(), dev, grid)
	check(t, err)
	cloud, err := scene.Scan(t.Context(), lidar)
	check(t, err)
	return cloud
}

func TestASweepIsTheScanOfThePresentModel(t *testing.T) {
	d := deskWith(t, saved(t, "hills.ply", hills(onMap)))
	lidar, err := geom.LidarPreset("vlp16")
	check(t, err)
	lidar.Pose = geom.Pose{Rotation: geom.Mat3{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}, Position: onMap.Add(geom.Vec3{3, 5, 1.3})}
	requireScan := func(kind string, request wire.Request) {
		t.Helper()
		sweep, frame := d.sweepOf(kind, request)
		want, ranges, offsets := scanHills(t, d.Scene.Size, lidar), valuesOf[float32](t, frame, "range"), valuesOf[float32](t, frame, "offset")
		if sweep.Returns != want.Len() || want.Len() < 1000 || len(offsets) != 3*want.Len() || sweep.Elevations[0] != 15 || sweep.Model != d.Scene.Model {
			t.Fatalf("got %+v; want %d returns", sweep, want.Len())
		}
		points := map[int]geom.Vec3{}
		for pixel, distance := range ranges {
			if !math.IsInf(float64(distance), 1) {
				points[pixel] = lidar.Pose.Position.Add(vectorAt(offsets, len(points)))
			}
		}
		for i, distance := range attributeOf[float32](want, "range") {
			pixel := (15-int(attributeOf[uint16](want, "ring")[i]))*1800 + int(attributeOf[uint32](want, "column")[i])
			if math.Abs(float64(ranges[pixel]-distance)) > 1e-4 || !isNear(points[pixel], want.Point(i)) {
				t.Fatalf("return %d is %v at %g; want %v at %g", i, points[pixel], ranges[pixel], want.Point(i), distance)
			}
		}
	}
	requireScan("sensor", wire.Request{Sensor: &wire.Sensor{Kind: "lidar", Model: "vlp16", Position: lidar.Pose.Position, Yaw: 90}})
	requireScan("voxelize", wire.Request{Size: 0.25})
	if sweep, _ := d.sweepOf("show_layer", wire.Request{Layer: 1}); sweep.Returns != 0 || sweep.Sensor == nil {
		t.Errorf("with nothing shown the sweep is %+v", sweep)
	}
	if sweep, _ := d.sweepOf("sensor", wire.Request{}); sweep.Sensor != nil || d.Scene.Sensor != nil {
		t.Errorf("without a sensor the sweep is %+v", sweep)
	}
}

func TestReachHasTheRangeThroughTheMiddleOfEachCell(t *testing.T) {
	d := deskWith(t, saved(t, "floor.ply", floor(onMap)))
	sweep, frame := d.sweepOf("sensor", wire.Request{Sensor: &wire.Sensor{Kind: "lidar", Model: "vlp16", Position: onMap.Add(geom.Vec3{1, 2, 1}), Yaw: 33}})
	for i, got := range valuesOf[float32](t, frame, "reach") {
		azimuth := 2 * math.Pi * (float64(i%sweep.ReachWidth) + 0.5) / float64(sweep.ReachWidth)
		elevation := (15 - 30*(float64(i/sweep.ReachWidth)+0.5)/float64(sweep.ReachHeight)) * math.Pi / 180
		want := -1 / math.Sin(elevation)
		x, y := 1+want*math.Cos(elevation)*math.Cos(azimuth), 2+want*math.Cos(elevation)*math.Sin(azimuth)
		inside := min(x, y, 12-x, 12-y)
		if want < 0 || inside < 0 {
			want = 100
		}
		if math.Abs(inside) > 1e-3 && math.Abs(float64(got)-want) > 1e-3 {
			t.Fatalf("cell %d reaches %g; want %g", i, got, want)
		}
	}
}

func TestACameraSensorReturnsThePointsThatItSees(t *testing.T) {
	d := deskWith(t, saved(t, "floor.ply", floor(onMap)))
	camera := fromAbove(onMap)
	camera.PixelSize, camera.FOV, camera.Width, camera.Height = 0, 90, 4, 2
	sweep, frame := d.sweepOf("sensor", wire.Request{Sensor: &wire.Sensor{Kind: "camera", Camera: camera}})
	offsets := valuesOf[float32](t, frame, "offset")
	if sweep.Returns != 4 || sweep.Sensor.Position != camera.Eye || !isNear(vectorAt(offsets, 0), geom.Vec3{-2.5, 2.5, -10}) || !isNear(vectorAt(offsets, 3), geom.Vec3{2.5, -2.5, -10}) {
		t.Errorf("got %+v with the offsets %v", sweep, offsets)
	}
}

func TestDropAlphaKeepsEachPixelsColour(t *testing.T) {
	if got := dropAlpha([]uint8{1, 2, 3, 255, 4, 5, 6, 255, 7, 8, 9, 255}); !slices.Equal(got, []uint8{1, 2, 3, 4, 5, 6, 7, 8, 9}) {
		t.Errorf("got %v", got)
	}
}

func TestATileWithoutColoursDarkensNoVoxelInTheViewer(t *testing.T) {
	x, y, folder := onMap[0]+3, onMap[1]+9, t.TempDir()
	red := geom.NewCloud([]float64{x, y, 2})
	red.Colors = []float32{1, 0, 0}
	check(t, format.Write(t.Context(), filepath.Join(folder, "a.ply"), red))
	check(t, format.Write(t.Context(), filepath.Join(folder, "b.ply"), geom.NewCloud([]float64{x + 0.02, y + 0.04, 2})))
	if hit := deskWith(t, folder).pick(24, 24); hit == nil || hit.Color != [3]uint8{255, 0, 0} {
		t.Errorf("picked %+v, want a red voxel", hit)
	}
}
