package bvh

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// ValidRay reports whether a ray is finite, starts within the range of float32, and has a direction that float32 can
// tell from zero. Any other misses.
func ValidRay(origin, direction *geom.Vec3) bool {
	longest := Longest(direction)
	return Longest(origin) <= math.MaxFloat32 && longest >= 0x1p-126 && longest <= math.MaxFloat64
}

// Longest returns the largest component, without its sign. Bits sort as sizes do, with NaN on top, and compare faster.
func Longest(v *geom.Vec3) float64 {
	return math.Float64frombits(max(math.Float64bits(v[0])<<1, math.Float64bits(v[1])<<1, math.Float64bits(v[2])<<1) >> 1)
}
