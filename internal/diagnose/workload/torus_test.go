package workload

import (
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/raycast"
)

var smallTorus = torusSize{around: 200, across: 100, width: 192, height: 108, lattice: 20}

func TestTheTorusRaysHitTheirKnownShares(t *testing.T) {
	report := must(smallTorus.job().run(t.Context(), openCPU(t)))
	for i, want := range []float64{0.654, 0.561} {
		timing := report.Timings[1+i]
		if got := float64(timing.Outcome.Found) / float64(timing.Count); math.Abs(got-want) > 0.01 {
			t.Errorf("%.3f of the %s rays hit, want %.3f", got, timing.Name, want)
		}
	}
}

func TestTorusRaysGivesThePeerNoLattice(t *testing.T) {
	var names []string
	for _, array := range smallTorus.raysJob().Input {
		names = append(names, array.Name)
	}
	if !slices.Equal(names, []string{"vertices", "triangles", "primary", "random"}) {
		t.Errorf("the input is %v", names)
	}
}

func TestTheTorusChecksNoticeEachKindOfFault(t *testing.T) {
	ctx, mesh := t.Context(), Torus(smallTorus.around, smallTorus.across)
	judge, scene := newTorusJudge(mesh, smallTorus), must(raycast.NewScene(ctx, openCPU(t), mesh))
	closeAfter(t, scene.Close)

	rays := smallTorus.primaryRays()
	cast := func(window raycast.Window) *raycast.Hits {
		return must(scene.Cast(ctx, raycast.FromArray(rays), raycast.CastOptions{Window: window}))
	}
	hit := slices.IndexFunc(cast(raycast.Window{}).T, func(t float32) bool { return t < math.MaxFloat32 })
	for name, fault := range map[string]func(*raycast.Hits){
		"nothing":          func(*raycast.Hits) {},
		"a wrong t":        func(h *raycast.Hits) { h.T[hit] += 0.001 },
		"a NaN t":          func(h *raycast.Hits) { h.T[hit] = float32(math.NaN()) },
		"a wrong geometry": func(h *raycast.Hits) { h.GeometryIDs[hit]++ },
		"a wrong triangle": func(h *raycast.Hits) { h.PrimitiveIDs[hit] ^= 1 },
		"a wrong uv":       func(h *raycast.Hits) { h.PrimitiveUVs[2*hit] += 0.01 },
		"a wrong normal":   func(h *raycast.Hits) { h.Normals[3*hit+2] += 0.01 },
		"a dirty miss":     func(h *raycast.Hits) { h.PrimitiveIDs[0] = 0 },
		"a short output":   func(h *raycast.Hits) { h.Normals = nil },
		"later hits":       func(h *raycast.Hits) { *h = *cast(raycast.Window{TNear: 1.5}) },
		"lost hits":        func(h *raycast.Hits) { *h = *cast(raycast.Window{TFar: new(2.5)}) },
	} {
		hits := cast(raycast.Window{})
		fault(hits)
		if _, err := judge.checkHits(rays.Data.([]float32), hits); (err == nil) != (name == "nothing") {
			t.Errorf("with %s, the check gave %v", name, err)
		}
	}

	points := geom.NewArray(smallTorus.latticePoints().Data.([]float32)[:3*500], 500, 3)
	for name, fault := range map[string]func([]float32){
		"nothing":      func([]float32) {},
		"a wrong sign": func(d []float32) { d[1] *= -1 },
		"a NaN":        func(d []float32) { d[1] = float32(math.NaN()) },
		"too short":    func(d []float32) { d[searchEvery] -= 0.001 },
		"too long":     func(d []float32) { d[searchEvery] += 0.001 },
	} {
		distances := must(scene.SignedDistance(ctx, raycast.PointArray(points), raycast.SignOptions{}))
		fault(distances)
		if _, err := judge.checkDistances(points.Data.([]float32), distances); (err == nil) != (name == "nothing") {
			t.Errorf("with %s, the check gave %v", name, err)
		}
	}
}

func TestSliversAreTimedBesideTheTorus(t *testing.T) {
	timings := must(torusSize{around: 200, across: 20, width: 48, height: 27}.sliversJob().run(t.Context(), openCPU(t))).Timings
	for i, name := range []string{"slivers_primary", "tangle_primary"} {
		torus, thin := timings[3], timings[4+i]
		if thin.Name != name || thin.Ratio != thin.Seconds/torus.Seconds || thin.Outcome.Found == 0 || thin.Outcome == torus.Outcome {
			t.Errorf("got %+v", timings)
		}
	}
}

func TestTheTangleIsThinTrianglesInAllDirections(t *testing.T) {
	mesh, shares := Tangle(20), geom.Vec3{}
	for i := range mesh.Len() {
		corners := oracle.TriangleOf(mesh, i)
		diagonal := corners[2-i%2].Sub(corners[0])
		if width := corners[1].Sub(corners[0]).Cross(corners[2].Sub(corners[0])).Length() / diagonal.Length(); diagonal.Length() < 90*width {
			t.Fatalf("triangle %d is %g long and %g wide", i, diagonal.Length(), width)
		}
		for axis, x := range diagonal.Unit() {
			shares[axis] += x * x / float64(mesh.Len())
		}
	}
	if mesh.Len() != 80_000 || slices.Min(shares[:]) < 0.2 {
		t.Errorf("%d triangles run along the axes in shares of %v", mesh.Len(), shares)
	}
}
