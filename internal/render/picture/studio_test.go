package picture

import (
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

const testWidth, testHeight = 160, 120

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func boxMesh(low, high geom.Vec3) *geom.Mesh {
	var xyz []float64
	for corner := range 8 {
		for axis := range 3 {
			xyz = append(xyz, []geom.Vec3{low, high}[corner>>axis&1][axis])
		}
	}
	return &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: []uint32{
		0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5,
	}}
}

// stage returns a scene of meshes, which are light grey unless they have colours, and of clouds at a voxel size of 0.25.
func stage(t testing.TB, dev *engine.Device, parts ...*geom.Mesh) (*raycast.Scene, Survey) {
	t.Helper()
	var geometries []raycast.Geometry
	for _, part := range parts {
		if part.Vertices.Colors == nil {
			part.Vertices.Colors = slices.Repeat([]float32{0.8}, 3*part.Vertices.Len())
		}
		if part.Len() > 0 {
			geometries = append(geometries, part)
			continue
		}
		grid := must(voxel.NewGrid(t.Context(), dev, &part.Vertices, voxel.GridOptions{Size: 0.25}))
		closeLater(t, grid)
		geometries = append(geometries, grid)
	}
	scene := must(raycast.NewScene(t.Context(), dev, geometries...))
	closeLater(t, scene)
	return scene, NewSceneSurvey(parts, geom.Vec3{})
}

func closeLater(t testing.TB, closer io.Closer) {
	t.Cleanup(func() {
		if err := closer.Close(); err != nil {
			t.Error(err)
		}
	})
}

func shootMeshes(t *testing.T, dev *engine.Device, view View, style Style, meshes ...*geom.Mesh) *image.RGBA {
	t.Helper()
	scene, survey := stage(t, dev, meshes...)
	picture, shows, err := must(NewStudio(t.Context(), scene, survey, style, []View{view})).Render(t.Context(), view)
	if err != nil || !shows {
		t.Fatal(shows, err)
	}
	return picture
}

func onCPU(t testing.TB) *engine.Device {
	dev := must(engine.Open(t.Context(), engine.Options{Device: "cpu"}))
	closeLater(t, dev)
	return dev
}

// plan looks down on the square from -5 to 5, with ten pixels a unit.
func plan(center geom.Vec3) View {
	down := geom.Mat3{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}
	return OrthographicView(geom.Orthographic{Width: 100, Height: 100, PixelSize: 0.1, Rotation: down, Eye: center.Add(geom.Vec3{0, 0, 9})})
}

func onPlan(picture *image.RGBA, x, y float64) int {
	return int(picture.RGBAAt(int(50+10*x), int(50-10*y)).G)
}

func TestShadowFallsWhereGeometrySaysAndCornersAreDarker(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, origin := range []geom.Vec3{{}, {700000, 5000000, 100}} {
			box := func(low, high geom.Vec3) *geom.Mesh { return boxMesh(origin.Add(low), origin.Add(high)) }
			// A block of height 2 under a sun at 45 degrees in the west shades the floor from x = 1 to 3.
			picture := shootMeshes(t, dev, plan(origin), Style{Mode: Shaded, Sun: geom.Vec3{-1, 0, 1}, Samples: 32},
				box(geom.Vec3{-6, -6, -1}, geom.Vec3{6, 6, 0}), box(geom.Vec3{-1, -1, 0}, geom.Vec3{1, 1, 2}))
			lit, shadow := onPlan(picture, -4, -4), onPlan(picture, 2.6, 0)
			if shadow > lit-40 || shadow < 60 {
				t.Errorf("at %v the floor is %d in the sun and %d in the shadow", origin, lit, shadow)
			}
			for _, p := range [][2]float64{{3.4, 0}, {2.6, 1.4}, {2.6, -1.4}, {-2.6, 0}} {
				if got := onPlan(picture, p[0], p[1]); got < lit-8 {
					t.Errorf("at %v the floor at %v is %d, but %d in the sun", origin, p, got, lit)
				}
			}
			if corner := onPlan(picture, 1.15, 0); corner > shadow-20 {
				t.Errorf("at %v the shadow is %d at the block's foot and %d further off", origin, corner, shadow)
			}
		}
	})
}

func TestAClosedRoomIsBrightAndHasCorners(t *testing.T) {
	camera := must(geom.LookAt(geom.Vec3{1, 1, 1.5}, geom.Vec3{6, 6, 1.5}, geom.Vec3{0, 0, 1}, 80, testWidth, testHeight))
	picture := shootMeshes(t, onCPU(t), PinholeView(camera), Style{Mode: Shaded}, boxMesh(geom.Vec3{}, geom.Vec3{6, 6, 3}))
	wall, corner := picture.RGBAAt(30, testHeight/2).G, picture.RGBAAt(testWidth/2, testHeight/2).G
	if wall < 160 || wall > 245 || corner > wall-25 {
		t.Errorf("the wall is %d and the corner %d", wall, corner)
	}
}

