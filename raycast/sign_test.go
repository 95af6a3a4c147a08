package raycast_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/internal/diagnose/workload"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raycast"
)

func lidless() *geom.Mesh {
	mesh := cube()
	mesh.Triangles = mesh.Triangles[:30]
	return mesh
}

func inverted(mesh *geom.Mesh) *geom.Mesh {
	turned := *mesh
	turned.Triangles = slices.Clone(mesh.Triangles)
	slices.Reverse(turned.Triangles)
	return &turned
}

// holed returns a torus that lacks a stretch of its tube and scattered triangles.
func holed() *geom.Mesh {
	var kept []oracle.Triangle
	for i, triangle := range trianglesOf(workload.Torus(48, 20)) {
		if i > 150 && i%11 != 0 {
			kept = append(kept, triangle)
		}
	}
	return soup(kept...)
}

func TestOpenMeshesAreFoundAfterMergingVertices(t *testing.T) {
	negativeZero := soup(trianglesOf(cube())...)
	negativeZero.Vertices.Points.Data.([]float32)[0] = float32(math.Copysign(0, -1))
	withSliver, oneFlipped := cube(), cube()
	withSliver.Triangles = append(withSliver.Triangles, 0, 0, 7)
	slices.Reverse(oneFlipped.Triangles[:3])
	touching := soup(slices.Concat(trianglesOf(cube()), trianglesOf(moved(cube(), 1, geom.Vec3{2, 2, 0})))...)
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		grid := newFixture(t, device, lattice{size: 1, cells: []geom.Vec3{{}}}).grids[0]
		scene := newScene(t, device, cube(), lidless(), grid, negativeZero, holed(), inverted(cube()), withSliver, oneFlipped, touching, &geom.Mesh{})
		if got := must(scene.OpenMeshes(t.Context())); !slices.Equal(got, []int{1, 4}) {
			t.Errorf("the open meshes are %v, want 1 and 4", got)
		}
	})
}

func TestACornerThatDiffersByRoundingLeavesAMeshClosed(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for gap, wantOpen := range map[float64]int{1e-16: 0, -1e-12: 0, 1e-6: 1} {
			a, b, c, d := geom.Vec3{-1, -1, -1}, geom.Vec3{1, -1, -1}, geom.Vec3{0, 1, -1}, geom.Vec3{0, 0, 1}
			tetrahedron := soup(oracle.Triangle{a, c, b}, oracle.Triangle{a, b, d}, oracle.Triangle{b, c, d}, oracle.Triangle{c, a, {gap, 0, 1}})
			if open := must(newScene(t, device, tetrahedron).OpenMeshes(t.Context())); len(open) != wantOpen {
				t.Errorf("with a gap of %g, %d meshes are open, want %d", gap, len(open), wantOpen)
			}
		}
	})
}

func TestOpenAndInvertedMeshesGoByTheirWindingNumber(t *testing.T) {
	for name, mesh := range map[string]*geom.Mesh{
		"lidless": lidless(), "holed": holed(), "holed and inverted": inverted(holed()), "holed on a map": moved(holed(), 1, mapOffset),
	} {
		t.Run(name, func(t *testing.T) {
			var xyz []float64
			var want []bool
			random, triangles := rand.New(rand.NewPCG(8, 1)), trianglesOf(mesh)
			for len(want) < 500 {
				p := triangles[random.IntN(len(triangles))][0].Add(gaussian(random).Scale(0.4))
				// The fast winding number is an approximation, so points close to the threshold may go either way.
				if turns := math.Abs(winding(triangles, p)); math.Abs(turns-0.5) > 0.05 {
					xyz, want = append(xyz, p[:]...), append(want, turns > 0.5)
				}
			}
			if !slices.Contains(want, true) || !slices.Contains(want, false) {
				t.Fatal("all points lie on one side")
			}
			eachDevice(t, func(t *testing.T, device *engine.Device) {
				scene := newScene(t, device, mesh)
				for _, rule := range []raycast.SignRule{raycast.SignAuto, raycast.SignWinding} {
					checkSides(t, scene, xyz, rule, want)
				}
			})
		})
	}
}

