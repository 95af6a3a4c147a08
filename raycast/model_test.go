package raycast_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// primitive names a triangle or a voxel.
type primitive struct{ geometry, id uint32 }

// crossed is one entry of a list of intersections.
type crossed struct {
	primitive
	t  float32
	uv []float32
}

// runsOf splits a list by ray, and checks its order.
func runsOf(t *testing.T, list *raycast.Intersections, rays int) [][]crossed {
	t.Helper()
	if len(list.RaySplits) != rays+1 || list.RaySplits[0] != 0 || int(list.RaySplits[rays]) != len(list.T) {
		t.Fatalf("%d splits do not fit %d rays and %d intersections", len(list.RaySplits), rays, len(list.T))
	}
	runs := make([][]crossed, rays)
	for ray := range runs {
		for i := list.RaySplits[ray]; i < list.RaySplits[ray+1]; i++ {
			if int(list.RayIDs[i]) != ray {
				t.Fatalf("intersection %d has ray %d, want %d", i, list.RayIDs[i], ray)
			}
			runs[ray] = append(runs[ray], crossed{primitive{list.GeometryIDs[i], list.PrimitiveIDs[i]}, list.T[i], list.PrimitiveUVs[2*i:][:2]})
		}
		if !slices.IsSortedFunc(runs[ray], func(a, b crossed) int {
			return cmp.Or(cmp.Compare(a.t, b.t), cmp.Compare(a.geometry, b.geometry), cmp.Compare(a.id, b.id))
		}) {
			t.Fatalf("the intersections of ray %d are out of order: %v", ray, runs[ray])
		}
	}
	return runs
}

// model is a scene on the host, which is searched by brute force in float64. Each geometry is triangles or voxels.
type model struct {
	geometries []raycast.Geometry
	triangles  [][]oracle.Triangle
	voxels     []*geom.Voxels
	// center is where float32's rounding is measured from, so that map coordinates are allowed no more error.
	center geom.Vec3
}

func newModel(t *testing.T, center geom.Vec3, geometries ...raycast.Geometry) model {
	m := model{geometries, make([][]oracle.Triangle, len(geometries)), make([]*geom.Voxels, len(geometries)), center}
	for g, geometry := range geometries {
		if mesh, ok := geometry.(*geom.Mesh); ok {
			m.triangles[g] = trianglesOf(mesh)
		} else {
			m.voxels[g] = must(geometry.(*voxel.Grid).Read(t.Context()))
		}
	}
	return m
}

// margin is how far float32 may misplace a triangle as seen from p.
func (m model) margin(triangle oracle.Triangle, p geom.Vec3) float64 {
	reach := p.Sub(m.center).Length()
	for _, corner := range triangle {
		reach = max(reach, corner.Sub(m.center).Length())
	}
	return 4e-6 * reach
}

// chance is a primitive that a ray may meet, from early to late. If the ray is clear of its edges, it must.
type chance struct {
	early, late float64
	sure        bool
}

func (m model) chances(ray []float64, near, far float64) map[primitive]chance {
	chances, origin, direction := map[primitive]chance{}, oracle.Vec(ray), oracle.Vec(ray[3:])
	for g, triangles := range m.triangles {
		for id, triangle := range triangles {
			at, clearance := triangle.Meet(origin, direction)
			if margin := m.margin(triangle, origin); clearance > -margin {
				play := margin / math.Abs(triangle.Normal().Dot(direction))
				if early, late := at-play, at+play; late >= near && early <= far {
					chances[primitive{uint32(g), uint32(id)}] = chance{max(early, near), min(late, far), clearance > margin && early > near && late < far}
				}
			}
		}
		for row := 0; m.voxels[g] != nil && row < m.voxels[g].Len(); row++ {
			const margin = 2e-4
			if early, leave, _ := crossing(m.voxels[g], row, ray, margin); max(early, near) <= min(leave, far) {
				late, leave, _ := crossing(m.voxels[g], row, ray, -margin)
				chances[primitive{uint32(g), uint32(row)}] = chance{max(early, near), max(late, near), max(late, near) < min(leave, far)}
			}
		}
	}
	return chances
}

// allows reports whether a ray can meet a primitive at that t and uv.
func (m model) allows(chances map[primitive]chance, ray []float64, c crossed) bool {
	chance, ok := chances[c.primitive]
	if !ok || !(c.t >= float32(chance.early) && c.t <= float32(chance.late)) {
		return false
	}
	if m.voxels[c.geometry] != nil {
		return c.uv[0] == 0 && c.uv[1] == 0
	}
	triangle, origin := m.triangles[c.geometry][c.id], oracle.Vec(ray)
	return triangle.At(float64(c.uv[0]), float64(c.uv[1])).Sub(origin).Cross(oracle.Vec(ray[3:]).Unit()).Length() <= 2*m.margin(triangle, origin)
}

// checkNormal allows a triangle's corners to have been rounded.
func (m model) checkNormal(t *testing.T, p primitive, got []float32) {
	t.Helper()
	triangle := m.triangles[p.geometry][p.id]
	a, b := triangle[1].Sub(triangle[0]), triangle[2].Sub(triangle[0])
	want, tolerance := triangle.Normal(), 1e-5+m.margin(triangle, m.center)*(a.Length()+b.Length())/a.Cross(b).Length()
	if want.IsFinite() && !near(got, want[:], tolerance) {
		t.Fatalf("triangle %v has normal %v, want %v", triangle, got, want)
	}
}

