package bvh

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/geom"
)

// snapStep is about a billionth of the scene. CAD programs write one corner as 1e-16 in one face and as 0 in the
// next, and only near zero does float32 keep such a difference.
const snapStep = halfWidth * 0x1p-29

// Snap rounds a point within a soup's coordinates to whole steps, in which the tests for inside are exact.
func Snap(v *Vec) [3]int32 {
	return [3]int32{snap(v[0]), snap(v[1]), snap(v[2])}
}

func snap(x float32) int32 { return int32(math.RoundToEven(float64(x) / snapStep)) }

// Above calls visit for each triangle that lies straight above a point, with 1 if it faces up and -1 if down.
// It is wgsl/trace/inside_closed.wgsl, which explains it.
func (t *Tree) Above(point Vec, visit func(triangle *Triangle, facing int32)) {
	if point.reach() > halfWidth {
		return
	}
	var w walk
	if t.room() <= usualRoom {
		w.links, w.entries = make([]uint32, usualRoom), make([]float32, usualRoom)
	} else {
		w.links, w.entries = make([]uint32, mostRoom), make([]float32, mostRoom)
	}
	up, from := geom.Vec3{0, 0, 1}, Snap(&point)
	w.aim(&point, &up)
	w.aimAtBoxes(point.reach() + 4*snapStep/padding)
	w.near, w.far = 0, 4*halfWidth
	w.start(t)
	for alone := []*walk{&w}; w.top > 0; w.top-- {
		if t.descendFast(alone); w.top == 0 {
			return
		}
		pack := t.unpack(w.links[w.top])
		for i := range pack {
			if c := &pack[i].corners; c[0].isBeside(&c[1], &c[2], &point) {
				continue
			}
			if facing := pack[i].facingAbove(&from); facing != 0 {
				visit(&pack[i], facing)
			}
		}
	}
}

// isBeside reports whether three corners lie to one side of a point, in x or y, by more than snapping moves them.
func (v *Vec) isBeside(b, c, point *Vec) bool {
	const margin = 2 * snapStep
	ax, bx, cx, ay, by, cy := v[0]-point[0], b[0]-point[0], c[0]-point[0], v[1]-point[1], b[1]-point[1], c[1]-point[1]
	return (ax > margin && bx > margin && cx > margin) || (ax < -margin && bx < -margin && cx < -margin) ||
		(ay > margin && by > margin && cy > margin) || (ay < -margin && by < -margin && cy < -margin)
}

func (t *Triangle) facingAbove(point *[3]int32) int32 {
	var x, y, z [3]int64
	for i := range t.corners {
		c := Snap(&t.corners[i])
		x[i], y[i], z[i] = int64(c[0]-point[0]), int64(c[1]-point[1]), int64(c[2]-point[2])
	}
	var sides int64
	var high, low uint64 // the height of the triangle over the point, times its area
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		area := x[j]*y[k] - y[j]*x[k]
		sides += int64(cmp.Compare(cmp.Or(area, y[j]-y[k], x[k]-x[j]), 0))
		size := uint64(max(area, -area))
		termHigh, termLow := bits.Mul64(size, uint64(z[i]))
		var carry uint64
		low, carry = bits.Add64(low, termLow, 0)
		high += termHigh - size&uint64(z[i]>>63) + carry
	}
	if int64(high) < 0 || high|low == 0 {
		return 0
	}
	return int32(sides / 3)
}
