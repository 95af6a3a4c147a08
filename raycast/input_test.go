package raycast_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

func TestABadMeshIsAnErrorThatNamesIt(t *testing.T) {
	corners := func(last float64) []float64 { return []float64{0, 0, 0, 1, 0, 0, 0, 1, last} }
	shortColors := cube()
	shortColors.Vertices.Colors = make([]float32, 3)
	cases := map[string]struct {
		mesh  *geom.Mesh
		words string
	}{
		"an index past the end": {meshOf(corners(0), 0, 1, 3), "vertex 3"},
		"the largest index":     {meshOf(corners(0), 0, 1, 2, 0, math.MaxUint32, 2), "4294967295"},
		"no vertices":           {meshOf([]float32{}, 0, 0, 0), "vertex 0"},
		"a NaN and a bad index": {meshOf(corners(math.NaN()), 0, 1, 2, 0, 1, 3), "triangle 1 uses vertex 3"},
		"beyond float32":        {meshOf(corners(1e300), 0, 1, 2), ""},
		"four indices":          {meshOf(corners(0), 0, 1, 2, 0), ""},
		"flat vertices":         {&geom.Mesh{Vertices: geom.Cloud{Points: geom.NewArray(make([]float32, 6), 3, 2)}, Triangles: []uint32{0, 1, 2}}, ""},
		"too few colours":       {shortColors, ""},
		"nil":                   {nil, ""},
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				err := errorOf(raycast.NewScene(t.Context(), device, cube(), c.mesh))
				wantError(t, err, c.words)
				if bad, ok := errors.AsType[*raycast.GeometryError](err); !ok || bad.ID != 1 {
					t.Errorf("%v does not blame geometry 1", err)
				}
			})
		}
	})
}

func TestAMeshIsCopiedAndItsUnusedVerticesDoNotMatter(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		xyz := []float64{0, 0, 0, 1, 0, 0, 0, 1, 0, math.NaN(), 0, 0, 1e12, 1e12, 1e12}
		mesh := meshOf(xyz, 0, 1, 2)
		scene := newScene(t, device, mesh)
		clear(xyz)
		clear(mesh.Triangles)
		hits := must(scene.Cast(t.Context(), fromRows([]float32{0.25, 0.5, 2, 0, 0, -1}), raycast.CastOptions{}))
		if !near(slices.Concat(hits.T, hits.PrimitiveUVs), []float32{2, 0.25, 0.5}, 1e-6) || scene.Bounds() != (geom.Box{Max: geom.Vec3{1, 1, 0}}) {
			t.Errorf("got %+v in %v", hits, scene.Bounds())
		}
		if open := must(scene.OpenMeshes(t.Context())); !slices.Equal(open, []int{0}) {
			t.Errorf("the open meshes are %v", open)
		}
	})
}

// rayErrors returns the error of each ray query.
func rayErrors(t *testing.T, scene *raycast.Scene, rays raycast.Rays, window raycast.Window) []error {
	ctx := t.Context()
	return []error{
		errorOf(scene.Cast(ctx, rays, raycast.CastOptions{Window: window})), errorOf(scene.CastResident(ctx, rays, raycast.CastOptions{Window: window})),
		errorOf(scene.Occluded(ctx, rays, window)), errorOf(scene.Count(ctx, rays, window)), errorOf(scene.List(ctx, rays, window)),
	}
}

// pointErrors returns the error of each point query.
func pointErrors(t *testing.T, scene *raycast.Scene, points raycast.Points) []error {
	ctx := t.Context()
	return []error{
		errorOf(scene.Closest(ctx, points)), errorOf(scene.Distance(ctx, points)),
		errorOf(scene.SignedDistance(ctx, points, raycast.SignOptions{})), errorOf(scene.Occupancy(ctx, points, raycast.SignOptions{})),
	}
}

