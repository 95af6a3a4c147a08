package raycast_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/internal/diagnose/workload"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/tensor"
)

// scattered returns n triangles of random shape, each of the size and near the place that where gives.
func scattered(n int, where func(i int, random *rand.Rand) (place geom.Vec3, size float64)) *geom.Mesh {
	random, triangles := rand.New(rand.NewPCG(7, uint64(n))), make([]oracle.Triangle, n)
	for i := range triangles {
		place, size := where(i, random)
		for corner := range 3 {
			triangles[i][corner] = place.Add(gaussian(random).Scale(size))
		}
	}
	return soup(triangles...)
}

func randomSoup(n int) *geom.Mesh {
	return scattered(n, func(_ int, random *rand.Rand) (geom.Vec3, float64) { return gaussian(random), 0.3 })
}

// degenerate mixes points, segments and collinear corners with a few true triangles.
func degenerate() *geom.Mesh {
	random, triangles := rand.New(rand.NewPCG(7, 1)), trianglesOf(randomSoup(150))
	step := func() geom.Vec3 {
		return geom.Vec3{float64(random.IntN(33) - 16), float64(random.IntN(33) - 16), float64(random.IntN(33) - 16)}.Scale(0.125)
	}
	for range 50 {
		a, along := step(), step().Scale(0.25)
		b := a.Add(along)
		triangles = append(triangles, oracle.Triangle{a, a, a}, oracle.Triangle{a, b, b}, oracle.Triangle{a, a, b}, oracle.Triangle{a, b.Add(along), b})
	}
	return soup(triangles...)
}

// hardMeshes are scenes that trouble a tree's builder or its stack.
func hardMeshes() map[string][]raycast.Geometry {
	one := oracle.Triangle{{0, 0, 0}, {1, 0.25, 0}, {0.5, 1, 1}}
	var nested, flat []oracle.Triangle
	for i := range 300 {
		s, x, y := 1+float64(i)/16, float64(i%20), float64(i/20)
		nested = append(nested, oracle.Triangle{{-s, -s, -s}, {s, -s, s}, {0, s, 0.5 * s}}) // their boxes have one centre
		flat = append(flat, oracle.Triangle{{x, y, 1}, {x + 1, y, 1}, {x, y + 1, 1}})
	}
	var pile []oracle.Triangle // each level of its tree splits off three triangles, and a ray meets the boxes of all
	for i := range 3 * 54 {
		var place geom.Vec3
		place[i/3%3] = math.Ldexp(1, -i/9)
		pile = append(pile, oracle.Triangle{place.Add(geom.Vec3{-2, -2, -2}), place.Add(geom.Vec3{2, -2, 2}), place.Add(geom.Vec3{float64(i % 3), 2, 1})})
	}
	var many []raycast.Geometry
	for i := range 70 {
		many = append(many, moved(cube(), 0.2, gaussian(rand.New(rand.NewPCG(7, uint64(i))))))
	}
	return map[string][]raycast.Geometry{
		"one triangle":  {soup(one)},
		"two triangles": {randomSoup(2)},
		"soup":          {randomSoup(1500)},
		"degenerate":    {degenerate()},
		"duplicates":    {soup(append(slices.Repeat([]oracle.Triangle{one}, 3000), trianglesOf(randomSoup(20))...)...)},
		"one centre":    {soup(nested...)},
		"a deep pile":   {soup(pile...)},
		"one plane":     {soup(flat...)},
		"tiny":          {moved(randomSoup(100), 1e-9, geom.Vec3{})},
		"huge":          {moved(randomSoup(100), 1e12, geom.Vec3{})},
		"wild sizes": {scattered(400, func(_ int, random *rand.Rand) (geom.Vec3, float64) {
			size := math.Pow(10, 10*random.Float64()-4)
			return gaussian(random).Scale(3 * size), size
		})},
		"a detail on a vast floor": {randomSoup(300), soup(oracle.Triangle{{-10, -10, -4}, {3e6, 0, -4}, {0, 3e6, -4}})},
		"a progression along each axis": {scattered(3*60, func(i int, _ *rand.Rand) (place geom.Vec3, size float64) {
			place[i%3] = math.Ldexp(1, i/3-30)
			return place, place[i%3] / 4
		})},
		"a slow progression": {scattered(1000, func(i int, _ *rand.Rand) (geom.Vec3, float64) {
			far := math.Pow(1.02, float64(i-500))
			return geom.Vec3{far, far, far}, far / 8
		})},
		"several meshes": {randomSoup(100), &geom.Mesh{}, workload.Torus(16, 8), cube(), soup(one)},
		"many meshes":    many,
	}
}

