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
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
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
		// A speck far off makes the scene so large that no ray is moved up to it.
		speck := must(voxel.DenseGrid(t.Context(), device, geom.Box{Min: geom.Vec3{1e4, 0, 0}, Max: geom.Vec3{1e4 + 1, 1, 1}}, 1))
		resident := must(tensor.From(t.Context(), device, convert[float32](rays), len(rays)/6, 6))
		defer func() { _, _ = speck.Close(), resident.Close() }()
		for scene, source := range map[*raycast.Scene]raycast.Rays{newScene(t, device, rod): fromRows(rays), newScene(t, device, rod, speck): raycast.FromTensor(resident)} {
			for i, count := range must(scene.Count(t.Context(), source, raycast.Window{})) {
				if count == 0 || count%2 != 0 {
					t.Fatalf("ray %v crosses %d times", rays[6*i:][:6], count)
				}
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

func TestARayFromFarAwayHitsWhatItAimsAt(t *testing.T) {
	var rays, wantT []float64
	for _, away := range []float64{3, 1e5, 1e8, 1e10, 1e12} {
		for _, direction := range []geom.Vec3{{0, 0, -1}, {0.3, -0.2, -0.9}, {-3, 1, -7}} {
			rays, wantT = append(rays, flatten(geom.Vec3{1.5, 0.5, 2}.Sub(direction.Scale(away)), direction)...), append(wantT, away)
		}
	}
	rays, wantT = append(rays, 1.5, 0.5, 1e30, 0, 0, -1), append(wantT, 1e30)
	past := fromRows([]float64{2.01 - 1e10, 0.5, -1e10, 1, 0, 1, 1, 3, 1e10, 0, 0, -1, 1, 1, 1e10, 0, 0, 1})
	camera := geom.Orthographic{Eye: geom.Vec3{1, 1, 1e10}, Rotation: geom.Mat3{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}, PixelSize: 1.5, Width: 4, Height: 1}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		ctx, scene := t.Context(), newScene(t, device, cube())
		hits, list := must(scene.Cast(ctx, fromRows(rays), raycast.CastOptions{})), must(scene.List(ctx, fromRows(rays), raycast.Window{}))
		resident := must(scene.CastResident(ctx, fromRows(rays), raycast.CastOptions{Fields: raycast.FieldT}))
		defer func() { _ = resident.Close() }()
		agree(t, "resident t", must(resident.T.Read(ctx)), hits.T, nil, exactly)
		for i, want := range wantT {
			if !near(hits.T[i:i+1], []float64{want}, 1e-6*want) || hits.PrimitiveIDs[i] != 10 || !near(hits.PrimitiveUVs[2*i:][:2], []float64{0.5, 0.25}, 1e-3) {
				t.Errorf("ray %v hits triangle %d at t %g and uv %v", rays[6*i:][:6], hits.PrimitiveIDs[i], hits.T[i], hits.PrimitiveUVs[2*i:][:2])
			}
			if at := list.RaySplits[i]; list.RaySplits[i+1] != at+2 || list.T[at] != hits.T[i] || list.PrimitiveIDs[at] != 10 {
				t.Errorf("ray %v has a wrong list", rays[6*i:][:6])
			}
		}
		agree(t, "count", must(scene.Count(ctx, fromRows(rays), raycast.Window{})), slices.Repeat([]int32{2}, len(wantT)), nil, exactly)
		agree(t, "a miss", must(scene.Occluded(ctx, past, raycast.Window{})), []bool{false, false, false}, nil, exactly)
		agree(t, "a pixel", must(scene.Occluded(ctx, raycast.FromOrthographic(camera), raycast.Window{TNear: 1})), []bool{false, true, true, false}, nil, exactly)
		agree(t, "a short ray", must(scene.Occluded(ctx, raycast.FromOrthographic(camera), raycast.Window{TFar: new(9e9)})), make([]bool, 4), nil, exactly)
	})
}

func TestARayInATensorHitsFromFarAway(t *testing.T) {
	aways := []float32{5, 1e5, 1e10, 1e13, 1e30}
	rays := []float32{float32(math.NaN()), 0, 0, 0, 0, 1}
	for _, away := range aways {
		rays = append(rays, 1.5, 0.5, away, 0, 0, -1)
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		ctx, scene := t.Context(), newScene(t, device, cube())
		resident := must(tensor.From(ctx, device, rays, len(rays)/6, 6))
		source := raycast.FromTensor(resident)
		hits := must(scene.CastResident(ctx, source, raycast.CastOptions{}))
		defer func() { _, _ = hits.Close(), resident.Close() }()
		for i, got := range must(hits.T.Read(ctx))[1:] {
			if want := float64(aways[i]) - 2; !near([]float32{got}, []float64{want}, 1e-6*want) {
				t.Errorf("the ray from %g hits at t %g", aways[i], got)
			}
		}
		agree(t, "count", must(scene.Count(ctx, source, raycast.Window{})), []int32{0, 2, 2, 2, 2, 2}, nil, exactly)
	})
}
