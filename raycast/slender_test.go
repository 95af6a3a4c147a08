package raycast_test

import (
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

// cylinder is closed, and cut up as CAD programs do it: into strips from end to end, and a fan at each.
func cylinder(from, to geom.Vec3, radius float64, sides uint32) *geom.Mesh {
	axis := to.Sub(from).Unit()
	across := axis.Cross(geom.Vec3{3, 1, 9}).Unit().Scale(radius)
	xyz, triangles := flatten(from, to), []uint32(nil)
	for i := range sides {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(sides))
		out, this, next := across.Scale(cos).Add(axis.Cross(across).Scale(sin)), 2+2*i, 2+2*((i+1)%sides)
		xyz = append(xyz, flatten(from.Add(out), to.Add(out))...)
		triangles = append(triangles, this, next, next+1, this, next+1, this+1, 0, next, this, 1, this+1, next+1)
	}
	return meshOf(xyz, triangles...)
}

func slenderMeshes() map[string][]raycast.Geometry {
	random, rod := rand.New(rand.NewPCG(8, 0)), cylinder(geom.Vec3{-1, -1, -1}, geom.Vec3{1, 1.5, 2}, 0.3, 200)
	var cable []raycast.Geometry
	var hay []oracle.Triangle
	for at := (geom.Vec3{}); len(cable) < 30; {
		next := at.Add(gaussian(random))
		cable, at = append(cable, cylinder(at, next, 0.005, 6)), next
	}
	for range 500 { // the third corner lies anywhere along the long edge
		at, along := gaussian(random), gaussian(random)
		hay = append(hay, oracle.Triangle{at, at.Add(along), at.Add(along.Scale(random.Float64())).Add(gaussian(random).Scale(0.005))})
	}
	return map[string][]raycast.Geometry{
		"torus":    {workload.Torus(5, 200)},
		"cylinder": {rod},
		"fans":     {cylinder(geom.Vec3{}, geom.Vec3{0.1, 0.1, 0.1}, 2, 300)},
		"cable":    cable,
		"tangle":   {workload.Tangle(1)},
		"hay":      {soup(hay...)},
		"mixed":    {rod, randomSoup(300), degenerate()},
	}
}

func TestSlenderMeshesAgreeWithTheOracle(t *testing.T) {
	for name, geometries := range slenderMeshes() {
		t.Run(name, func(t *testing.T) {
			m := newModel(t, geom.Vec3{}, geometries...)
			probes := 80_000 / len(slices.Concat(m.triangles...))
			rays, points := m.probes(probes)
			devicetest.Each(t, func(t *testing.T, device *engine.Device) {
				scene := newScene(t, device, geometries...)
				if sure := m.checkRays(t, scene, rays, 0, inf); sure < probes/4 {
					t.Errorf("%d of %d rays are sure to hit, which tests too little", sure, probes)
				}
				m.checkPoints(t, scene, points)
			})
		})
	}
}

func TestNoRayLeaksFromASlenderMesh(t *testing.T) {
	from, to := geom.Vec3{-1, -1, -1}, geom.Vec3{1, 1.5, 2}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for _, radius := range []float64{1e-3, 5} { // in the thin one, rays run nearly along the triangles
			mesh := cylinder(from, to, radius, 300)
			checkWatertight(t, device, newScene(t, device, mesh), from.Add(to).Scale(0.5), targets(mesh))
		}
	})
}