// checkSides judges Occupancy, and the sign and size of SignedDistance.
func checkSides(t *testing.T, scene *raycast.Scene, xyz []float64, rule raycast.SignRule, inside []bool) {
	t.Helper()
	points, options := pointRows(xyz), raycast.SignOptions{Rule: rule}
	agree(t, fmt.Sprint("occupancy by rule ", rule), must(scene.Occupancy(t.Context(), points, options)), inside, nil, exactly)
	want := must(scene.Distance(t.Context(), points))
	for i := range want {
		if inside[i] {
			want[i] = -want[i]
		}
	}
	agree(t, fmt.Sprint("signed distance by rule ", rule), must(scene.SignedDistance(t.Context(), points, options)), want, nil, within(1e-5))
}

func TestEachRuleOnNestedInvertedAndMixedScenes(t *testing.T) {
	const in, out = true, false
	core, beside := moved(cube(), 0.25, geom.Vec3{0.75, 0.75, 0.75}), geom.Vec3{6, 0, 0}
	// In the core; in the cube around it; just under the top of the box beside it; above that box; between the two.
	xyz := []float64{1, 1.1, 0.9, 0.2, 0.3, 1.5, 6.5, 0.6, 1.5, 7, 1, 3, 4, 1, 1}
	cases := map[string]struct {
		scene                 []raycast.Geometry
		auto, parity, winding []bool
	}{
		"inverted":  {[]raycast.Geometry{inverted(cube())}, []bool{in, in, out, out, out}, []bool{in, in, out, out, out}, []bool{in, in, out, out, out}},
		"nested":    {[]raycast.Geometry{cube(), core}, []bool{in, in, out, out, out}, []bool{out, in, out, out, out}, []bool{in, in, out, out, out}},
		"a cavity":  {[]raycast.Geometry{soup(slices.Concat(trianglesOf(cube()), trianglesOf(inverted(core)))...)}, []bool{out, in, out, out, out}, []bool{out, in, out, out, out}, []bool{out, in, out, out, out}},
		"with open": {[]raycast.Geometry{cube(), moved(lidless(), 1, beside), core}, []bool{in, in, in, out, out}, []bool{out, in, out, out, out}, []bool{in, in, in, out, out}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			eachDevice(t, func(t *testing.T, device *engine.Device) {
				scene := newScene(t, device, c.scene...)
				checkSides(t, scene, xyz, raycast.SignAuto, c.auto)
				checkSides(t, scene, xyz, raycast.SignParity, c.parity)
				checkSides(t, scene, xyz, raycast.SignWinding, c.winding)
			})
		})
	}
}

func TestALatticeIncludesItsCornersWithZFastest(t *testing.T) {
	box := geom.Box{Min: mapOffset.Add(geom.Vec3{-1, 0.25, -2}), Max: mapOffset.Add(geom.Vec3{2.5, 1, 2.75})}
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		scene := newScene(t, device, moved(cube(), 1, mapOffset))
		for _, counts := range [][3]int{{29, 23, 31}, {3, 1, 2}, {1, 1, 1}} {
			var want []float32
			for i := range counts[0] * counts[1] * counts[2] {
				var beyond, outside geom.Vec3
				for axis, index := range []int{i / counts[2] / counts[1], i / counts[2] % counts[1], i % counts[2]} {
					share := 0.5
					if counts[axis] > 1 {
						share = float64(index) / float64(counts[axis]-1)
					}
					beyond[axis] = math.Abs(box.Min[axis]+share*box.Size()[axis]-mapOffset[axis]-1) - 1
					outside[axis] = max(beyond[axis], 0)
				}
				want = append(want, float32(outside.Length()+min(slices.Max(beyond[:]), 0)))
			}
			points := raycast.PointLattice(box, counts)
			agree(t, "shape", points.Shape(), counts[:], nil, exactly)
			agree(t, "signed distance", must(scene.SignedDistance(t.Context(), points, raycast.SignOptions{})), want, nil, within(1e-5))
		}
	})
}
