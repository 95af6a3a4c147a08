package raycast_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/internal/diagnose/workload"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/raycast"
)

// targets returns every vertex of a closed mesh's triangles, and the middle of every edge.
func targets(mesh *geom.Mesh) (points []geom.Vec3) {
	seen := make([]bool, mesh.Vertices.Len())
	for i, from := range mesh.Triangles {
		to, p := mesh.Triangles[i-i%3+(i+1)%3], mesh.Vertices.Point(int(from))
		if !seen[from] {
			points, seen[from] = append(points, p), true
		}
		if from < to { // the neighbour runs along this edge the other way
			points = append(points, p.Add(mesh.Vertices.Point(int(to))).Scale(0.5))
		}
	}
	return points
}

func winding(triangles []oracle.Triangle, p geom.Vec3) (sum float64) {
	for _, triangle := range triangles {
		sum += triangle.Winding(p)
	}
	return sum
}

// checkWatertight aims from a point inside at each target. A software adapter gets an even share of about 50,000.
func checkWatertight(t *testing.T, device *engine.Device, scene *raycast.Scene, inside geom.Vec3, targets []geom.Vec3) {
	t.Helper()
	step := 1
	if device.Info().Type == "software" {
		step = len(targets)/50_000 | 1
	}
	var rays []float64
	for i := 0; i < len(targets); i += step {
		rays = append(append(rays, inside[:]...), flatten(targets[i].Sub(inside))...)
	}
	hits := must(scene.Cast(t.Context(), fromRows(rays), raycast.CastOptions{Fields: raycast.FieldT}))
	occluded, counts := must(scene.Occluded(t.Context(), fromRows(rays), raycast.Window{})), must(scene.Count(t.Context(), fromRows(rays), raycast.Window{}))
	var wrong []int
	for i := range len(rays) / 6 {
		if !(hits.T[i] <= math.MaxFloat32) || !occluded[i] || counts[i]%2 != 1 {
			wrong = append(wrong, i)
		}
	}
	if len(wrong) > 0 {
		i := wrong[0]
		t.Errorf("%d of %d rays leak or cross an even number of times; ray %v has t = %g, occluded %t and count %d",
			len(wrong), len(counts), rays[6*i:][:6], hits.T[i], occluded[i], counts[i])
	}
}

// eachFast leaves minimal mode on a software adapter to the test of small meshes.
func eachFast(t *testing.T, run func(*testing.T, *engine.Device)) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		if info := device.Info(); info.Type != "software" || info.Limits.StorageBindings > 8 {
			run(t, device)
		} else {
			t.Skip("too slow in software")
		}
	})
}

func TestNoRayLeaksFromTheSkull(t *testing.T) {
	file := must(format.Open(t.Context(), sharedtest.Path(t, "data/obj/skull.obj"), format.Options{}))
	mesh := must(file.Mesh(t.Context()))
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	var insides []geom.Vec3
	box, triangles, random := mesh.Bounds(), trianglesOf(mesh), rand.New(rand.NewPCG(5, 1))
	for len(insides) < 3 {
		if p := box.Center().Add(gaussian(random).Scale(box.Size().Length() / 8)); math.Abs(winding(triangles, p)-1) < 1e-6 {
			insides = append(insides, p)
		}
	}
	eachFast(t, func(t *testing.T, device *engine.Device) {
		scene := newScene(t, device, mesh)
		if open := must(scene.OpenMeshes(t.Context())); len(open) > 0 {
			t.Error("the skull is called open")
		}
		for _, inside := range insides {
			checkWatertight(t, device, scene, inside, targets(mesh))
		}
	})
}

func TestNoRayLeaksFromTheBenchmarkTorus(t *testing.T) {
	mesh := workload.Torus(1000, 500)
	aims := targets(mesh)
	if len(aims) != 2_000_000 {
		t.Fatalf("%d targets, want 500,000 vertices and 1,500,000 edges", len(aims))
	}
	eachFast(t, func(t *testing.T, device *engine.Device) {
		checkWatertight(t, device, newScene(t, device, mesh), geom.Vec3{1, 0, 0}, aims)
	})
}

