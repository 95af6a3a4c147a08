package bvh

import "github.com/voxcast/voxcast/geom"

// Vec is a point in a soup's coordinates.
type Vec [3]float32

func narrow(v geom.Vec3) Vec { return Vec{float32(v[0]), float32(v[1]), float32(v[2])} }

func (v Vec) wide() geom.Vec3 { return geom.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

// box holds the low corner, then the high one.
type box [2]Vec

func boxOf(corners [3]Vec) (result box) {
	a, b, c := corners[0], corners[1], corners[2]
	for axis := range 3 {
		result[0][axis], result[1][axis] = min(a[axis], b[axis], c[axis]), max(a[axis], b[axis], c[axis])
	}
	return result
}

func (b box) union(c box) box {
	for axis := range 3 {
		b[0][axis], b[1][axis] = min(b[0][axis], c[0][axis]), max(b[1][axis], c[1][axis])
	}
	return b
}

func (b box) center() Vec {
	return Vec{(b[0][0] + b[1][0]) / 2, (b[0][1] + b[1][1]) / 2, (b[0][2] + b[1][2]) / 2}
}

func (b box) longest() float32 { return max(b[1][0]-b[0][0], b[1][1]-b[0][1], b[1][2]-b[0][2]) }

func (b box) padded() box {
	grow := padding * max(b[0].reach(), b[1].reach())
	for axis := range 3 {
		b[0][axis], b[1][axis] = b[0][axis]-grow, b[1][axis]+grow
	}
	return b
}

// reach returns the largest component, without its sign.
func (v Vec) reach() float32 { return max(v[0], -v[0], v[1], -v[1], v[2], -v[2]) }
