package bvh

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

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
	x, y, z   int // the axes, with z the one that the ray moves along fastest
	shear     [2]float32
	inverse   Vec
	// On each axis the ray enters a box at corner entry, at corner*inverse + entryOffset, and leaves at the other.
	entry                   [3]int
	entryOffset, exitOffset Vec
}

func aim(origin Vec, direction geom.Vec3) (r ray) {
	r.origin, r.direction = origin, direction
	for axis := range 3 {
		if math.Abs(direction[axis]) > math.Abs(direction[r.z]) {
			r.z = axis
		}
	}
	r.x, r.y = (r.z+1)%3, (r.z+2)%3
	r.shear = [2]float32{float32(direction[r.x] / direction[r.z]), float32(direction[r.y] / direction[r.z])}
	for axis, d := range direction {
		grow := padding * origin.reach()
		if math.Abs(d) < 1e-22 {
			d = 1e-22
		} else if d < 0 {
			r.entry[axis], grow = 1, -grow
		}
		r.inverse[axis] = float32(1 / d)
		r.entryOffset[axis], r.exitOffset[axis] = -(origin[axis]+grow)*r.inverse[axis], -(origin[axis]-grow)*r.inverse[axis]
	}
	return r
}

// enters returns where the ray enters a box, and whether it does so from near to far.
// Comparisons stand in for min and max, which would pay for NaNs that cannot occur.
func (r *ray) enters(b *box, near, far float32) (float32, bool) {
	x, y, z := r.entry[0]&1, r.entry[1]&1, r.entry[2]&1
	near = later(later(near, b[x][0]*r.inverse[0]+r.entryOffset[0]), later(b[y][1]*r.inverse[1]+r.entryOffset[1], b[z][2]*r.inverse[2]+r.entryOffset[2]))
	far = earlier(earlier(far, b[x^1][0]*r.inverse[0]+r.exitOffset[0]), earlier(b[y^1][1]*r.inverse[1]+r.exitOffset[1], b[z^1][2]*r.inverse[2]+r.exitOffset[2]))
	return near, near <= far
}

func later(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}

func earlier(a, b float32) float32 {
	if a < b {
		return a
	}
	return b
}

// Trace calls visit for the triangles that a ray crosses in boxes from near to far, nearer ones mostly first. Visit
// returns how far to go on looking. The direction's largest component is ±1.
func (t *Tree) Trace(origin Vec, direction geom.Vec3, near, far float32, breakTies bool, visit func(Crossing) float32) {
	if !(origin.reach() <= Reach) {
		return
	}
	r := aim(origin, direction)
	var pending [maxDepth]uint32
	pending[0] = t.Root()
	for held := 1; held > 0 && near <= far; {
		held--
		link := pending[held]
		for link < leaf {
			n := &t.nodes[link]
			left, inLeft := r.enters(&n.boxes[0], near, far)
			right, inRight := r.enters(&n.boxes[1], near, far)
			if !inLeft && !inRight {
				break
			}
			first := 0
			if !inLeft || (inRight && right < left) {
				first = 1
			}
			link, pending[held] = n.children[first], n.children[first^1]
			if inLeft && inRight {
				held++
			}
		}
		if link >= leaf {
			if crossing, ok := r.cross(&t.triangles[link-leaf], breakTies); ok {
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

// cross is cross_triangle. Products of two float32 are exact in float64, so the sides need no fallback.
func (r *ray) cross(triangle *Triangle, breakTies bool) (Crossing, bool) {
	var x, y, depths geom.Vec3
	for i := range 3 {
		x[i], y[i], depths[i] = r.project(&triangle.corners[i])
	}
	weights := x.Cross(y)
	sides := weights
	for i, side := range sides {
		if from, to := (i+1)%3, (i+2)%3; side == 0 && breakTies {
			if sides[i] = y[from] - y[to]; sides[i] == 0 {
				sides[i] = x[to] - x[from]
			}
		}
	}
	total := weights[0] + weights[1] + weights[2]
	if total == 0 || triangle.unseen || ((sides[0] < 0 || sides[1] < 0 || sides[2] < 0) && (sides[0] > 0 || sides[1] > 0 || sides[2] > 0)) {
		return Crossing{}, false
	}
	t := weights.Dot(depths) / total * r.direction[r.z]
	normal := triangle.areaNormal()
	if slope := normal.Dot(r.direction); slope != 0 {
		doubt := 0x1p-20 * float64(narrow(depths).reach())
		t = max(t-doubt, min(normal.Dot(triangle.corners[0].wide().Sub(r.origin.wide()))/slope, t+doubt))
	}
	return Crossing{triangle, t, [2]float32{float32(math.Abs(weights[1] / total)), float32(math.Abs(weights[2] / total))}}, true
}
