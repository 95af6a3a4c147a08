package bvh

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// ValidRay reports whether a ray is finite and has a direction that float32 can tell from zero. Any other misses.
func ValidRay(origin, direction *geom.Vec3) bool {
	return origin.IsFinite() && direction.IsFinite() && max(math.Abs(direction[0]), math.Abs(direction[1]), math.Abs(direction[2])) >= 0x1p-126
}
