package workload

import (
	"errors"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

// slopeFrames are two pictures of a slope from one place, which differ a little.
func slopeFrames(t *testing.T) []fusion.Frame {
	const side = 64
	camera, err := geom.LookAt(geom.Vec3{0.013, 0.021, 0.5}, geom.Vec3{}, geom.Vec3{0, 1, 0}, 30, side, side)
	if err != nil {
		t.Fatal(err)
	}
	frames := []fusion.Frame{{Camera: camera}, {Camera: camera}}
	for i := range frames {
		for pixel := range side * side {
			frames[i].Depth = append(frames[i].Depth, uint16(500+7*i+pixel/side))
			frames[i].Color = append(frames[i].Color, uint8(pixel), uint8(pixel/side), uint8(200*i))
		}
	}
	return frames
}

func TestRoomIsTimedAndChecked(t *testing.T) {
	room := Room(slopeFrames(t), 3)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		report, err := room.Run(t.Context(), dev, room.Prepare())
		if err != nil || len(report.Timings) != 3 || report.Triangles < 1000 || report.Timings[0].Count != 3 {
			t.Fatalf("got %+v, %v", report, err)
		}
		if area := report.Timings[2].Outcome.Sum; area < 0.07 || area > 0.1 {
			t.Errorf("the area is %g", area)
		}
	})
}

func TestRoomsChecksCatchWrongOutput(t *testing.T) {
	frames := slopeFrames(t)
	dev, err := engine.Open(t.Context(), engine.Options{Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dev.Close() })
	volume, err := fuseRoom(t.Context(), dev, frames, 1)
	if err != nil {
		t.Fatal(err)
	}
	for name, spoil := range map[string]func(*tsdf.Host, *geom.Mesh){
		"":               func(*tsdf.Host, *geom.Mesh) {},
		"a lost frame":   func(v *tsdf.Host, _ *geom.Mesh) { v.Weight = slices.Repeat([]float32{1}, len(v.Weight)) },
		"no colours":     func(v *tsdf.Host, m *geom.Mesh) { clear(v.Color); clear(m.Vertices.Colors) },
		"a moved vertex": func(_ *tsdf.Host, m *geom.Mesh) { m.Vertices.Points.Data.([]float64)[302] += 0.002 },
		"a hole":         func(_ *tsdf.Host, m *geom.Mesh) { m.Triangles = m.Triangles[15:] },
	} {
		samples, readErr := opaque.Unwrap(volume).Read(t.Context())
		mesh, meshErr := volume.Mesh(t.Context(), fusion.MeshOptions{})
		if err := errors.Join(readErr, meshErr); err != nil {
			t.Fatal(err)
		}
		spoil(samples, mesh)
		_, err := checkSurface(samples, mesh)
		if err = errors.Join(err, checkSamples(samples, frames, 2)); (err == nil) != (name == "") {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
