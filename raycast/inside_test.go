package raycast_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/internal/diagnose/workload"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

func joined(meshes ...*geom.Mesh) *geom.Mesh {
	var triangles []oracle.Triangle
	for _, mesh := range meshes {
		triangles = append(triangles, trianglesOf(mesh)...)
	}
	return soup(triangles...)
}

func twoSided(mesh *geom.Mesh) *geom.Mesh { return joined(mesh, inverted(mesh)) }

// withTurned turns every nth triangle over.
func withTurned(mesh *geom.Mesh, n int) *geom.Mesh {
	turned := joined(mesh)
	for i := 0; i < turned.Len(); i += n {
		slices.Reverse(turned.Triangles[3*i:][:3])
	}
	return turned
}

// cubeSides returns the six sides of cube.
func cubeSides() (sides []*geom.Mesh) {
	x, y, z := geom.Vec3{2, 0, 0}, geom.Vec3{0, 2, 0}, geom.Vec3{0, 0, 2}
	return []*geom.Mesh{square(geom.Vec3{}, y, x), square(geom.Vec3{}, z, y), square(geom.Vec3{}, x, z), square(x, y, z), square(y, z, x), square(z, x, y)}
}

// bothDiagonals stores each side again with its corners in reverse, which cuts it along the other diagonal.
func bothDiagonals(sides ...*geom.Mesh) *geom.Mesh {
	var all []*geom.Mesh
	for _, side := range sides {
		all = append(all, side, &geom.Mesh{Vertices: side.Vertices, Triangles: []uint32{3, 2, 1, 3, 1, 0}})
	}
	return joined(all...)
}

// terrain faces up, over [-2,6]² in cells of 0.5.
func terrain(height func(x, y float64) float64) *geom.Mesh {
	var triangles []oracle.Triangle
	at := func(x, y float64) geom.Vec3 { return geom.Vec3{x, y, height(x, y)} }
	for y := -2.0; y < 6; y += 0.5 {
		for x := -2.0; x < 6; x += 0.5 {
			triangles = append(triangles, oracle.Triangle{at(x, y), at(x+0.5, y), at(x+0.5, y+0.5)}, oracle.Triangle{at(x, y), at(x+0.5, y+0.5), at(x, y+0.5)})
		}
	}
	return soup(triangles...)
}

type region func(geom.Vec3) bool

func inCube(corner geom.Vec3, side float64) region {
	return func(p geom.Vec3) bool {
		p = p.Sub(corner)
		return slices.Min(p[:]) > 0 && slices.Max(p[:]) < side
	}
}

func (r region) or(other region) region {
	return func(p geom.Vec3) bool { return r(p) || other(p) }
}

func (r region) without(other region) region {
	return func(p geom.Vec3) bool { return r(p) && !other(p) }
}

func under(mesh *geom.Mesh) region {
	triangles := trianglesOf(mesh)
	return func(p geom.Vec3) bool {
		return slices.ContainsFunc(triangles, func(t oracle.Triangle) bool {
			a, b, c := t[0].Sub(p), t[1].Sub(p), t[2].Sub(p)
			return a.Cross(b)[2] >= 0 && b.Cross(c)[2] >= 0 && c.Cross(a)[2] >= 0 && a.Dot(b.Cross(c)) > 0
		})
	}
}

