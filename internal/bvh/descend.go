package bvh

// stop is a link that a walk has yet to follow, and where the ray enters its box.
type stop struct {
	link  uint32
	entry float32
}

// descend takes stops from the top of the first held in pending, and follows them, nearest child first, until it
// comes to a triangle whose box the ray crosses from near to far. It returns the link to that, or 0 at the walk's end.
func (r *ray) descend(t *Tree, pending []stop, held int, near, far float32) (link uint32, stillHeld int) {
	for held > 0 {
		held--
		next := pending[held]
		if next.entry > far {
			continue
		}
		if next.link >= leaf {
			return next.link, held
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
			if entry <= exit {
				at := held
				for ; at > bottom && pending[at-1].entry < entry; at-- {
					pending[at] = pending[at-1]
				}
				pending[at], held = stop{n.children[i], entry}, held+1
			}
		}
	}
	return 0, 0
}

// later and earlier stand in for max and min, which would pay for NaNs that cannot occur.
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
