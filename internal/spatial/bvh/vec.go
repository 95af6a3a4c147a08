package bvh

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// Vec is a point in a soup's coordinates.
type Vec [3]float32

func narrow(v geom.Vec3) Vec { return Vec{float32(v[0]), float32(v[1]), float32(v[2])} }

func (v Vec) wide() geom.Vec3 { return geom.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

// from returns the way from start to v.
func (v *Vec) from(start *Vec) (x, y, z float64) {
	return float64(v[0]) - float64(start[0]), float64(v[1]) - float64(start[1]), float64(v[2]) - float64(start[2])
}

// box holds the low corner, then the high one. Boxes are set in place, since copying one that was just written stalls
// the processor.
type box [2]Vec

func (b *box) surround(corners *[3]Vec) {
	p, q, r := &corners[0], &corners[1], &corners[2]
	for axis := range 3 {
		b[0][axis], b[1][axis] = min(p[axis], q[axis], r[axis]), max(p[axis], q[axis], r[axis])
	}
}

func (b *box) join(two *[2]box) {
	for axis := range 3 {
		b[0][axis], b[1][axis] = min(two[0][0][axis], two[1][0][axis]), max(two[0][1][axis], two[1][1][axis])
	}
}

func (b *box) center() Vec {
	return Vec{(b[0][0] + b[1][0]) / 2, (b[0][1] + b[1][1]) / 2, (b[0][2] + b[1][2]) / 2}
}

func (b *box) longest() float32 { return max(b[1][0]-b[0][0], b[1][1]-b[0][1], b[1][2]-b[0][2]) }

func (b *box) halfArea() float32 {
	x, y, z := b[1][0]-b[0][0], b[1][1]-b[0][1], b[1][2]-b[0][2]
	return x*y + y*z + z*x
}

func (b *box) pad() {
	grow := padding * max(b[0].reach(), b[1].reach())
	for axis := range 3 {
		b[0][axis], b[1][axis] = b[0][axis]-grow, b[1][axis]+grow
	}
}

// reach returns the largest component, without its sign.
// Bits sort as sizes do, with NaN on top, and compare faster.
func (v *Vec) reach() float32 {
	return math.Float32frombits(max(math.Float32bits(v[0])<<1, math.Float32bits(v[1])<<1, math.Float32bits(v[2])<<1) >> 1)
}
