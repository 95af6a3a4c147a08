package bvh

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// ValidRay reports whether a ray is finite, starts within the range of float32, and has a direction that float32 can
// tell from zero. Any other misses.
func ValidRay(origin, direction *geom.Vec3) bool {
	return math.Abs(origin[0]) <= math.MaxFloat32 && math.Abs(origin[1]) <= math.MaxFloat32 && math.Abs(origin[2]) <= math.MaxFloat32 &&
		direction.IsFinite() && max(math.Abs(direction[0]), math.Abs(direction[1]), math.Abs(direction[2])) >= 0x1p-126
}