func TestNoRayLeaksFromSmallMeshesAnywhere(t *testing.T) {
	ring := workload.Torus(32, 16)
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		for _, place := range []struct {
			scale float64
			shift geom.Vec3
		}{{1, geom.Vec3{}}, {1, mapOffset}, {1e-6, geom.Vec3{}}, {1e7, geom.Vec3{}}} {
			for mesh, insides := range map[*geom.Mesh][]geom.Vec3{ring: {{1, 0, 0}, {0.1, -0.9, 0.2}}, cube(): {{1, 1, 1}, {0.5, 0.5, 1}, {0.1, 0.7, 1.9}}} {
				placed := moved(mesh, place.scale, place.shift)
				scene := newScene(t, device, placed)
				for _, inside := range insides {
					checkWatertight(t, device, scene, inside.Scale(place.scale).Add(place.shift), targets(placed))
				}
			}
		}
	})
}

func TestRaysFromOutsideCrossEvenlyWhateverTheyGraze(t *testing.T) {
	var rays []float32 // along every face, edge and diagonal of the cube
	for i := range 27 * 27 {
		through := geom.Vec3{float64(i % 3), float64(i / 3 % 3), float64(i / 9 % 3)}
		direction := geom.Vec3{float64(i/27%3 - 1), float64(i/81%3 - 1), float64(i/243 - 1)}
		rays = append(rays, convert[float32](flatten(through.Sub(direction.Scale(4)), direction))...)
	}
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		for i, count := range must(newScene(t, device, cube()).Count(t.Context(), fromRows(rays), raycast.Window{})) {
			if throughMiddle := i%27 == 13 && i/27 != 13; count != 2 && (count != 0 || throughMiddle) {
				t.Errorf("ray %v crosses %d times", rays[6*i:][:6], count)
			}
		}
	})
}

func TestASharedEdgeIsHitAndCountsOnce(t *testing.T) {
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		scene, rays := newScene(t, device, square(geom.Vec3{}, geom.Vec3{2, 0, 0}, geom.Vec3{0, 2, 0})), fromRows([]float32{1, 1, 3, 0, 0, -1})
		hits, list := must(scene.Cast(t.Context(), rays, raycast.CastOptions{})), must(scene.List(t.Context(), rays, raycast.Window{}))
		if want := []float32{3}; !near(hits.T, want, 1e-6) || !near(list.T, want, 1e-6) {
			t.Errorf("the hit is at %v and the crossings at %v, want %v", hits.T, list.T, want)
		}
	})
}

func TestASharedVertexCountsOnce(t *testing.T) {
	octahedron := meshOf([]float32{1, 0, 0, 0, 1, 0, -1, 0, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1},
		0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4, 1, 0, 5, 2, 1, 5, 3, 2, 5, 0, 3, 5)
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		scene, rays := newScene(t, device, octahedron), fromRows([]float32{0, 0, 5, 0, 0, -1})
		counts, list := must(scene.Count(t.Context(), rays, raycast.Window{})), must(scene.List(t.Context(), rays, raycast.Window{}))
		if counts[0] != 2 || !near(list.T, []float32{4, 6}, 1e-6) {
			t.Errorf("%d crossings, at %v; want 4 and 6", counts[0], list.T)
		}
	})
}

func TestAGrazedCornerDoesNotTurnTheSign(t *testing.T) {
	xyz, want := []float64{-3, -3, -1, 1, 1, 1}, []float64{math.Sqrt(19), -1}
	// These points' parity rays, which are Open3D's, pass through corners and edges.
	for _, target := range targets(cube()) {
		p := target.Sub(geom.Vec3{0.999749064, 1.00059307, 1.00090146}.Scale(4))
		xyz, want = append(xyz, p[:]...), append(want, p.Length())
	}
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		scene := newScene(t, device, cube())
		for _, options := range []raycast.SignOptions{{}, {Rule: raycast.SignParity}, {Rule: raycast.SignParity, Samples: 3}, {Rule: raycast.SignWinding}} {
			if got := must(scene.SignedDistance(t.Context(), pointRows(xyz), options)); !near(got, want, 1e-5) {
				t.Errorf("with %+v, got %v, want %v", options, got, want)
			}
		}
	})
}
