// Package quaternion turns the rotations that files store into matrices, and back.
package quaternion

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// Rotation takes a quaternion of any length, since rounding and quantizing leave that a little off 1.
// All zeros is how some writers say that there is no rotation.
func Rotation(x, y, z, w float64) geom.Mat3 {
	s := 0.0
	if square := x*x + y*y + z*z + w*w; square > 0 {
		s = 2 / square
	}
	return geom.Mat3{
		{1 - s*(y*y+z*z), s * (x*y - z*w), s * (x*z + y*w)},
		{s * (x*y + z*w), 1 - s*(x*x+z*z), s * (y*z - x*w)},
		{s * (x*z - y*w), s * (y*z + x*w), 1 - s*(x*x+y*y)},
	}
}

// Of returns the unit quaternion of a rotation, with w at least 0.
func Of(m geom.Mat3) (x, y, z, w float64) {
	// Each row is the quaternion times four times one of its parts. The largest part gives the most digits.
	rows := [4][4]float64{
		{1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0], m[2][1] - m[1][2]},
		{m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1], m[0][2] - m[2][0]},
		{m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2], m[1][0] - m[0][1]},
		{m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1], 1 + m[0][0] + m[1][1] + m[2][2]},
	}
	best := 0
	for i := range rows {
		if rows[i][i] > rows[best][best] {
			best = i
		}
	}
	q := rows[best]
	length := math.Sqrt(q[0]*q[0] + q[1]*q[1] + q[2]*q[2] + q[3]*q[3])
	if q[3] < 0 {
		length = -length
	}
	return q[0] / length, q[1] / length, q[2] / length, q[3] / length
}