func TestHardMeshesAgreeWithTheOracle(t *testing.T) {
	for name, geometries := range hardMeshes() {
		t.Run(name, func(t *testing.T) {
			m := newModel(t, geom.Vec3{}, geometries...)
			probes := min(300, 200_000/len(slices.Concat(m.triangles...)))
			rays, points := m.probes(probes)
			onDevices := devicetest.Each
			if name == "soup" { // every size of scene would compile its own segmented kernels
				onDevices = eachDevice
			}
			onDevices(t, func(t *testing.T, device *engine.Device) {
				scene := newScene(t, device, geometries...)
				t.Run("rays", func(t *testing.T) {
					if sure := m.checkRays(t, scene, rays, 0, inf); sure < probes/4 {
						t.Errorf("%d of %d rays are sure to hit, which tests too little", sure, probes)
					}
				})
				t.Run("points", func(t *testing.T) { m.checkPoints(t, scene, points) })
			})
		})
	}
}

func TestMapCoordinatesAreAsExactAsTheOrigin(t *testing.T) {
	m := newModel(t, mapOffset, moved(randomSoup(200), 1, mapOffset), moved(workload.Torus(16, 8), 1, mapOffset))
	rays, points := m.probes(300)
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		scene := newScene(t, device, m.geometries...)
		if sure := m.checkRays(t, scene, rays, 0, inf); sure < 150 {
			t.Errorf("only %d rays are sure to hit", sure)
		}
		m.checkPoints(t, scene, points)
	})
}

func TestMeshesAndGridsShareASceneInEveryWindow(t *testing.T) {
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		for _, center := range []geom.Vec3{{}, mapOffset} {
			random := rand.New(rand.NewPCG(7, 2))
			grids := newFixture(t, device, lattice{origin: center, size: 0.25, cells: clustered(random, 200, 9)}, lattice{size: 1},
				lattice{origin: center.Add(geom.Vec3{-1.1, -1.2, -1.3}), size: 0.4, cells: clustered(random, 40, 4)}).grids
			m := newModel(t, center, grids[0], moved(randomSoup(100), 1, center), grids[1], grids[2], moved(cube(), 1, center))
			scene := newScene(t, device, m.geometries...)
			rays, _ := m.probes(200)
			for _, window := range [][2]float64{{0, inf}, {0.5, 1.25}, {-1, 0.25}, {-inf, inf}, {-3, -0.5}} {
				if sure := m.checkRays(t, scene, rays, window[0], window[1]); sure < 30 {
					t.Errorf("only %d rays are sure to hit in %v", sure, window)
				}
			}
		}
	})
}

func TestAGridCountsAndListsEachVoxelOnce(t *testing.T) {
	l := lattice{size: 0.5, cells: clustered(rand.New(rand.NewPCG(7, 3)), 600, 30)}
	row := lattice{size: 1, cells: []geom.Vec3{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {70, 0, 0}, {1, 1, 0}}}
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		f := newFixture(t, device, l)
		if sure := newModel(t, geom.Vec3{}, f.grids[0]).checkRays(t, f.Scene, raysNear(rand.New(rand.NewPCG(7, 4)), l, 600, 20), 0, inf); sure < 200 {
			t.Errorf("only %d rays are sure to hit", sure)
		}
		rays := fromRows([]float32{-1, 0.5, 0.5, 1, 0, 0, 1.5, 0.5, 0.5, -2, 0, 0, -1, 1, 0, 1, 0, 0})
		list := must(newFixture(t, device, row).List(t.Context(), rays, raycast.Window{}))
		if !slices.Equal(list.T, []float32{1, 2, 3, 71, 0, 0.25, 2}) || !slices.Equal(list.PrimitiveIDs, []uint32{0, 1, 2, 3, 1, 0, 4}) {
			t.Errorf("got %+v", list)
		}
	})
}

