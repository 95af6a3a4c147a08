package bvh

import (
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/prim"
)

// descend opens the node on top of each walk's stack, until a pack is there. It takes at most PacketSize walks.
// They take turns, and between the turns all their next nodes are fetched at once.
func (t *Tree) descend(walks []*walk) {
	if len(walks) == 1 {
		for w := walks[0]; w.links[w.top] < leaf; {
			w.open(t)
		}
		return
	}
	var queue [PacketSize]uint8
	for i := range walks {
		queue[i] = uint8(i)
	}
	for atNodes := queue[:len(walks)]; len(atNodes) > 0; {
		kept := 0
		for _, i := range atNodes {
			w := walks[i]
			atNodes[kept] = i
			kept += oneIf(w.links[w.top] < leaf)
		}
		atNodes = atNodes[:kept]
		for _, i := range atNodes {
			w := walks[i]
			n := &t.wide[w.links[w.top]]
			w.fetched = math.Float32bits(n.planes[0][0][0]+n.planes[1][0][0]+n.planes[2][0][0]) + n.children[0] + n.children[fanOut-1]
		}
		for _, i := range atNodes {
			walks[i].open(t)
		}
	}
	for _, w := range walks {
		if w.top > 0 {
			pack := t.unpack(w.links[w.top])
			last := len(pack) - 1
			w.fetched = pack[0].Primitive + pack[last/4].Primitive + pack[last/2].Primitive + pack[last*3/4].Primitive + pack[last].Primitive
		}
	}
}

// open replaces the node on top of the stack with those of its children that the ray may cross, the nearest on top.
func (w *walk) open(t *Tree) {
	link, bottom, free := w.links[w.top], w.top, w.top
	n, links, entries := &t.wide[link], w.links, w.entries
	var entered [fanOut]float32
	for met := w.meet(n, &entered); met != 0; met &= met - 1 {
		i := bits.TrailingZeros32(met) % fanOut
		if t.capsules != nil && w.passes(&t.capsules[link], i) {
			continue
		}
		at, entry := free, inLane(entered[i], i)
		for ; at > bottom && entries[at-1] < entry; at-- {
			links[at], entries[at] = links[at-1], entries[at-1]
		}
		links[at], entries[at], free = n.children[i], entry, free+1
	}
	w.top = free - 1
}

// meet gives a bit for each child whose box the ray meets, and where it enters them. It has no branch to mispredict.
func (w *walk) meet(n *wideNode, entered *[fanOut]float32) (met uint32) {
	x, y, z := w.entry[0]&1, w.entry[1]&1, w.entry[2]&1
	inX, inY, inZ, outX, outY, outZ := &n.planes[0][x], &n.planes[1][y], &n.planes[2][z], &n.planes[0][x^1], &n.planes[1][y^1], &n.planes[2][z^1]
	for i := fanOut - 1; i >= 0; i-- {
		// The conversions forbid fusing, so that every processor opens the same boxes.
		entry := max(
			max(float32(inX[i]*w.entryInverse[0])+w.entryOffset[0], float32(inY[i]*w.entryInverse[1])+w.entryOffset[1]),
			max(float32(inZ[i]*w.entryInverse[2])+w.entryOffset[2], w.near))
		exit := min(
			min(float32(outX[i]*w.exitInverse[0])+w.exitOffset[0], float32(outY[i]*w.exitInverse[1])+w.exitOffset[1]),
			min(float32(outZ[i]*w.exitInverse[2])+w.exitOffset[2], w.far))
		entered[i], met = entry, 2*met+uint32(oneIf(entry <= exit))
	}
	return met
}

// inLane puts a child's number in the last bits of a distance, so that sorting the one sorts the other.
func inLane(t float32, child int) float32 {
	return math.Float32frombits(math.Float32bits(t)&^(fanOut-1) | uint32(child))
}

// cull is the start of cross, in float32, and gives a bit for each triangle that is left. Rounding can make two
// products equal but never swaps them, so it drops none that cross would take.
func (r *ray) cull(pack []Triangle) (candidates uint32) {
	i, j, k := r.axes[0], r.axes[1], r.axes[2]
	ox, oy, oz, shearX, shearY := r.origin[i], r.origin[j], r.origin[k], r.shear[0], r.shear[1]
	project := func(v *Vec) (x, y float32) {
		z := v[k] - oz
		return v[i] - ox - float32(shearX*z), v[j] - oy - float32(shearY*z)
	}
	for t := len(pack) - 1; t >= 0; t-- {
		corners := &pack[t].corners
		ax, ay := project(&corners[0])
		bx, by := project(&corners[1])
		cx, cy := project(&corners[2])
		a, b, c := float32(bx*cy)-float32(cx*by), float32(cx*ay)-float32(ax*cy), float32(ax*by)-float32(bx*ay)
		candidates = 2*candidates + uint32(oneIf(min(a, b, c) >= 0)|oneIf(min(-a, -b, -c) >= 0))
	}
	return candidates
}

// later and earlier stand in for max and min where the outcome is easy to predict, and no NaN can occur.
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
