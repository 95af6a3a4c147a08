package raycast_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/raycast"
)

// recorded is a case that the real Open3D answered.
type recorded struct {
	dir    string
	Case   string
	Kind   string
	Params struct {
		Geometries      int `json:"num_geometries"`
		Scale           float64
		TNear           float64
		TFar            *float64
		Samples         int     `json:"nsamples"`
		FOV             float64 `json:"fov_deg"`
		Center, Eye, Up geom.Vec3
		Width           int `json:"width_px"`
		Height          int `json:"height_px"`
	}
	scene *raycast.Scene
}

func eachRecorded(t *testing.T, operation string, run func(*testing.T, *engine.Device, recorded)) {
	paths := must(filepath.Glob(sharedtest.Path(t, "conformance/"+operation+"/*/case.json")))
	if len(paths) == 0 {
		t.Fatalf("%s has no cases", operation)
	}
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		for _, path := range paths {
			c := recorded{dir: filepath.Dir(path)}
			if err := json.Unmarshal(must(os.ReadFile(path)), &c); err != nil {
				t.Fatal(err)
			}
			t.Run(c.Case, func(t *testing.T) {
				var meshes []raycast.Geometry
				for g := range c.Params.Geometries {
					meshes = append(meshes, meshOf(c.floats(fmt.Sprint("in_vertices_", g)), c.ids(fmt.Sprint("in_triangles_", g))...))
				}
				c.scene = newScene(t, device, meshes...)
				run(t, device, c)
			})
		}
	})
}

func (c recorded) array(name string) geom.Array {
	return must(format.ReadArray(context.Background(), filepath.Join(c.dir, name+".npy")))
}

func (c recorded) floats(name string) []float32 { return c.array(name).Data.([]float32) }
func (c recorded) ids(name string) []uint32     { return c.array(name).Data.([]uint32) }
func (c recorded) mask(name string) []bool      { return c.array(name).Data.([]bool) }
func (c recorded) rays() raycast.Rays           { return raycast.FromArray(c.array("in_rays")) }
func (c recorded) points() raycast.Points       { return raycast.PointArray(c.array("in_query_points")) }

// agree compares the rows that a mask picks, or all values if it is nil.
func agree[T any](t *testing.T, name string, got, want []T, mask []bool, same func(row int, got, want []T) bool) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d values, want %d", name, len(got), len(want))
	}
	if mask == nil {
		mask = slices.Repeat([]bool{true}, len(want))
	}
	for row, picked := range mask {
		width := len(want) / len(mask)
		if a, b := got[width*row:][:width], want[width*row:][:width]; picked && !same(row, a, b) {
			t.Errorf("%s of row %d is %v, want %v", name, row, a, b)
			return
		}
	}
}

func exactly[T comparable](_ int, got, want []T) bool { return slices.Equal(got, want) }

func within(tolerance float64) func(int, []float32, []float32) bool {
	return func(_ int, got, want []float32) bool { return near(got, want, tolerance) }
}

// sameT compares distances along the ray that each row belongs to.
func (c recorded) sameT() func(int, []float32, []float32) bool {
	rays := c.floats("in_rays")
	return func(ray int, got, want []float32) bool {
		return near(got, want, min(1e-5*c.Params.Scale/oracle.Vec(rays[6*ray+3:]).Length(), math.MaxFloat32))
	}
}

func TestCastGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "cast_rays", func(t *testing.T, _ *engine.Device, c recorded) {
		hits, stable := must(c.scene.Cast(t.Context(), c.rays(), raycast.CastOptions{})), c.mask("aux_stable")
		if want := c.array("out_t_hit").Shape; !slices.Equal(hits.Shape, want) {
			t.Errorf("the shape is %v, want %v", hits.Shape, want)
		}
		agree(t, "geometry", hits.GeometryIDs, c.ids("out_geometry_ids"), stable, exactly)
		agree(t, "primitive", hits.PrimitiveIDs, c.ids("out_primitive_ids"), stable, exactly)
		agree(t, "uv", hits.PrimitiveUVs, c.floats("out_primitive_uvs"), stable, within(1e-3))
		agree(t, "normal", hits.Normals, c.floats("out_primitive_normals"), stable, within(1e-4))
		if c.Case == "one_triangle" || strings.HasSuffix(c.Case, "_watertight") {
			stable = nil
		}
		agree(t, "t", hits.T, c.floats("out_t_hit"), stable, c.sameT())
	})
}

func TestOccludedGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "test_occlusions", func(t *testing.T, _ *engine.Device, c recorded) {
		got, stable := must(c.scene.Occluded(t.Context(), c.rays(), raycast.Window{TNear: c.Params.TNear, TFar: c.Params.TFar})), c.mask("aux_stable")
		if c.Case == "one_triangle" {
			stable = nil
		}
		agree(t, "occluded", got, c.mask("out_occluded"), stable, exactly)
	})
}

func TestCountGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "count_intersections", func(t *testing.T, _ *engine.Device, c recorded) {
		want, stable := c.array("out_counts").Data.([]int32), c.mask("aux_stable")
		if c.Kind == "defect" { // a ray through two corners of a cube crosses it twice
			want[len(want)-1], stable[len(want)-1] = 2, true
		}
		agree(t, "count", must(c.scene.Count(t.Context(), c.rays(), raycast.Window{})), want, stable, exactly)
	})
}

func TestListGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "list_intersections", func(t *testing.T, _ *engine.Device, c recorded) {
		got, stable, sameT := must(c.scene.List(t.Context(), c.rays(), raycast.Window{})), c.mask("aux_stable"), c.sameT()
		want := &raycast.Intersections{
			RayIDs: c.ids("out_ray_ids"), RaySplits: c.ids("out_ray_splits"), GeometryIDs: c.ids("out_geometry_ids"),
			PrimitiveIDs: c.ids("out_primitive_ids"), T: c.floats("out_t_hit"), PrimitiveUVs: c.floats("out_primitive_uvs"),
		}
		ours, theirs := runsOf(t, got, len(stable)), runsOf(t, want, len(stable))
		agree(t, "the run", ours, theirs, stable, func(ray int, got, want [][]crossed) bool {
			return slices.EqualFunc(got[0], want[0], func(a, b crossed) bool {
				return a.primitive == b.primitive && sameT(ray, []float32{a.t}, []float32{b.t}) && near(a.uv, b.uv, 1e-3)
			})
		})
		if last := ours[len(ours)-1]; c.Kind == "defect" && len(last) != 2 {
			t.Errorf("a ray through two corners of a cube crosses %v", last)
		}
	})
}

func TestClosestGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "closest_points", func(t *testing.T, _ *engine.Device, c recorded) {
		got, stable := must(c.scene.Closest(t.Context(), c.points())), c.mask("aux_stable_id")
		agree(t, "point", convert[float32](got.Points), c.floats("out_points"), c.mask("aux_stable_point"), within(1e-4*c.Params.Scale))
		agree(t, "geometry", got.GeometryIDs, c.ids("out_geometry_ids"), stable, exactly)
		agree(t, "primitive", got.PrimitiveIDs, c.ids("out_primitive_ids"), stable, exactly)
		agree(t, "uv", got.PrimitiveUVs, c.floats("out_primitive_uvs"), stable, within(1e-3))
		agree(t, "normal", got.Normals, c.floats("out_primitive_normals"), stable, within(1e-4))
	})
}

func TestDistanceGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "distance", func(t *testing.T, _ *engine.Device, c recorded) {
		agree(t, "distance", must(c.scene.Distance(t.Context(), c.points())), c.floats("out_distance"), nil, within(1e-5*c.Params.Scale))
	})
}

// signOptions returns the options that must give Open3D's sign: SignAuto departs from it on open meshes, and where
// several overlap.
func (c recorded) signOptions(t *testing.T) []raycast.SignOptions {
	options := []raycast.SignOptions{{Rule: raycast.SignParity, Samples: c.Params.Samples}}
	if len(must(c.scene.OpenMeshes(t.Context()))) == 0 && !strings.HasPrefix(c.Case, "several") {
		options = append(options, raycast.SignOptions{Samples: c.Params.Samples})
	}
	return options
}

func TestSignedDistanceGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "signed_distance", func(t *testing.T, _ *engine.Device, c recorded) {
		for _, options := range c.signOptions(t) {
			got, stable := must(c.scene.SignedDistance(t.Context(), c.points(), options)), c.mask("aux_stable")
			agree(t, "signed distance", got, c.floats("out_signed_distance"), nil, func(row int, got, want []float32) bool {
				a, b := float64(got[0]), float64(want[0])
				return math.Abs(math.Abs(a)-math.Abs(b)) <= 1e-5*c.Params.Scale && (!stable[row] || (a < 0) == (b < 0))
			})
		}
	})
}

func TestOccupancyGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "occupancy", func(t *testing.T, _ *engine.Device, c recorded) {
		var want []bool
		for _, inside := range c.floats("out_occupancy") {
			want = append(want, inside == 1)
		}
		for _, options := range c.signOptions(t) {
			agree(t, "occupancy", must(c.scene.Occupancy(t.Context(), c.points(), options)), want, c.mask("aux_stable"), exactly)
		}
	})
}

func (c recorded) checkCamera(t *testing.T, device *engine.Device, camera geom.Camera) {
	got, want := must(raycast.FromCamera(camera).Array(t.Context(), device)), c.array("out_rays")
	if !slices.Equal(got.Shape, want.Shape) {
		t.Errorf("the shape is %v, want %v", got.Shape, want.Shape)
	}
	agree(t, "ray", got.Data.([]float64), convert[float64](want.Data.([]float32)), nil, func(_ int, got, want []float64) bool {
		return near(got, want, 1e-5*max(1, math.Abs(want[0])))
	})
}

func TestAFieldOfViewGivesOpen3DsRays(t *testing.T) {
	eachRecorded(t, "rays_pinhole_fov", func(t *testing.T, device *engine.Device, c recorded) {
		p := c.Params
		c.checkCamera(t, device, must(geom.CameraFromFOV(p.FOV, p.Center, p.Eye, p.Up, p.Width, p.Height)))
	})
}

func TestMatricesGiveOpen3DsRays(t *testing.T) {
	eachRecorded(t, "rays_pinhole_matrix", func(t *testing.T, device *engine.Device, c recorded) {
		k, e := c.array("in_intrinsic_matrix").Data.([]float64), c.array("in_extrinsic_matrix").Data.([]float64)
		intrinsic := geom.Mat3{geom.Vec3(k), geom.Vec3(k[3:]), geom.Vec3(k[6:])}
		extrinsic := [4][4]float64{[4]float64(e), [4]float64(e[4:]), [4]float64(e[8:]), [4]float64(e[12:])}
		c.checkCamera(t, device, must(geom.CameraFromMatrices(intrinsic, extrinsic, c.Params.Width, c.Params.Height)))
	})
}