func TestBadQueriesAreErrors(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		scene, ray, point := newScene(t, device, cube()), fromRows([]float32{0, 0, 0, 1, 0, 0}), pointRows([]float32{0, 0, 0})
		narrow := must(tensor.From(t.Context(), device, make([]float32, 6), 2, 3))
		defer func() { _ = narrow.Close() }()
		wantErrors := func(words string, errs ...error) {
			t.Helper()
			for _, err := range errs {
				wantError(t, err, words)
			}
		}
		for words, rays := range map[string]raycast.Rays{
			"missing":            {},
			"must hold 6 values": raycast.FromArray(geom.NewArray(make([]float32, 6), 2, 3)),
			"[2 3]":              raycast.FromTensor(narrow),
			"float32 or float64": raycast.FromArray(geom.NewArray(make([]int32, 6), 1, 6)),
			"needs 12 values":    raycast.FromArray(geom.NewArray(make([]float32, 6), 2, 6)),
			"give its shape":     raycast.FromArray(geom.NewArray(make([]float32, 6))),
			"0x0":                raycast.FromCamera(geom.Camera{}),
			"pixel size":         raycast.FromOrthographic(geom.Orthographic{}),
			"all zeros":          raycast.FromPanorama(geom.Panorama{Width: 2, Height: 1}),
			"0 beams":            raycast.FromLidar(geom.Lidar{}),
		} {
			wantErrors(words, append(rayErrors(t, scene, rays, raycast.Window{}), errorOf(rays.Array(t.Context(), device)))...)
		}
		wantErrors("window", rayErrors(t, scene, ray, raycast.Window{TNear: math.NaN()})...)
		wantErrors("0 beams", errorOf(scene.Scan(t.Context(), geom.Lidar{})))
		for words, points := range map[string]raycast.Points{
			"missing":            {},
			"must hold 3 values": raycast.PointArray(geom.NewArray(make([]float32, 6), 3, 2)),
			"float32 or float64": raycast.PointArray(geom.NewArray(make([]int32, 3), 1, 3)),
			"-1":                 raycast.PointLattice(scene.Bounds(), [3]int{2, -1, 2}),
		} {
			wantErrors(words, pointErrors(t, scene, points)...)
		}
		wantErrors("odd", errorOf(scene.SignedDistance(t.Context(), point, raycast.SignOptions{Samples: 2})),
			errorOf(scene.Occupancy(t.Context(), point, raycast.SignOptions{Samples: -1})))
		for _, err := range pointErrors(t, newFixture(t, device, lattice{size: 1, cells: []geom.Vec3{{}}}).Scene, point) {
			if !errors.Is(err, engine.ErrUnsupported) {
				t.Errorf("a point query on a grid gave %v", err)
			}
		}
		closed := must(raycast.NewScene(t.Context(), device, cube()))
		if err := closed.Close(); err != nil {
			t.Fatal(err)
		}
		wantErrors("closed", append(rayErrors(t, closed, ray, raycast.Window{}), pointErrors(t, closed, point)...)...)
	})
}

func checkAllMiss(t *testing.T, scene *raycast.Scene, rays raycast.Rays) {
	t.Helper()
	ctx, n := t.Context(), rays.Shape()[0]
	hits, list := must(scene.Cast(ctx, rays, raycast.CastOptions{})), must(scene.List(ctx, rays, raycast.Window{}))
	(fixture{}).judge(t, hits, make([]float64, 6*n), 0, inf, 0)
	occluded, counts := must(scene.Occluded(ctx, rays, raycast.Window{})), must(scene.Count(ctx, rays, raycast.Window{}))
	if !slices.Equal(occluded, make([]bool, n)) || !slices.Equal(counts, make([]int32, n)) || len(list.T) > 0 || !slices.Equal(list.RaySplits, make([]uint32, n+1)) {
		t.Errorf("got occlusions %v, counts %v and the list %+v", occluded, counts, list)
	}
}

func TestAnEmptySceneMissesAndIsInfinitelyFar(t *testing.T) {
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		ctx, point := t.Context(), pointRows([]float32{1, 2, 3})
		for _, scene := range []*raycast.Scene{
			newScene(t, device), newScene(t, device, &geom.Mesh{}, meshOf([]float32{1, 2, 3})), newFixture(t, device, lattice{size: 1}).Scene,
		} {
			checkAllMiss(t, scene, fromRows([]float32{0, 0, 0, 1, 2, 3}))
			closest := must(scene.Closest(ctx, point))
			distances := slices.Concat(closest.Distance, must(scene.Distance(ctx, point)), must(scene.SignedDistance(ctx, point, raycast.SignOptions{})))
			if !near(distances, []float64{inf, inf, inf}, 0) || closest.GeometryIDs[0]&closest.PrimitiveIDs[0] != raycast.InvalidID || !math.IsNaN(closest.Points[0]) {
				t.Errorf("got %+v and distances %v", closest, distances)
			}
			if must(scene.Occupancy(ctx, point, raycast.SignOptions{}))[0] || !scene.Bounds().IsEmpty() || len(must(scene.OpenMeshes(ctx))) > 0 {
				t.Error("the scene has an inside, bounds or an open mesh")
			}
		}
	})
}