func TestEdgesAreBlendedAndVertexColoursKept(t *testing.T) {
	// The slab's edge halves column 50.
	slab := boxMesh(geom.Vec3{0.05, -6, -1}, geom.Vec3{6, 6, 0})
	slab.Vertices.Colors = slices.Repeat([]float32{0, 1, 0}, 8)
	picture := shootMeshes(t, onCPU(t), plan(geom.Vec3{}), Style{Mode: Shaded, Background: geom.Vec3{1, 0, 0}}, slab)
	outside, edge, inside := picture.RGBAAt(49, 50), picture.RGBAAt(50, 50), picture.RGBAAt(51, 50)
	if outside != (color.RGBA{255, 0, 0, 255}) || edge.R != 180 || edge.G < 120 || inside.R != 0 || inside.G < 200 {
		t.Errorf("across the edge the pixels are %v, %v and %v", outside, edge, inside)
	}
}

func TestViewsKnowTheRaysThatTheDeviceMakes(t *testing.T) {
	dev := onCPU(t)
	c := must(geom.LookAt(geom.Vec3{1, 2, 3}, geom.Vec3{-2, 5, 1}, geom.Vec3{0, 0, 1}, 70, 14, 6))
	for name, view := range map[string]View{
		"pinhole":      PinholeView(c),
		"orthographic": OrthographicView(geom.Orthographic{Width: 14, Height: 6, PixelSize: 0.3, Rotation: c.Rotation, Eye: c.Eye}),
		"panorama":     PanoramaView(geom.Panorama{Width: 14, Height: 6, Rotation: c.Rotation, Eye: c.Eye}),
	} {
		for i, want := range slices.Collect(slices.Chunk(must(view.Rays().Array(t.Context(), dev)).Data.([]float64), 6)) {
			if origin, direction := view.Ray(float64(i%14)+0.5, float64(i/14)+0.5); origin.Sub(geom.Vec3(want[:3])).Length()+direction.Sub(geom.Vec3(want[3:])).Length() > 1e-5 {
				t.Fatalf("%s: ray %d is %v, %v; want %v", name, i, origin, direction, want)
			}
		}
	}
}

func TestShadingIsSmoothAcrossGentleEdgesOnly(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for slope, sharp := range map[float64]bool{0.3: false, 1: true} {
			// Two sides of a roof that share no vertex, as in an STL file, behind a geometry that is out of sight.
			roof := &geom.Mesh{
				Vertices:  *geom.NewCloud([]float64{0, -4, 0, 0, 4, 0, -4, 0, -4 * slope, 0, 4, 0, 0, -4, 0, 4, 0, -4 * slope}),
				Triangles: []uint32{0, 1, 2, 3, 4, 5, 0, 0, 1},
			}
			picture := shootMeshes(t, dev, plan(geom.Vec3{}), Style{Mode: Shaded, Sun: geom.Vec3{-1, 0, 1.5}}, boxMesh(geom.Vec3{7, 7, -1}, geom.Vec3{8, 8, 0}), roof)
			step, fall := onPlan(picture, -0.15, 0)-onPlan(picture, 0.15, 0), onPlan(picture, -3, 0)-onPlan(picture, 3, 0)
			if (step > 3) != sharp || fall < 12 {
				t.Errorf("with a slope of %g the brightness falls by %d at the ridge and by %d from eave to eave", slope, step, fall)
			}
		}
	})
}

func TestMeshesAreFramedWholeAndUpright(t *testing.T) {
	yUp := boxMesh(geom.Vec3{}, geom.Vec3{1, 3, 1})
	yUp.Vertices.Frame = geom.YUpFrame
	withUnused := boxMesh(geom.Vec3{}, geom.Vec3{1e-3, 2e-3, 1e-3})
	withUnused.Vertices = *geom.NewCloud(append(withUnused.Vertices.Points.Data.([]float64), 50, 0, 0, math.NaN(), 0, 0))
	for name, test := range map[string]struct {
		meshes   []*geom.Mesh
		up, want geom.Vec3
	}{
		"far apart":       {[]*geom.Mesh{boxMesh(geom.Vec3{}, geom.Vec3{1, 1, 1}), boxMesh(geom.Vec3{900, 0, 0}, geom.Vec3{901, 1, 1})}, geom.Vec3{}, geom.Vec3{0, 0, 1}},
		"unused vertices": {[]*geom.Mesh{withUnused}, geom.Vec3{}, geom.Vec3{0, 0, 1}},
		"y up":            {[]*geom.Mesh{yUp}, geom.Vec3{}, geom.Vec3{0, 1, 0}},
		"given up":        {[]*geom.Mesh{yUp}, geom.Vec3{-2, 0, 0}, geom.Vec3{-1, 0, 0}},
	} {
		camera := defaultCamera(t, NewSceneSurvey(test.meshes, test.up), 640, 480)
		var xyz []float64
		for _, mesh := range test.meshes {
			xyz = append(xyz, mesh.Vertices.Points.Data.([]float64)[:24]...)
		}
		if box := footprint(camera, xyz); slices.Min(box.Min[:]) < 0 || max(box.Max[0], box.Max[1]) > 1 || max(box.Size()[0], box.Size()[1]) < 0.6 {
			t.Errorf("%s: the vertices cover %v", name, box)
		}
		if math.Abs(camera.Rotation[0].Dot(test.want)) > 1e-9 || camera.Rotation[1].Dot(test.want) > -0.7 {
			t.Errorf("%s: the camera's axes are %v", name, camera.Rotation)
		}
	}
}
