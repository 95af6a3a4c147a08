package fusion_test

import (
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raycast"
)

func TestFusingGoesOnFromASavedVolume(t *testing.T) {
	frames := roughFrames(t, geom.Vec3{500000, 4000000, 30}, 4)
	options := fusion.Options{Size: 0.05, Color: true, Georeference: &geom.Georeference{Unit: "foot"}}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		path := filepath.Join(t.TempDir(), "volume.npz")
		half, err := volumeOfFrames(t, dev, options, frames[:2]...).Read(t.Context())
		if err := errors.Join(err, format.Write(t.Context(), path, half)); err != nil {
			t.Fatal(err)
		}
		saved, err := format.ReadVolume(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		resumed, err := fusion.VolumeFrom(t.Context(), dev, saved)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = resumed.Close() }()
		fusing := resumed.Integrate(t.Context(), frames[2:]...)
		got, reading := resumed.Read(t.Context())
		want, err := volumeOfFrames(t, dev, options, frames...).Read(t.Context())
		if err := errors.Join(fusing, reading, err); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(got, want) || got.FirstCamera.Position != frames[0].Camera.Eye || got.Georeference.Unit != "foot" {
			t.Errorf("got %d blocks, seen first from %v, which are not the %d that were fused at once", len(got.Blocks), got.FirstCamera, len(want.Blocks))
		}
	})
}

func TestAVolumeStandsInASceneBesideAMesh(t *testing.T) {
	frames := exactSphere(1).framesAround(t, geom.Vec3{}, 8, 96, 96)
	floor := &geom.Mesh{Vertices: *geom.NewCloud([]float32{-9, -9, -2, 9, -9, -2, 0, 9, -2}), Triangles: []uint32{0, 1, 2}}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		volume := volumeOfFrames(t, dev, fusion.Options{Size: 0.1}, frames...)
		scene, err := raycast.NewScene(t.Context(), dev, floor, volume)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = scene.Close() }()
		if box := volume.Bounds(); box.Min[0] > -1 || box.Max[0] < 1 || box.Size()[0] > 4 {
			t.Errorf("the bounds are %v", box)
		}
		_ = volume.Close()
		hits, err := scene.Cast(t.Context(), raycast.FromArray(geom.NewArray([]float32{3, 0, 5, 0, 0, -1, 0.02, 0.03, 5, 0, 0, -1}, 2, 6)), raycast.CastOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if hits.GeometryIDs[0] != 0 || hits.GeometryIDs[1] != 1 || hits.T[1] < 3.95 || hits.T[1] > 4.05 || hits.Normals[5] < 0.9 {
			t.Errorf("hit %v at %v with the normals %v", hits.GeometryIDs, hits.T, hits.Normals)
		}
		_, err = raycast.NewScene(t.Context(), dev, floor, volume)
		if bad, ok := errors.AsType[*raycast.GeometryError](err); !ok || bad.ID != 1 {
			t.Errorf("a closed volume gave %v", err)
		}
	})
}

func TestTheFirstCameraSaysWhichWayIsUp(t *testing.T) {
	dev := openDevice(t, engine.Options{Device: "cpu"})
	for want, up := range map[geom.Frame]geom.Vec3{geom.WorldFrame: {0, 0, 1}, geom.CameraFrame: {0, -1, 0}, geom.YUpFrame: {0, 1, 0}} {
		camera, err := geom.LookAt(geom.Vec3{}, geom.Vec3{1, 0.2, 0.2}, up, 60, 4, 4)
		if err != nil {
			t.Fatal(err)
		}
		mesh, err := volumeOfFrames(t, dev, fusion.Options{Size: 0.1}, fusion.Frame{Camera: camera, FloatDepth: slices.Repeat([]float32{1}, 16)}).Mesh(t.Context(), fusion.MeshOptions{})
		if err != nil || mesh.Vertices.Frame != want {
			t.Errorf("with %v up, got %v and %v", up, mesh, err)
		}
	}
}