func TestInvalidQueriesFindNothing(t *testing.T) {
	nan := math.NaN()
	rays := []float64{1, 1, 1, 0, 0, 0, 1, 1, 1, nan, 1, 0, 1, nan, 1, 1, 0, 0, 1, 1, 1, 0, 0, inf, -inf, 1, 1, 1, 0, 0}
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		ctx, scene := t.Context(), newScene(t, device, cube())
		resident := must(tensor.From(ctx, device, convert[float32](rays), 5, 6))
		defer func() { _ = resident.Close() }()
		for _, source := range []raycast.Rays{fromRows(rays), fromRows(convert[float32](rays)), raycast.FromTensor(resident)} {
			checkAllMiss(t, scene, source)
		}
		checkAllMiss(t, scene, fromRows([]float32{}))

		points := pointRows([]float64{nan, 1, 1, 1, 1, -inf, 1, 1, 1})
		closest, signed := must(scene.Closest(ctx, points)), must(scene.SignedDistance(ctx, points, raycast.SignOptions{}))
		for i := range 2 {
			if !math.IsNaN(float64(closest.Distance[i])) || !math.IsNaN(float64(signed[i])) || closest.GeometryIDs[i]&closest.PrimitiveIDs[i] != raycast.InvalidID {
				t.Errorf("point %d: got %+v and %v", i, closest, signed)
			}
		}
		if got := must(scene.Occupancy(ctx, points, raycast.SignOptions{})); !slices.Equal(got, []bool{false, false, true}) {
			t.Errorf("the occupancy is %v", got)
		}
		if err := errors.Join(pointErrors(t, scene, pointRows([]float32{}))...); err != nil {
			t.Errorf("no points gave %v", err)
		}
	})
}

func TestAResidentCastKeepsOnlyItsFields(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		ctx, scene, ray := t.Context(), newScene(t, device, cube()), fromRows([]float32{1, 0.5, -3, 0, 0, 1})
		hits := must(scene.CastResident(ctx, ray, raycast.CastOptions{Fields: raycast.FieldT}))
		if got := must(hits.T.Read(ctx)); !near(got, []float32{3}, 1e-6) || *hits != (raycast.ResidentHits{T: hits.T}) || hits.Close() != nil {
			t.Errorf("got %v in %+v", got, hits)
		}
		for _, options := range []raycast.CastOptions{{Fields: raycast.FieldColors}, {Light: &raycast.Light{}}} {
			if _, err := scene.CastResident(ctx, ray, options); !errors.Is(err, engine.ErrUnsupported) {
				t.Errorf("%+v gave %v", options, err)
			}
		}
		unknown := raycast.CastOptions{Fields: raycast.FieldT | 1<<20}
		wantError(t, errorOf(scene.Cast(ctx, ray, unknown)), "0x100000")
		wantError(t, errorOf(scene.CastResident(ctx, ray, unknown)), "0x100000")
	})
}

func TestTrianglesWithCornersThatAreNotFiniteAreDroppedAndCounted(t *testing.T) {
	broken := []oracle.Triangle{{{math.NaN(), 0, 0}, {}, {50, 0, 0}}, {{}, {1, -inf, 1}, {2, 2, 2}}}
	mesh := soup(slices.Concat(broken, trianglesOf(cube()), broken[:1])...)
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		ctx, scene := t.Context(), newScene(t, device, soup(broken...), mesh)
		if scene.Dropped() != 5 || scene.Bounds() != cube().Bounds() || len(must(scene.OpenMeshes(ctx))) > 0 {
			t.Errorf("%d were dropped, and the bounds are %v", scene.Dropped(), scene.Bounds())
		}
		list := must(scene.List(ctx, fromRows([]float32{1.5, 0.25, 3, 0, 0, -1}), raycast.Window{}))
		agree(t, "hit", list.PrimitiveIDs, []uint32{12, 2}, nil, exactly)
		closest := must(scene.Closest(ctx, pointRows([]float32{-1, -1, -1})))
		agree(t, "closest", slices.Concat(closest.GeometryIDs, closest.PrimitiveIDs), []uint32{1, 2}, nil, exactly)
		agree(t, "distance", must(scene.SignedDistance(ctx, pointRows([]float32{1, 1, 0.5, 40, 0, 0}), raycast.SignOptions{})), []float32{-0.5, 38}, nil, within(1e-5))
		for want, build := range map[int]func(context.Context, *engine.Device, *geom.Mesh, voxel.GridOptions) (*voxel.Grid, error){8: raycast.SolidGrid, 26: voxel.GridFromMesh} {
			grid := must(build(ctx, device, mesh, voxel.GridOptions{Size: 1}))
			if grid.Len() != want || grid.Dropped() != 3 {
				t.Errorf("%d voxels, want %d, and %d triangles were dropped", grid.Len(), want, grid.Dropped())
			}
			_ = grid.Close()
		}
	})
}
