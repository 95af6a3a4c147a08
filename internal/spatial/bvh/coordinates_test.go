package bvh

import (
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

func TestEveryCoordinateCountsTowardsTheFaces(t *testing.T) {
	t.Run("float32", testFaces[float32])
	t.Run("float64", testFaces[float64])
}

func testFaces[T float32 | float64](t *testing.T) {
	for _, points := range []int{2, 8, 27} {
		for at := range 3 * points {
			for _, value := range []float64{-9, 9, math.Inf(1), math.NaN()} {
				xyz, got, want := slices.Repeat([]T{1, -2, 3}, points), noFaces(), [6]float64{1, -2, 3, 1, -2, 3}
				xyz[at], want[at%3], want[3+at%3] = T(value), min(want[at%3], value), max(want[at%3], value)
				if extendFaces(&got, xyz); got != want && !(math.IsNaN(value) && slices.ContainsFunc(got[:], math.IsNaN)) {
					t.Fatalf("with %g at %d of %d points, the faces are %v, want %v", value, at, points, got, want)
				}
			}
		}
	}
}

func TestTheOutermostVerticesAreFoundInAnyMesh(t *testing.T) {
	meshes := []*geom.Mesh{strip[float32](5000, geom.Vec3{-9, 9, 0}), nil, strip[float64](9000, geom.Vec3{9, 0, -9}), strip[float32](7, geom.Vec3{0, -20, 20})}
	var points []geom.Vec3
	for _, mesh := range []*geom.Mesh{meshes[0], meshes[2], meshes[3]} {
		for i := range mesh.Vertices.Len() {
			points = append(points, mesh.Vertices.Point(i))
		}
	}
	box, vertices, ok := join(meshes).outermost(parallel.Do)
	if want := checkedSoup(t, meshes).Bounds; !ok || box != want {
		t.Fatalf("got %v (%t), want %v", box, ok, want)
	}
	for axis := range 3 {
		if low, high := points[vertices[axis]], points[vertices[3+axis]]; low[axis] != box.Min[axis] || high[axis] != box.Max[axis] {
			t.Errorf("%v and %v are not outermost on axis %d", low, high, axis)
		}
	}
}
