package picture

import (
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func TestGentleSlopesShowNoStepsAndWallsStayCrisp(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		ground := func(x, y float64) float64 { return 0.16*x + 0.11*y }
		var xyz []float64
		for x := -11.95; x < 12; x += 0.1 {
			for y := -11.95; y < 12; y += 0.1 {
				xyz = append(xyz, x, y, ground(x, y))
			}
		}
		xyz = append(xyz, solid(geom.Vec3{4, 4, 0}, geom.Vec3{7, 7, 4}).Vertices.Points.Data.([]float64)...)
		scene, survey := stage(t, dev, &geom.Mesh{Vertices: *geom.NewCloud(xyz)})
		view := PinholeView(must(geom.LookAt(geom.Vec3{0, -8, 11}, geom.Vec3{3, 3, 2}, geom.Vec3{0, 0, 1}, 55, 96, 96)))
		studio := must(NewStudio(t.Context(), scene, survey, Style{Mode: Shaded, Sun: geom.Vec3{1, 0.2, 1}}, []View{view}))
		faces := frameOf(t, must(NewStudio(t.Context(), scene, survey, Style{Mode: Normal}, []View{view})), view, Draft).Color
		for _, quality := range []Quality{Draft, Fine} {
			frame := frameOf(t, studio, view, quality)
			var open, roof, wall []int
			for i, depth := range frame.Depth {
				origin, direction := view.Ray(float64(i%96)+0.5, float64(i/96)+0.5)
				p, level := origin.Add(direction.Scale(float64(depth))), int(frame.Color[4*i+1])
				switch {
				case !IsHit(depth):
				case p[1] < 1 && math.Abs(p[0]) < 8:
					open = append(open, level)
				case p[2] > 3 && faces[4*i+2] == 255:
					roof = append(roof, level)
				case p[0] < 7.5 && p[1] < 5 && p[2] > 2.5 && faces[4*i+1] == 0:
					wall = append(wall, level)
				}
			}
			if len(open) < 1000 || len(roof) < 50 || len(wall) < 50 {
				t.Fatalf("%d pixels show the slope, %d the roof and %d the wall", len(open), len(roof), len(wall))
			}
			if dark, bright := slices.Min(open), slices.Max(open); bright-dark > 20 {
				t.Errorf("in a %s picture an even slope has levels from %d to %d", quality, dark, bright)
			}
			if slices.Min(roof) < slices.Max(wall)+30 {
				t.Errorf("in a %s picture the roof is as dark as %d, and the wall as bright as %d", quality, slices.Min(roof), slices.Max(wall))
			}
		}
	})
}