func TestTheDefaultRuleFindsWhatIsInside(t *testing.T) {
	type meshes = []*geom.Mesh
	across, beside, within := geom.Vec3{1, 0, 0}, geom.Vec3{2, 0, 0}, geom.Vec3{0.5, 0.5, 0.5}
	overlapping, touching, core := moved(cube(), 1, across), moved(cube(), 1, beside), moved(cube(), 0.5, within)
	inOne := inCube(geom.Vec3{}, 2)
	inOverlapping, inTouching, inWall := inOne.or(inCube(across, 2)), inOne.or(inCube(beside, 2)), inOne.without(inCube(within, 1))
	flat := terrain(func(_, _ float64) float64 { return 0.5 })
	hills := terrain(func(x, y float64) float64 { return 1 + 1.5*math.Sin(1.5*x)*math.Cos(y) })
	bowl := terrain(func(x, y float64) float64 { return ((x-1)*(x-1) + (y-1)*(y-1)) / 6 })
	pit := terrain(func(x, y float64) float64 { return ((x-2)*(x-2) + (y-2)*(y-2)) * 0.4 })
	tower := joined(cube())
	for i := 2; i < len(tower.Vertices.Points.Data.([]float32)); i += 3 {
		tower.Vertices.Points.Data.([]float32)[i] *= 16
	}
	inTower := func(p geom.Vec3) bool { return inOne(geom.Vec3{p[0], p[1], p[2] / 16}) }
	atEdge := geom.Vec3{2, 2, 0}
	rough := terrain(func(x, y float64) float64 { return 1 + math.Sin(1e3*x+777*y*y) })
	tray := joined(lidless())
	for i := 2; i < len(tray.Vertices.Points.Data.([]float32)); i += 3 {
		tray.Vertices.Points.Data.([]float32)[i] /= 8
	}
	var cracked meshes
	for _, side := range cubeSides() {
		middle := side.Bounds().Center()
		cracked = append(cracked, moved(side, 1-1e-5, middle.Scale(1e-5)))
	}
	cases := map[string]struct {
		scene  meshes
		inside region
		open   int
	}{
		"overlapping":               {meshes{joined(cube(), overlapping)}, inOverlapping, 0},
		"overlapping in two meshes": {meshes{cube(), overlapping}, inOverlapping, 0},
		"overlapping and inverted":  {meshes{inverted(joined(cube(), overlapping))}, inOverlapping, 0},
		"overlapping and two-sided": {meshes{twoSided(joined(cube(), overlapping))}, inOverlapping, 0},
		"a cavity in two meshes":    {meshes{cube(), inverted(core)}, inWall, 0},
		"a cavity in a doubled":     {meshes{joined(cube(), cube(), inverted(core))}, inWall, 0},
		"a two-sided cavity":        {meshes{twoSided(joined(cube(), inverted(core)))}, inWall, 0},
		"two-sided":                 {meshes{twoSided(cube())}, inOne, 0},
		"two-sided twice":           {meshes{twoSided(twoSided(cube()))}, inOne, 0},
		"two-sided by polygons":     {meshes{bothDiagonals(cubeSides()...)}, inOne, 0},
		"two-sided without a lid":   {meshes{twoSided(lidless())}, inOne, 1},
		"partly two-sided":          {meshes{joined(cube(), inverted(lidless()))}, inOne, 0},
		"partly doubled":            {meshes{joined(lidless(), cube())}, inOne, 0},
		"some faces turned":         {meshes{withTurned(cube(), 3), overlapping}, inOverlapping, 0},
		"touching":                  {meshes{joined(cube(), touching)}, inTouching, 0},
		"touching and two-sided":    {meshes{twoSided(joined(cube(), touching))}, inTouching, 0},
		"touching, first two-sided": {meshes{joined(twoSided(cube()), touching)}, inTouching, 0},
		"touching, last two-sided":  {meshes{joined(cube(), twoSided(inverted(touching)))}, inTouching, 0},
		"two-sided at an edge":      {meshes{joined(twoSided(cube()), moved(cube(), 1, atEdge))}, inOne.or(inCube(atEdge, 2)), 0},
		"a deep pit":                {meshes{pit}, under(pit), 1},
		"touching, one inverted":    {meshes{joined(cube(), inverted(touching))}, inTouching, 0},
		"touching, some turned":     {meshes{withTurned(joined(cube(), touching), 3)}, inTouching, 0},
		"without a lid":             {meshes{lidless()}, inOne, 1},
		"a tray":                    {meshes{tray}, inOne.without(func(p geom.Vec3) bool { return p[2] > 0.25 }), 1},
		"with cracks":               {meshes{joined(cracked...)}, inOne, 1},
		"a mesh for each side":      {cubeSides(), inOne, 6},
		"with a stray triangle":     {meshes{joined(cube(), soup(oracle.Triangle{{3, 0, 0}, {3.5, 0, 0}, {3, 0.5, 0}}))}, inOne, 1},
		"flat terrain":              {meshes{flat}, under(flat), 1},
		"hills":                     {meshes{hills}, under(hills), 1},
		"a bowl":                    {meshes{bowl}, under(bowl), 1},
		"rough terrain":             {meshes{rough}, under(rough), 1},
		"two-sided hills":           {meshes{twoSided(hills)}, under(hills), 1},
		"hills, some turned":        {meshes{withTurned(hills, 5)}, under(hills), 1},
		"a ceiling":                 {meshes{inverted(flat)}, func(p geom.Vec3) bool { return p[2] > 0.5 }, 1},
		"a two-sided square":        {meshes{bothDiagonals(square(geom.Vec3{-2, -2, 0.5}, geom.Vec3{8, 0, 0}, geom.Vec3{0, 8, 0}))}, under(flat), 1},
		"a tower on a small plot":   {meshes{joined(flat, tower)}, under(flat).or(inTower), 1},
		"a body in the ground":      {meshes{joined(hills, cube())}, under(hills).or(inOne), 1},
		"a holed one in the ground": {meshes{flat, lidless()}, under(flat).or(inOne), 2},
	}
	random, points := rand.New(rand.NewPCG(15, 0)), make([]geom.Vec3, 400)
	for i := range points {
		points[i] = geom.Vec3{6*random.Float64() - 1, 3*random.Float64() - 0.5, 4*random.Float64() - 1}
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				var geometries []raycast.Geometry
				for _, mesh := range c.scene {
					geometries = append(geometries, mesh)
				}
				var want []bool
				for _, p := range points {
					want = append(want, c.inside(p))
				}
				scene := newScene(t, device, geometries...)
				checkSides(t, scene, flatten(points...), raycast.SignAuto, want)
				if open := must(scene.OpenMeshes(t.Context())); len(open) != c.open {
					t.Errorf("the open meshes are %v, want %d", open, c.open)
				}
			})
		}
	})
}

