package bvh

import (
	"math"

	"github.com/voxcast/voxcast/internal/compute/prim"
)

// descend opens the node on top of each walk's stack, until a pack is there. It takes at most PacketSize walks.
func (t *Tree) descend(walks []*walk) {
	for _, w := range walks {
		for w.links[w.top] < leaf {
			w.open(t)
		}
	}
}

// open replaces the node on top of the stack with those of its children that the ray may cross, the nearest on top.
func (w *walk) open(t *Tree) {
	link, bottom, free := w.links[w.top], w.top, w.top
	n := &t.wide[link]
	x, y, z := w.entry[0]&1, w.entry[1]&1, w.entry[2]&1
	for i := 0; i < fanOut && n.children[i] != 0; i++ {
		// The conversions forbid fusing, so that every processor opens the same boxes.
		entry := later(
			later(float32(n.planes[0][x][i]*w.inverse[0])+w.entryOffset[0], float32(n.planes[1][y][i]*w.inverse[1])+w.entryOffset[1]),
			later(float32(n.planes[2][z][i]*w.inverse[2])+w.entryOffset[2], w.near))
		exit := earlier(
			earlier(float32(n.planes[0][x^1][i]*w.inverse[0])+w.exitOffset[0], float32(n.planes[1][y^1][i]*w.inverse[1])+w.exitOffset[1]),
			earlier(float32(n.planes[2][z^1][i]*w.inverse[2])+w.exitOffset[2], w.far))
		if entry <= exit && (t.capsules == nil || !w.passes(&t.capsules[link], i)) {
			at := free
			for entry = inLane(entry, i); at > bottom && w.entries[at-1] < entry; at-- {
				w.links[at], w.entries[at] = w.links[at-1], w.entries[at-1]
			}
			w.links[at], w.entries[at], free = n.children[i], entry, free+1
		}
	}
	w.top = free - 1
}

// inLane puts a child's number in the last bits of a distance, so that sorting the one sorts the other.
func inLane(t float32, child int) float32 {
	return math.Float32frombits(math.Float32bits(t)&^(fanOut-1) | uint32(child))
}

// cull is the start of cross, in float32, and gives a bit for each triangle that is left. Rounding can make two
// products equal but never swaps them, so it drops none that cross would take.
func (r *ray) cull(pack []Triangle) (candidates uint32) {
	for i := range pack {
		corners := &pack[i].corners
		ax, ay, _ := r.project(&corners[0])
		bx, by, _ := r.project(&corners[1])
		cx, cy, _ := r.project(&corners[2])
		a, b, c := float32(bx*cy)-float32(cx*by), float32(cx*ay)-float32(ax*cy), float32(ax*by)-float32(bx*ay)
		if !straddles(float64(a), float64(b), float64(c)) {
			candidates |= 1 << i
		}
	}
	return candidates
}

// later and earlier stand in for max and min, which would pay for NaNs that cannot occur.
func later[T prim.Float](a, b T) T {
	if a > b {
		return a
	}
	return b
}

func earlier[T prim.Float](a, b T) T {
	if a < b {
		return a
	}
	return b
}
