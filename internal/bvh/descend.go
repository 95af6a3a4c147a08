package bvh

import "github.com/voxcast/voxcast/internal/prim"

// stop is a link that a walk has yet to follow, and where the ray enters its box.
type stop struct {
	link  uint32
	entry float32
}

// descend takes stops from the top of the first held in pending, and follows them, nearest child first, until it
// comes to a pack whose box the ray crosses from near to far. It returns the link to that, and a bit for each of its
// triangles that the ray may cross. There are none only at the walk's end.
func (r *ray) descend(t *Tree, pending []stop, held int, near, far float32) (link, candidates uint32, stillHeld int) {
	for held > 0 {
		held--
		next := pending[held]
		if next.entry > far {
			continue
		}
		if next.link >= leaf {
			if candidates = r.sift(t.unpack(next.link)); candidates != 0 {
				return next.link, candidates, held
			}
			continue
		}
		n, bottom := &t.wide[next.link], held
		x, y, z := r.entry[0]&1, r.entry[1]&1, r.entry[2]&1
		for i := 0; i < fanOut && n.children[i] != 0; i++ {
			// The conversions forbid fusing, so that every processor opens the same boxes.
			entry := later(
				later(float32(n.planes[0][x][i]*r.inverse[0])+r.entryOffset[0], float32(n.planes[1][y][i]*r.inverse[1])+r.entryOffset[1]),
				later(float32(n.planes[2][z][i]*r.inverse[2])+r.entryOffset[2], near))
			exit := earlier(
				earlier(float32(n.planes[0][x^1][i]*r.inverse[0])+r.exitOffset[0], float32(n.planes[1][y^1][i]*r.inverse[1])+r.exitOffset[1]),
				earlier(float32(n.planes[2][z^1][i]*r.inverse[2])+r.exitOffset[2], far))
			if entry <= exit && (t.needles == nil || !r.passes(&t.needles[next.link], i)) {
				at := held
				for ; at > bottom && pending[at-1].entry < entry; at-- {
					pending[at] = pending[at-1]
				}
				pending[at], held = stop{n.children[i], entry}, held+1
			}
		}
	}
	return 0, 0, 0
}

// sift is the start of cross in float32. Rounding can make two products equal but never swaps them, so it drops no
// triangle that cross would take.
func (r *ray) sift(pack []Triangle) (candidates uint32) {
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
