package assets

import (
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// drive returns sweeps along the main street, with a real sensor's noise.
func drive(t *testing.T, scene *raycast.Scene) (sweeps []*geom.Cloud) {
	lidar, err := geom.LidarPreset("hdl32")
	if err != nil {
		t.Fatal(err)
	}
	lidar.Columns, lidar.Noise = 1024, 0.02
	for x := -40.0; x <= 40; x += 5 {
		lidar.Pose = geom.Pose{Rotation: geom.Identity(), Position: geom.Vec3{x, 0, 2.5}}
		lidar.Seed++
		sweep, err := scene.Scan(t.Context(), lidar)
		if err != nil {
			t.Fatal(err)
		}
		sweeps = append(sweeps, sweep)
	}
	return sweeps
}

func sceneOf(t *testing.T, dev *engine.Device, mesh *geom.Mesh) *raycast.Scene {
	scene, err := raycast.NewScene(t.Context(), dev, mesh)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = scene.Close() })
	return scene
}

// shareWithin returns that of the points that lie within a distance of a scene.
func shareWithin(t *testing.T, scene *raycast.Scene, xyz []float64, most float64) float64 {
	distances, err := scene.Distance(t.Context(), raycast.PointArray(geom.NewArray(xyz, len(xyz)/3, 3)))
	if err != nil || len(distances) < 1000 {
		t.Fatalf("%d distances, and %v", len(distances), err)
	}
	all := len(distances)
	return float64(len(slices.DeleteFunc(distances, func(d float32) bool { return !(float64(d) <= most) }))) / float64(all)
}

func TestADriveThroughTheTownFusesIntoItsSurface(t *testing.T) {
	const size = 0.2
	cpu, err := engine.Open(t.Context(), engine.Options{Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cpu.Close() })
	model, _ := meshOf(town())
	truth := sceneOf(t, cpu, model)
	sweeps := drive(t, truth)

	// Lace would miss the ground between the rings, so the crossroads are sampled evenly.
	var returns, street []float64
	for _, sweep := range sweeps {
		for row := 0; row < sweep.Len(); row += 16 {
			p := sweep.Point(row)
			returns = append(returns, p[:]...)
		}
	}
	for x := -15.0; x < 1; x += 0.11 {
		for y := -4.0; y < 4; y += 0.11 {
			p := onLand(x, y)
			street = append(street, p[:]...)
		}
	}
	// So is the wall that a house of two storeys turns to it.
	var wall []float64
	house := plots[0]
	for x := house[0] - house[2] + 0.5; x < house[0]+house[2]-0.5; x += 0.07 {
		for z := 1.0; z < 3; z += 0.07 {
			wall = append(wall, x, house[1]-house[3], z)
		}
	}
	volume, err := fusion.NewVolume(t.Context(), cpu, fusion.Options{Size: size})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = volume.Close() }()
	for _, sweep := range sweeps {
		if _, err := volume.IntegrateScan(t.Context(), voxel.Scan{Points: sweep}, fusion.ScanOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	mesh, err := volume.Mesh(t.Context(), fusion.MeshOptions{MinWeight: 1})
	if err != nil {
		t.Fatal(err)
	}
	fused := sceneOf(t, cpu, mesh)
	right, seen, paved := shareWithin(t, truth, mesh.Vertices.Points.Data.([]float64), size), shareWithin(t, fused, returns, size/2), shareWithin(t, fused, street, size/4)
	walled := shareWithin(t, fused, wall, size/2)
	t.Logf("of %d vertices %.4f are right; %.4f of the returns, %.4f of the street and %.4f of the wall are covered", mesh.Vertices.Len(), right, seen, paved, walled)
	if right < 0.95 || seen < 0.9 || paved < 0.99 || walled < 0.99 {
		t.Fail()
	}
}
