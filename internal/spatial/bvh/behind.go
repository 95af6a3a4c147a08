package bvh

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// IsBehind reports whether a point lies behind the triangles that are nearest to it. Where they meet at an edge or a
// vertex, each counts by its angle there (Bærentzen and Aanæs, "Signed Distance Computation Using the Angle Weighted
// Pseudonormal", 2005).
func IsBehind(query Vec, ties []Nearest) bool {
	var height float64
	for _, tie := range ties {
		at, isCorner := 0, tie.UV == [2]float32{}
		for axis, share := range tie.UV {
			if share == 1 {
				at, isCorner = axis+1, true
			}
		}
		from := tie.corners[at].wide()
		normal, angle := CornerNormal(tie.corners[(at+1)%3].wide().Sub(from), tie.corners[(at+2)%3].wide().Sub(from))
		if !isCorner {
			angle = math.Pi
		}
		height += angle * normal.Dot(query.wide().Sub(from))
	}
	return height < 0
}

// CornerNormal returns the unit normal and the angle between two edges that leave a corner, or zeros if they span no area.
func CornerNormal(first, second geom.Vec3) (normal geom.Vec3, angle float64) {
	normal = first.Cross(second)
	length := normal.Length()
	if length == 0 {
		return normal, 0
	}
	return normal.Scale(1 / length), math.Atan2(length, first.Dot(second))
}
