package isosurface

import (
	"math"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
)

// A cube's corners are numbered x + 2y + 4z. Its case has a bit set for each corner that is inside.

// edge is the edge of a cube that leads from a corner up an axis, as corner<<2 | axis.
type edge uint8

const edgeBits = 5

func edgeBetween(a, b int) edge { return edge(a&b<<2 | (a^b)>>1) }

func (e edge) corner() int { return int(e >> 2) }
func (e edge) axis() int   { return int(e & 3) }

func (e edge) middle() geom.Vec3 {
	middle := geom.Vec3{float64(e.corner() & 1), float64(e.corner() >> 1 & 1), float64(e.corner() >> 2)}
	middle[e.axis()] = 0.5
	return middle
}

func (e edge) sharesFaceWith(other edge) bool {
	a, b := e.middle(), other.middle()
	for axis := range a {
		if a[axis] == b[axis] && a[axis] != 0.5 {
			return true
		}
	}
	return false
}

// cases holds the triangles of each case, as three edges each.
var cases = sync.OnceValue(func() *[256][]edge {
	var table [256][]edge
	for inside := range table {
		for _, loop := range contours(inside) {
			triangles, _ := triangulate(loop)
			table[inside] = append(table[inside], triangles...)
		}
	}
	return &table
})

// contours returns the loops in which the surface meets a cube's faces, anticlockwise as seen from outside the surface.
//
// On each face, a segment cuts off each run of inside corners. So two that lie diagonally are always kept apart, and the
// cubes on both sides of a face draw the same segments, in opposite directions.
func contours(inside int) (loops [][]edge) {
	isInside := func(corner int) bool { return inside>>corner&1 == 1 }
	next := map[edge]edge{}
	for axis := range 3 {
		u, v, w := 1<<((axis+1)%3), 1<<((axis+2)%3), 1<<axis
		for _, face := range [][4]int{{0, v, u | v, u}, {w, w | u, w | u | v, w | v}} {
			for before := range face {
				first := (before + 1) % 4
				if isInside(face[before]) || !isInside(face[first]) {
					continue
				}
				last := first
				for isInside(face[(last+1)%4]) {
					last = (last + 1) % 4
				}
				next[edgeBetween(face[before], face[first])] = edgeBetween(face[last], face[(last+1)%4])
			}
		}
	}
	for start := range edge(1 << edgeBits) {
		var loop []edge
		for at := start; ; {
			following, found := next[at]
			if !found {
				break
			}
			delete(next, at)
			loop, at = append(loop, at), following
		}
		if loop != nil {
			loops = append(loops, loop)
		}
	}
	return loops
}

// triangulate spans a loop with the triangles whose diagonals are shortest, and returns the sum of their squares. No
// diagonal lies in a face of the cube, where the next cube might draw it too.
func triangulate(loop []edge) (triangles []edge, cost float64) {
	if len(loop) < 3 {
		return nil, 0
	}
	diagonal := func(from, to int) float64 {
		switch step := loop[to].middle().Sub(loop[from].middle()); {
		case to == from+1:
			return 0
		case loop[from].sharesFaceWith(loop[to]):
			return math.Inf(1)
		default:
			return step.Dot(step)
		}
	}
	last := len(loop) - 1
	cost = math.Inf(1)
	for apex := 1; apex < last; apex++ {
		before, costBefore := triangulate(loop[:apex+1])
		after, costAfter := triangulate(loop[apex:])
		if sum := costBefore + costAfter + diagonal(0, apex) + diagonal(apex, last); sum < cost {
			triangles, cost = slices.Concat(before, []edge{loop[0], loop[apex], loop[last]}, after), sum
		}
	}
	return triangles, cost
}