// Centres lie on faces, edges and corners, and where the winding number is a half.
func TestASolidIsTheSameOnEveryDevice(t *testing.T) {
	floorless := moved(cube(), 0.5, geom.Vec3{})
	floorless.Triangles = floorless.Triangles[6:]
	a, b, c, d := geom.Vec3{}, geom.Vec3{1, 1, 0}, geom.Vec3{0, 1, 1}, geom.Vec3{1, 0, 1}
	meshes := map[string]*geom.Mesh{
		"floorless": floorless, "holed": holed(), "a rod": cylinder(geom.Vec3{}, geom.Vec3{1, 1, 1}, 0.3, 500),
		"slanted": soup(oracle.Triangle{a, c, b}, oracle.Triangle{a, b, d}, oracle.Triangle{b, c, d}, oracle.Triangle{c, a, d}),
		"a ramp":  terrain(func(x, y float64) float64 { return (x + y) / 2 }),
	}
	for name, mesh := range meshes {
		t.Run(name, func(t *testing.T) {
			var want *geom.Voxels
			eachDevice(t, func(t *testing.T, device *engine.Device) {
				grid := must(raycast.SolidGrid(t.Context(), device, mesh, voxel.GridOptions{Size: mesh.Bounds().Size()[0] / 10}))
				got := must(grid.Read(t.Context()))
				if err := grid.Close(); err != nil || got.Len() == 0 || (name == "floorless" && got.Len() != 1000) {
					t.Errorf("%d voxels, and %v", got.Len(), err)
				}
				if want == nil {
					want = got
				} else if !slices.Equal(got.Index, want.Index) {
					t.Errorf("the %d voxels are not the first device's %d", got.Len(), want.Len())
				}
			})
		})
	}
}

// Most points are nearest to an edge or a vertex, and those on the rod's axis are about as near to all its strips.
func TestClosestPointsAreTheSameOnEveryDeviceAndTakeTheLowestID(t *testing.T) {
	for i, mesh := range []*geom.Mesh{joined(workload.Torus(14, 7)), joined(cylinder(geom.Vec3{-1, -1, -1}, geom.Vec3{1, 1, 1}, 0.3, 200))} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			var want *raycast.ClosestPoints
			eachDevice(t, func(t *testing.T, device *engine.Device) {
				got := must(newScene(t, device, mesh).Closest(t.Context(), raycast.PointLattice(geom.Box{Min: geom.Vec3{-2, -2, -2}, Max: geom.Vec3{2, 2, 2}}, [3]int{9, 9, 9})))
				if want == nil {
					want = got
				} else if !reflect.DeepEqual(got, want) {
					t.Error("the result is not the first device's")
				}
			})
			triangles := trianglesOf(mesh)
			for k, id := range want.PrimitiveIDs {
				p := geom.Vec3{float64(k/81)/2 - 2, float64(k/9%9)/2 - 2, float64(k%9)/2 - 2}
				if first := slices.IndexFunc(triangles, func(t oracle.Triangle) bool { return t.Distance(p) <= triangles[id].Distance(p)+1e-15 }); first != int(id) {
					t.Fatalf("from %v triangle %d is as near as %d", p, first, id)
				}
			}
		})
	}
}
