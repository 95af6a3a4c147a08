package bvh

import (
	"math/bits"

	"github.com/voxcast/voxcast/geom"
)

const (
	// usualRoom holds the stack of most trees. Clearing enough for the deepest would slow every ray.
	usualRoom = 96
	mostRoom  = (fanOut-1)*maxDepth + 1 + fanOut
)

// walk is a ray on its way through the wide tree.
type walk struct {
	ray
	near, far float32
	place     int // in its packet
	// The stack: links to follow, and about where the ray enters their boxes. The walk ends when top comes to 0, where a
	// link to a pack stops descend.
	links   []uint32
	entries []float32
	top     int
	// fetched takes values that are loaded only to have them in the cache, since Go cannot prefetch.
	fetched uint32
}

// room is the length of a walk's stack, on which descendAVX2 writes a whole node's children at once.
func (t *Tree) room() int { return t.mostPending + fanOut }

// start puts the root on the stack of a walk that is aimed at boxes.
func (w *walk) start(t *Tree) {
	w.links[0], w.links[1], w.entries[1], w.top = leaf, t.wideRoot, w.near, 1
}

// popPack takes the pack that descend left on the stack, with a bit for each triangle that the ray may cross.
func (w *walk) popPack(t *Tree) (pack []Triangle, candidates uint32) {
	pack = t.unpack(w.links[w.top])
	w.top--
	return pack, w.cullFast(pack)
}

// endAt drops from the stack what lies beyond far.
func (w *walk) endAt(far float32) {
	if far < w.far {
		last := far + 0x1p-19*max(far, -far) + 0x1p-120 // inLane moves an entry by less
		links, entries, kept := w.links[1:w.top+1], w.entries[1:w.top+1], 0
		for i, entry := range entries {
			links[kept], entries[kept] = links[i], entry
			kept += oneIf(entry <= last)
		}
		w.top = kept
	}
	w.far = far
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Trace calls visit for the triangles that a ray crosses from near to far, nearer ones mostly first, and for some
// outside that range. Visit returns how far to go on looking. The direction's largest component is ±1.
func (t *Tree) Trace(origin Vec, direction geom.Vec3, near, far float32, breakTies bool, visit func(Crossing) float32) {
	if !(origin.reach() <= Reach) {
		return
	}
	var w walk
	if t.room() <= usualRoom {
		w.links, w.entries = make([]uint32, usualRoom), make([]float32, usualRoom)
	} else {
		w.links, w.entries = make([]uint32, mostRoom), make([]float32, mostRoom)
	}
	w.near, w.far = near, far
	w.aim(&origin, &direction)
	w.aimAtBoxes(origin.reach())
	w.start(t)
	for alone := []*walk{&w}; w.top > 0 && near <= w.far; {
		if t.descendFast(alone); w.top == 0 {
			return
		}
		for pack, candidates := w.popPack(t); candidates != 0 && near <= w.far; candidates &= candidates - 1 {
			var crossing Crossing
			if w.cross(&pack[bits.TrailingZeros32(candidates)], breakTies, &crossing) {
				w.endAt(visit(crossing))
			}
		}
	}
}
