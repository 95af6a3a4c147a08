// Package quaternion turns the rotations that files store into matrices.
package quaternion

import "github.com/voxcast/voxcast/geom"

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
