package bvh

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/geom"
)

// usualPending is room for the stops of most trees. Clearing enough for the deepest would slow every ray.
const usualPending = 96

// Crossing is where a ray meets a triangle.
type Crossing struct {
	*Triangle
	T  float64
	UV [2]float32
}

// ray is Query of wgsl/lib/watertight.wgsl.
type ray struct {
	origin    Vec
	direction geom.Vec3
	heading   Vec    // the direction, rounded
	x, y, z   uint32 // the axes, with z the one that the ray moves along fastest
	shear     [2]float32
	inverse   Vec
	// On each axis the ray enters a box at corner entry, at corner*inverse + entryOffset, and leaves at the other.
	entry                   [3]int
	entryOffset, exitOffset Vec
	needleMargin            float32
}

// aim, like cross, works on single numbers and in place, since copying a vector that was just written stalls the processor.
func (r *ray) aim(origin *Vec, direction *geom.Vec3) {
	r.origin, r.direction = *origin, *direction
	for axis := range uint32(3) {
		if math.Abs(direction[axis]) > math.Abs(direction[r.z]) {
			r.z = axis
		}
	}
	r.x, r.y = (r.z+1)%3, (r.z+2)%3
	r.shear[0], r.shear[1] = float32(direction[r.x]/direction[r.z]), float32(direction[r.y]/direction[r.z])
	reach := origin.reach()
	margin := padding * reach
	r.needleMargin = needlePadding * reach
	for axis, d := range direction {
		r.heading[axis] = float32(d)
		if math.Abs(d) < 1e-22 {
			d = 1e-22
		}
		backwards := int(math.Float64bits(d) >> 63)
		grow, inverse := margin*float32(1-2*backwards), float32(1/d)
		r.entry[axis], r.inverse[axis] = backwards, inverse
		r.entryOffset[axis], r.exitOffset[axis] = -(origin[axis]+grow)*inverse, -(origin[axis]-grow)*inverse
	}
}

// Trace calls visit for the triangles that a ray crosses in boxes from near to far, nearer ones mostly first. Visit
// returns how far to go on looking. The direction's largest component is ±1.
func (t *Tree) Trace(origin Vec, direction geom.Vec3, near, far float32, breakTies bool, visit func(Crossing) float32) {
	if !(origin.reach() <= Reach) {
		return
	}
	var r ray
	r.aim(&origin, &direction)
	pending := make([]stop, usualPending)
	if t.mostPending > usualPending {
		pending = make([]stop, (fanOut-1)*maxDepth+1)
	}
	pending[0] = stop{t.wideRoot, near}
	for held := 1; held > 0 && near <= far; {
		var link, candidates uint32
		for link, candidates, held = r.descendFast(t, pending, held, near, far); candidates != 0 && near <= far; candidates &= candidates - 1 {
			var crossing Crossing
			if r.cross(&t.unpack(link)[bits.TrailingZeros32(candidates)], breakTies, &crossing) {
				far = visit(crossing)
			}
		}
	}
}

// project shears a vertex into the plane in which the ray is (0,0). The conversions forbid fusing.
func (r *ray) project(v *Vec) (x, y, depth float64) {
	z := v[r.z] - r.origin[r.z]
	return float64(v[r.x] - r.origin[r.x] - float32(r.shear[0]*z)), float64(v[r.y] - r.origin[r.y] - float32(r.shear[1]*z)), float64(z)
}

// nudged is an edge's side, or if that is 0, nudged_side of the edge that runs by (dx, dy).
func nudged(side, dx, dy float64) float64 { return cmp.Or(side, -dy, dx) }

// straddles reports whether some of three sides are negative and some positive.
func straddles(a, b, c float64) bool { return min(a, b, c) < 0 && max(a, b, c) > 0 }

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
	t := (a*aDepth + b*bDepth + c*cDepth) / total * r.direction[r.z]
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
