package bvh

import (
	"math"

	"github.com/voxcast/voxcast/internal/compute/prim"
)

// These loops over x, y and z leave what they can to wider instructions, and finish the rest.

// noFaces returns the low and the high faces of an empty box.
func noFaces() [6]float64 {
	inf := math.Inf(1)
	return [6]float64{inf, inf, inf, -inf, -inf, -inf}
}

// extendFaces moves a box's faces out to hold some points. A NaN among them leaves one among the faces.
func extendFaces[T prim.Float](faces *[6]float64, xyz []T) {
	inf := T(math.Inf(1))
	lowX, lowY, lowZ, highX, highY, highZ := inf, inf, inf, -inf, -inf, -inf
	var lanes [laneRoom]T
	extremes, rest := narrowDown(&lanes, xyz)
	for _, xyz := range [][]T{extremes, rest} {
		for at := 0; at+3 <= len(xyz); at += 3 {
			x, y, z := xyz[at], xyz[at+1], xyz[at+2]
			if x >= lowX && x <= highX && y >= lowY && y <= highY && z >= lowZ && z <= highZ {
				continue // as most do, and no NaN
			}
			lowX, lowY, lowZ, highX, highY, highZ = min(lowX, x), min(lowY, y), min(lowZ, z), max(highX, x), max(highY, y), max(highZ, z)
		}
	}
	low, high := [3]T{lowX, lowY, lowZ}, [3]T{highX, highY, highZ}
	for axis := range 3 {
		faces[axis], faces[3+axis] = min(faces[axis], float64(low[axis])), max(faces[3+axis], float64(high[axis]))
	}
}

// laneRoom holds six vectors of float32.
const laneRoom = 48

// MoveToFrame is Local for many coordinates, of which the first is on the given axis.
func MoveToFrame[T prim.Float](s *Soup, local []float32, xyz []T, axis int) {
	x, y, z, scale := s.Origin[axis], s.Origin[(axis+1)%3], s.Origin[(axis+2)%3], s.Scale
	at := moveMost(local[:len(xyz)], xyz, &[6]float64{x, y, z, x, y, z}, scale)
	for ; at+3 <= len(xyz); at += 3 {
		from, to := xyz[at:at+3], local[at:at+3]
		to[0], to[1], to[2] = float32((float64(from[0])-x)*scale), float32((float64(from[1])-y)*scale), float32((float64(from[2])-z)*scale)
	}
	for ; at < len(xyz); at++ {
		local[at] = float32((float64(xyz[at]) - s.Origin[(axis+at)%3]) * scale)
	}
}
