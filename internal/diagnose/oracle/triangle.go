// Package oracle answers questions about one triangle in float64, by plain formulas that the engine does not use.
// Benchmarks and tests judge the engine by it.
package oracle

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// Triangle is three corners.
type Triangle [3]geom.Vec3

// TriangleOf returns triangle i of a mesh.
func TriangleOf(mesh *geom.Mesh, i int) (t Triangle) {
	for corner := range t {
		t[corner] = mesh.Vertices.Point(int(mesh.Triangles[3*i+corner]))
	}
	return t
}

// Vec returns the first three values.
func Vec[T float32 | float64](values []T) geom.Vec3 {
	return geom.Vec3{float64(values[0]), float64(values[1]), float64(values[2])}
}

// At returns the point with barycentric coordinates u and v.
func (t Triangle) At(u, v float64) geom.Vec3 {
	return t[0].Add(t[1].Sub(t[0]).Scale(u).Add(t[2].Sub(t[0]).Scale(v)))
}

// Normal returns the unit normal, which is NaN for a triangle without area.
func (t Triangle) Normal() geom.Vec3 { return t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Unit() }

// Meet returns where a line meets the triangle's plane, and how far the line is from the nearest edge's line as seen
// along it: positive if it passes inside. A parallel line or a triangle without area gives NaN for both.
func (t Triangle) Meet(origin, direction geom.Vec3) (at, clearance float64) {
	normal, along := t.Normal(), direction.Unit()
	facing := normal.Dot(direction)
	if !(math.Abs(facing) > 0) {
		return math.NaN(), math.NaN()
	}
	clearance = math.Inf(1)
	for i, corner := range t {
		inwards := along.Cross(t[(i+1)%3].Sub(corner)).Unit()
		clearance = min(clearance, math.Copysign(1, facing)*inwards.Dot(origin.Sub(corner)))
	}
	return normal.Dot(t[0].Sub(origin)) / facing, clearance
}

// Distance returns how far p is from the nearest point of the triangle, which need not have an area.
func (t Triangle) Distance(p geom.Vec3) float64 {
	if height, clearance := t.Meet(p, t.Normal()); clearance > 0 {
		return math.Abs(height)
	}
	nearest := math.Inf(1)
	for i, corner := range t {
		edge, offset := t[(i+1)%3].Sub(corner), p.Sub(corner)
		if edge.Dot(edge) > 0 {
			offset = offset.Sub(edge.Scale(min(max(offset.Dot(edge)/edge.Dot(edge), 0), 1)))
		}
		nearest = min(nearest, offset.Length())
	}
	return nearest
}

// Winding returns the share of all directions from p that the triangle covers, positive behind it.
func (t Triangle) Winding(p geom.Vec3) float64 {
	a, b, c := t[0].Sub(p).Unit(), t[1].Sub(p).Unit(), t[2].Sub(p).Unit()
	return math.Atan2(a.Dot(b.Cross(c)), 1+a.Dot(b)+b.Dot(c)+c.Dot(a)) / (2 * math.Pi)
}