// checkRays judges all four ray queries, and returns how many rays were sure to hit.
func (m model) checkRays(t *testing.T, scene *raycast.Scene, rays []float64, near, far float64) (sure int) {
	t.Helper()
	ctx, source, window := t.Context(), fromRows(rays), raycast.Window{TNear: near, TFar: &far}
	hits, runs := must(scene.Cast(ctx, source, raycast.CastOptions{Window: window})), runsOf(t, must(scene.List(ctx, source, window)), len(rays)/6)
	occluded, counts := must(scene.Occluded(ctx, source, window)), must(scene.Count(ctx, source, window))
	for i, run := range runs {
		ray := rays[6*i:][:6]
		chances, listed, latest := m.chances(ray, near, far), map[primitive]bool{}, inf
		for _, c := range run {
			if listed[c.primitive] || !m.allows(chances, ray, c) {
				t.Fatalf("ray %v in [%g, %g] lists %+v, twice or against %+v", ray, near, far, c, chances[c.primitive])
			}
			listed[c.primitive] = true
		}
		for p, chance := range chances {
			if chance.sure {
				if latest = min(latest, chance.late); !listed[p] {
					t.Fatalf("ray %v in [%g, %g] does not list %+v at %+v", ray, near, far, p, chance)
				}
			}
		}
		hit := crossed{primitive{hits.GeometryIDs[i], hits.PrimitiveIDs[i]}, hits.T[i], hits.PrimitiveUVs[2*i:][:2]}
		found := hit.geometry != raycast.InvalidID
		if !(hit.t <= float32(latest)) || found != (hit.t <= math.MaxFloat32) || (found && !m.allows(chances, ray, hit)) {
			t.Fatalf("ray %v in [%g, %g] hits %+v, against %+v; it must hit by %g", ray, near, far, hit, chances[hit.primitive], latest)
		}
		if occluded[i] != found || int(counts[i]) != len(run) {
			t.Fatalf("ray %v in [%g, %g] hits %+v and lists %d, but has occluded %t and count %d", ray, near, far, hit, len(run), occluded[i], counts[i])
		}
		if found && m.voxels[hit.geometry] == nil {
			m.checkNormal(t, hit.primitive, hits.Normals[3*i:][:3])
		}
		if latest < inf {
			sure++
		}
	}
	return sure
}

// checkPoints judges Closest and Distance.
func (m model) checkPoints(t *testing.T, scene *raycast.Scene, xyz []float64) {
	t.Helper()
	closest, distances := must(scene.Closest(t.Context(), pointRows(xyz))), must(scene.Distance(t.Context(), pointRows(xyz)))
	for i := range len(xyz) / 3 {
		p, winner := oracle.Vec(xyz[3*i:]), primitive{closest.GeometryIDs[i], closest.PrimitiveIDs[i]}
		if winner.geometry == raycast.InvalidID {
			t.Fatalf("nothing is near %v", p)
		}
		triangle, point, furthest := m.triangles[winner.geometry][winner.id], oracle.Vec(closest.Points[3*i:]), inf
		for _, triangles := range m.triangles {
			for _, rival := range triangles {
				furthest = min(furthest, rival.Distance(p)+m.margin(rival, p))
			}
		}
		want, margin := triangle.Distance(p), m.margin(triangle, p)
		got := []float64{float64(closest.Distance[i]), float64(distances[i]), point.Sub(p).Length()}
		if want > furthest+margin || !near(got, []float64{want, want, want}, margin) {
			t.Fatalf("%v is %v from %v; want %g, and at most %g", p, got, triangle, want, furthest)
		}
		uv := convert[float64](closest.PrimitiveUVs[2*i:][:2])
		if !(triangle.Distance(point) <= margin && triangle.At(uv[0], uv[1]).Sub(point).Length() <= margin) {
			t.Fatalf("the point closest to %v is %v, which is not at %v on %v", p, point, uv, triangle)
		}
		m.checkNormal(t, winner, closest.Normals[3*i:][:3])
	}
}

// probes returns rays that pass through or close by triangles from a few of their sizes away, a third of them along
// an axis, and the rays' origins.
func (m model) probes(n int) (rays, origins []float64) {
	random, triangles := rand.New(rand.NewPCG(6, 1)), slices.Concat(m.triangles...)
	for i := range n {
		triangle, direction := triangles[random.IntN(len(triangles))], gaussian(random)
		if i%3 == 0 {
			direction = geom.Vec3{}
			direction[random.IntN(3)] = random.NormFloat64()
		}
		size := cmp.Or(triangle[1].Sub(triangle[0]).Length(), 1)
		origin := triangle.At(0.7*random.Float64(), 0.7*random.Float64()).Sub(direction.Scale(size * (3*random.Float64() - 0.5)))
		rays, origins = append(rays, flatten(origin, direction)...), append(origins, origin[:]...)
	}
	return rays, origins
}
