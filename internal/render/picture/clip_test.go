package picture

import (
	"math"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raycast"
)

func TestAClippedSceneLooksLikeOneWithoutTheRest(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, origin := range []geom.Vec3{{}, {700000, 5000000, 100}} {
			at := func(x, y, z float64) geom.Vec3 { return origin.Add(geom.Vec3{x, y, z}) }
			// The box cuts the tower's top and side along faces of its voxels, and has the floor's triangles in its own
			// bottom. A roof and a wall, which touches it, would cast shadows into it.
			clip := geom.Box{Min: at(-5, -5, 0), Max: at(5, 2, 2)}
			floor := func(north float64) *geom.Mesh {
				corners := [][3]float64{at(-4, -4, 0), at(4, -4, 0), at(-4, north, 0), at(4, north, 0)}
				var xyz []float64
				for _, corner := range corners {
					xyz = append(xyz, corner[:]...)
				}
				return &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: []uint32{0, 1, 2, 2, 1, 3}}
			}
			view := orbit(150, 96, 70)
			view.eye = view.eye.Add(origin)
			shoot := func(clip *geom.Box, parts ...*geom.Mesh) *Frame {
				scene, survey := stage(t, dev, parts...)
				return frameOf(t, must(NewStudio(t.Context(), scene, survey, Style{Mode: Shaded, Sun: geom.Vec3{1, -1, 2}, Clip: clip}, []View{view})), view, Fine)
			}
			want := shoot(nil, floor(2), solid(at(-1, 0, 0), at(1, 2, 2)))
			got := shoot(&clip, floor(4), solid(at(-1, 0, 0), at(1, 3, 4)), boxMesh(at(-3, -5, 3), at(4, 0, 3.5)), solid(at(-3, -6, 0), at(3, -5, 2)))
			if share := differing(want, got, 2); share > 0.003 {
				t.Errorf("at %v, %g of the pixels differ", origin, share)
			}
		}
	})
}

func TestClipWindowFindsWhatAClippedPictureShows(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		scene, survey := stage(t, dev, yard()...)
		clip := &geom.Box{Min: geom.Vec3{-2.1, -1.3, -1}, Max: geom.Vec3{2.2, 1.4, 1.6}}
		for _, view := range []View{orbit(25, 12, 9), plan(geom.Vec3{}).thumbnail(100)} {
			frame := frameOf(t, must(NewStudio(t.Context(), scene, survey, Style{Mode: Normal, Clip: clip}, []View{view})), view, Fine)
			hits := 0
			for i, want := range frame.Depth {
				origin, direction := view.Ray(float64(i%view.Width)+0.5, float64(i/view.Width)+0.5)
				rays := raycast.FromArray(geom.NewArray(float32s(origin, direction), 1, 6))
				got := must(scene.Cast(t.Context(), rays, raycast.CastOptions{Window: ClipWindow(clip, origin, direction), Fields: raycast.FieldT})).T[0]
				if got != want && !(math.Abs(float64(got-want)) < 1e-3) {
					t.Errorf("pixel %d has depth %g, and its ray hits at %g", i, want, got)
				}
				if IsHit(got) {
					hits++
				}
			}
			if hits < 5 || hits > len(frame.Depth)/3 {
				t.Errorf("%d rays hit", hits)
			}
		}
	})
}

func float32s(origin, direction geom.Vec3) (values []float32) {
	for _, x := range append(origin[:], direction[:]...) {
		values = append(values, float32(x))
	}
	return values
}
