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

func TestAGrazingHitOnASliverLiesOnTheRay(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 0))
	var slivers []oracle.Triangle
	for range 100 {
		start, along := gaussian(random), gaussian(random).Unit()
		apex := start.Add(along.Scale(random.Float64())).Add(gaussian(random).Scale(1e-3))
		slivers = append(slivers, oracle.Triangle{start, start.Add(along), apex})
	}
	mesh := soup(slivers...)
	slivers = trianglesOf(mesh)
	var rays []float32
	for _, sliver := range slices.Repeat(slivers, 10) {
		direction := sliver.Normal().Cross(gaussian(random)).Unit().Add(sliver.Normal().Scale(0.01))
		rays = append(rays, convert[float32](flatten(sliver.At(random.Float64()/2, random.Float64()/2).Sub(direction), direction))...)
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		hits, found := must(newScene(t, device, mesh).Cast(t.Context(), fromRows(rays), raycast.CastOptions{})), 0
		for i, id := range hits.PrimitiveIDs {
			if id == raycast.InvalidID {
				continue
			}
			found++
			direction := oracle.Vec(rays[6*i+3:])
			point := oracle.Vec(rays[6*i:]).Add(direction.Scale(float64(hits.T[i])))
			atUV := slivers[id].At(float64(hits.PrimitiveUVs[2*i]), float64(hits.PrimitiveUVs[2*i+1]))
			if across, off := atUV.Sub(point).Cross(direction).Length(), slivers[id].Distance(point); !(across < 2e-6 && off < 4e-6) {
				t.Fatalf("ray %v: its uv lies %g beside it, and its t %g from the triangle", rays[6*i:][:6], across, off)
			}
		}
		if found < 900 {
			t.Errorf("only %d of 1000 rays hit", found)
		}
	})
}

func TestNoRayFromAfarPassesThroughASlenderMesh(t *testing.T) {
	random, from, to := rand.New(rand.NewPCG(9, 1)), geom.Vec3{-1, -1, -1}, geom.Vec3{1, 1.5, 2}
	rod := cylinder(from, to, 0.5, 2000)
	var rays []float64
	for i := range 600 {
		direction := gaussian(random).Unit()
		if i%2 == 0 { // ever more nearly along the strips
			direction = to.Sub(from).Unit().Add(direction.Scale(math.Pow(10, -10*random.Float64())))
		}
		inside := from.Add(to).Scale(0.5).Add(gaussian(random).Unit().Scale(0.4))
		rays = append(rays, flatten(inside.Sub(direction.Scale(math.Pow(10, 1+4*random.Float64()))), direction)...)
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for i, count := range must(newScene(t, device, rod).Count(t.Context(), fromRows(rays), raycast.Window{})) {
			if count == 0 || count%2 != 0 {
				t.Fatalf("ray %v crosses %d times", rays[6*i:][:6], count)
			}
		}
	})
}

// In a long list, a GPU's threads take several rays each.
func TestALongListOfRaysHasTheHitsOfItsParts(t *testing.T) {
	const part, repeats = 1009, 520
	random, rays := rand.New(rand.NewPCG(9, 2)), []float32(nil)
	for range part {
		rays = append(rays, convert[float32](flatten(gaussian(random), gaussian(random)))...)
	}
	rays[0] = float32(math.NaN())
	devicetest.EachGPU(t, func(t *testing.T, device *engine.Device) {
		scene := newScene(t, device, workload.Torus(8, 4))
		want := must(scene.Cast(t.Context(), fromRows(rays), raycast.CastOptions{}))
		got := must(scene.Cast(t.Context(), fromRows(slices.Repeat(rays, repeats)), raycast.CastOptions{}))
		if !slices.Equal(got.T, slices.Repeat(want.T, repeats)) || !slices.Equal(got.PrimitiveIDs, slices.Repeat(want.PrimitiveIDs, repeats)) {
			t.Error("the hits differ")
		}
	})
}
