package bvh

import (
	"cmp"
	"math"

	"github.com/voxcast/voxcast/geom"
)

// Crossing is where a ray meets a triangle.
type Crossing struct {
	*Triangle
	T  float64
	UV [2]float32
}

// ray is Query of wgsl/lib/bvh_ray.wgsl.
type ray struct {
	origin    Vec
	direction geom.Vec3
	axes      [4]uint32 // the ray's x, y and z, along which it moves fastest; the last only fills a register
	shear     [2]float32
	// On each axis the ray enters a box at corner entry, at corner*entryInverse + entryOffset, and leaves at the other.
	// Only a beam's two inverses differ.
	entry                     [3]int
	entryInverse, exitInverse Vec
	entryOffset, exitOffset   Vec
	heading                   Vec // the direction, rounded
	capsuleMargin             float32
}

// aim readies the ray for triangles. Like cross, it works on single numbers and in place, since copying a
// vector that was just written stalls the processor.
func (r *ray) aim(origin *Vec, direction *geom.Vec3) {
	dx, dy, dz := direction[0], direction[1], direction[2]
	r.origin[0], r.origin[1], r.origin[2], r.direction[0], r.direction[1], r.direction[2] = origin[0], origin[1], origin[2], dx, dy, dz
	x, y, z := math.Float64bits(dx)<<1, math.Float64bits(dy)<<1, math.Float64bits(dz)<<1 // whole numbers compare without a branch
	axes := &axesAlong[max(oneIf(y > x), 2*oneIf(z > max(x, y)))]
	r.axes = *axes
	fastest := direction[axes[2]]
	r.shear[0], r.shear[1] = float32(direction[axes[0]]/fastest), float32(direction[axes[1]]/fastest)
}

var axesAlong = [3][4]uint32{{1, 2, 0}, {2, 0, 1}, {0, 1, 2}}

// slowest keeps the inverse of a direction finite.
const slowest = 1e-22

// aimAtBoxes readies an aimed ray for boxes and capsules, which it widens as for an origin of that reach.
func (r *ray) aimAtBoxes(reach float32) {
	for axis := range 3 {
		o, d := r.origin[axis], r.direction[axis]
		if r.heading[axis] = float32(d); math.Abs(d) < slowest {
			d = slowest
		}
		backwards := int(math.Float64bits(d) >> 63)
		grow, inverse := padding*reach*float32(1-2*backwards), float32(1/d)
		r.entry[axis], r.entryInverse[axis], r.exitInverse[axis] = backwards, inverse, inverse
		r.entryOffset[axis], r.exitOffset[axis] = -(o+grow)*inverse, -(o-grow)*inverse
	}
	r.capsuleMargin = capsulePadding * reach
}

// project shears a vertex into the plane in which the ray is (0,0). The conversions forbid fusing.
func (r *ray) project(v *Vec) (x, y, depth float64) {
	i, j, k := r.axes[0], r.axes[1], r.axes[2]
	z := v[k] - r.origin[k]
	return float64(v[i] - r.origin[i] - float32(r.shear[0]*z)), float64(v[j] - r.origin[j] - float32(r.shear[1]*z)), float64(z)
}

// nudged is an edge's side, or if that is 0, nudged_side of the edge that runs by (dx, dy).
func nudged(side, dx, dy float64) float64 { return cmp.Or(side, -dy, dx) }

// straddles reports whether some of three sides are negative and some positive.
func straddles(a, b, c float64) bool {
	return (oneIf(a < 0)|oneIf(b < 0)|oneIf(c < 0))&(oneIf(a > 0)|oneIf(b > 0)|oneIf(c > 0)) != 0
}

// cross is cross_triangle. Products of two float32 are exact in float64, so the sides need no fallback.
func (r *ray) cross(triangle *Triangle, breakTies bool, found *Crossing) bool {
	ax, ay, aDepth := r.project(&triangle.corners[0])
	bx, by, bDepth := r.project(&triangle.corners[1])
	cx, cy, cDepth := r.project(&triangle.corners[2])
	a, b, c := bx*cy-cx*by, cx*ay-ax*cy, ax*by-bx*ay
	total := a + b + c
	if straddles(a, b, c) || total == 0 || triangle.unseen ||
		(breakTies && straddles(nudged(a, cx-bx, cy-by), nudged(b, ax-cx, ay-cy), nudged(c, bx-ax, by-ay))) {
		return false
	}
	t := (a*aDepth + b*bDepth + c*cDepth) / total * r.direction[r.axes[2]]
	nx, ny, nz := triangle.areaNormalParts()
	if slope := nx*r.direction[0] + ny*r.direction[1] + nz*r.direction[2]; slope != 0 {
		doubt := 0x1p-20 * max(math.Abs(aDepth), math.Abs(bDepth), math.Abs(cDepth))
		x, y, z := triangle.corners[0].from(&r.origin)
		t = max(t-doubt, min((nx*x+ny*y+nz*z)/slope, t+doubt))
	}
	found.Triangle, found.T = triangle, t
	found.UV[0], found.UV[1] = float32(math.Abs(b/total)), float32(math.Abs(c/total))
	return true
}