func TestTheLengthOfADirectionOnlyScalesT(t *testing.T) {
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		scene := newScene(t, device, cube())
		for _, length := range []float64{1e-25, 1e-10, 1, 1e10, 1e25} {
			rays := fromRows(convert[float32]([]float64{0.3, 0.4, 5, 0.1 * length, 0, -length}))
			if got := must(scene.List(t.Context(), rays, raycast.Window{})).T; !near(got, []float64{3 / length, 5 / length}, 1e-5/length) {
				t.Errorf("a direction of length %g crosses at %v", length, got)
			}
		}
	})
}

func TestVertexColoursAreInterpolated(t *testing.T) {
	painted := moved(cube(), 0.5, geom.Vec3{})
	painted.Vertices.Colors = convert[float32](painted.Vertices.Points.Data.([]float64)) // so a hit's colour is its place
	rays := fromRows([]float32{0.25, 0.625, 3, 0, 0, -1, -1, 0.5, 0.125, 1, 0, 0, 6, 1, 9, 0, 0, -1, 9.5, 0.5, 9, 0, 0, -1, 0, 0, 9, 0, 0, 1})
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		grid := newFixture(t, device, lattice{size: 1, cells: []geom.Vec3{{9, 0, 0}}}).grids[0]
		hits := must(newScene(t, device, moved(cube(), 1, geom.Vec3{5, 0, 0}), grid, painted).Cast(t.Context(), rays, raycast.CastOptions{}))
		if want := []float32{0.25, 0.625, 1, 0, 0.5, 0.125, 0, 0, 0, 0, 0, 1, 0, 0, 0}; !near(hits.Colors, want, 1e-5) {
			t.Errorf("the colours are %v, want %v", hits.Colors, want)
		}
		if want := []int32{-1, -1, -1, -1, -1, -1, -1, -1, -1, 9, 0, 0, -1, -1, -1}; !slices.Equal(hits.VoxelIndex, want) {
			t.Errorf("the cells are %v, want %v", hits.VoxelIndex, want)
		}
	})
}

func TestResidentRaysAndHitsAreThoseOfTheHost(t *testing.T) {
	const height, width = 131, 157 // each array takes several of the small bindings
	m := newModel(t, geom.Vec3{}, moved(randomSoup(200), 1, geom.Vec3{50, 0, 0}))
	probes, _ := m.probes(height * width)
	rays, window := convert[float32](probes), raycast.Window{TNear: 0.125, TFar: new(2.0)}
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		ctx, scene := t.Context(), newScene(t, device, m.geometries...)
		onDevice := must(tensor.From(ctx, device, rays, height, width, 6))
		want := must(scene.Cast(ctx, fromRows(rays), raycast.CastOptions{Window: window}))
		for _, source := range []raycast.Rays{raycast.FromTensor(onDevice), raycast.FromArray(geom.NewArray(rays, height, width, 6))} {
			got := must(scene.CastResident(ctx, source, raycast.CastOptions{Window: window}))
			agree(t, "t", must(got.T.Read(ctx)), want.T, nil, within(1e-4))
			agree(t, "geometry", must(got.GeometryIDs.Read(ctx)), want.GeometryIDs, nil, exactly)
			agree(t, "primitive", must(got.PrimitiveIDs.Read(ctx)), want.PrimitiveIDs, nil, exactly)
			agree(t, "uv", must(got.PrimitiveUVs.Read(ctx)), want.PrimitiveUVs, nil, within(1e-3))
			agree(t, "normal", must(got.Normals.Read(ctx)), want.Normals, nil, within(1e-5))
			if shapes := slices.Concat(got.T.Shape(), got.Normals.Shape()); !slices.Equal(shapes, []int{height, width, height, width, 3}) {
				t.Errorf("t and the normals have shapes %v", shapes)
			}
			if err := got.Close(); err != nil {
				t.Error(err)
			}
		}
		if err := onDevice.Close(); err != nil {
			t.Error(err)
		}
	})
}

func TestASceneAnswersSeveralCallersAtOnce(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		scene := newScene(t, device, lidless())
		var group sync.WaitGroup
		for i := range 4 {
			group.Go(func() {
				depth := float32(i+1) / 8
				got, err := scene.SignedDistance(t.Context(), pointRows([]float32{1, 1, depth}), raycast.SignOptions{})
				if err != nil || !near(got, []float32{-depth}, 1e-6) {
					t.Errorf("got %v, %v; want %g", got, err, -depth)
				}
			})
		}
		group.Wait()
	})
}
