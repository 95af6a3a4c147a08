package trace

import (
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// cellHit is where a walk met a voxel: its place in Tree.Rows, and the axis of the face that was crossed.
type cellHit struct {
	t    float64
	slot uint32
	axis int
}

// walk is a ray in a tree's cells, mirrored so that no cell index decreases along it.
type walk struct {
	origin, direction [3]float64
	inverse           [3]float64 // +Inf on an axis that the ray does not move along
	low, end          [3]int32   // the box of the occupied cells
	mirrorBits        uint
	far               float64
	nodes             []uint32
	// tops, if set, are Partial's. Height and climb are the z of the ray's own origin and direction.
	tops          []float32
	height, climb float64

	// The walk is in a cell, and in the child of 2^shift cells of the last of the ancestors that holds it.
	x, y, z   int32
	at        cellHit
	shift     uint
	ancestors [grid.MaxLevels]uint32
}

func (w *walk) aim(levels int, extent *[3]int32, r *ray) {
	side := int32(1) << (2 * levels)
	for axis, d := range &r.direction {
		w.origin[axis], w.inverse[axis] = r.origin[axis], math.Inf(1)
		if math.Abs(d) > 1e-18 {
			w.direction[axis], w.inverse[axis] = math.Abs(d), 1/math.Abs(d)
			if d < 0 {
				w.origin[axis], w.low[axis] = float64(side)-r.origin[axis], side-extent[axis]
				w.mirrorBits |= 3 << (2 * axis)
			}
		}
		w.end[axis] = w.low[axis] + extent[axis]
	}
}

func (w *walk) tAtPlane(axis int, plane int32) float64 {
	return (float64(plane) - w.origin[axis]) * w.inverse[axis]
}

// cellAt returns the index on one axis of the ray's point at t, pushed into [low, high].
func (w *walk) cellAt(axis int, t float64, low, high int32) int32 {
	return int32(max(int64(low), min(int64(w.origin[axis]+t*w.direction[axis]), int64(high))))
}

// enter finds the cell where the ray is first inside the box, from near on, and the face by which it entered that.
func (w *walk) enter(near float64, cell *[3]int32) (at cellHit, ok bool) {
	exit := math.Inf(1)
	at.t = near
	for axis, d := range &w.direction {
		if d != 0 {
			at.t, exit = max(at.t, w.tAtPlane(axis, w.low[axis])), min(exit, w.tAtPlane(axis, w.end[axis]))
		} else if w.origin[axis] < float64(w.low[axis]) || w.origin[axis] >= float64(w.end[axis]) {
			return at, false
		}
	}
	if at.t >= exit {
		return at, false
	}
	latest := math.Inf(-1)
	for axis, d := range &w.direction {
		cell[axis] = w.cellAt(axis, at.t, w.low[axis], w.end[axis]-1)
		if t := w.tAtPlane(axis, cell[axis]); d != 0 && t > latest {
			latest, at.axis = t, axis
		}
	}
	return at, true
}

// Partial is a tree whose voxels are not full.
type Partial struct {
	Tree   *grid.Tree
	Extent [3]int32
	// Tops holds, for each node, a height in cells above which nothing in it stops a ray.
	Tops []float32
	// IsStoppedIn is asked about the voxels on the ray, by their place in Tree.Rows and their cell.
	IsStoppedIn func(slot uint32, x, y, z int32) bool
}

// Stops reports whether a voxel stops a ray, which is given in cells, between 0 and far.
func (p *Partial) Stops(origin, direction geom.Vec3, far float64) (isStopped bool) {
	walkTree(p.Tree, &p.Extent, &ray{origin, direction}, 0, far, false, p, func(cellHit) { isStopped = true })
	return isStopped
}

func (w *walk) unmirrored(cell int32, axis int) int32 {
	if w.mirrorBits>>(2*axis)&1 != 0 {
		return w.end[axis] - 1 - cell
	}
	return cell
}

// walkTree is walk_tree of wgsl/lib/tree_walk.wgsl, which explains it, in float64. It visits the first voxel that
// the ray meets, or with every, each one that it passes through. Partial is nil if voxels are full.
func walkTree(tree *grid.Tree, extent *[3]int32, r *ray, near, far float64, every bool, partial *Partial, visit func(cellHit)) {
	var w walk
	var cell [3]int32
	w.aim(tree.Levels, extent, r)
	at, inside := w.enter(near, &cell)
	if !inside || !(at.t <= far) {
		return
	}
	w.nodes, w.x, w.y, w.z, w.at, w.far = tree.Nodes.Host, cell[0], cell[1], cell[2], at, far
	w.shift = uint(2 * (tree.Levels - 1))
	w.ancestors[w.shift/2] = uint32(tree.Root())
	if partial != nil {
		w.tops, w.height, w.climb = partial.Tops, r.origin[2], r.direction[2]
	}
	for leaving := false; w.advance(leaving); leaving = true {
		switch {
		case partial != nil && !partial.IsStoppedIn(w.at.slot, w.unmirrored(w.x, 0), w.unmirrored(w.y, 1), w.unmirrored(w.z, 2)):
		case !every:
			visit(w.at)
			return
		case min(w.tAtPlane(0, w.x+1), w.tAtPlane(1, w.y+1), w.tAtPlane(2, w.z+1)) > w.at.t:
			visit(w.at)
		}
	}
}

// advance goes on to the next voxel, after leaving the one that the walk is in, and reports whether there is one.
// It calls nothing and has no loop over the axes, so its state stays in registers, and no branch depends on the face.
func (w *walk) advance(leaving bool) bool {
	x, y, z, shift, t, axis := w.x, w.y, w.z, w.shift&31, w.at.t, w.at.axis
	for {
		node := w.nodes[grid.NodeWords*int(w.ancestors[shift/2]):][:3]
		mask, bit := uint64(node[0])|uint64(node[1])<<32, (grid.ChildBit(x, y, z, shift&31)^w.mirrorBits)&63
		last := int32(1)<<(shift&31) - 1 // of the child's cells along an axis
		if mask>>bit&1 != 0 && !leaving {
			slot := node[2] + uint32(bits.OnesCount64(mask&(1<<bit-1)))
			if shift == 0 {
				w.x, w.y, w.z, w.shift, w.at = x, y, z, 0, cellHit{t, slot, axis}
				return true
			}
			lowestAt := t
			if w.tops != nil && w.climb < 0 {
				lowestAt = min(w.far, w.tAtPlane(0, x|last+1), w.tAtPlane(1, y|last+1), w.tAtPlane(2, z|last+1))
			}
			if w.tops == nil || w.height+lowestAt*w.climb <= float64(w.tops[slot]) {
				shift -= 2
				w.ancestors[shift/2] = slot
				continue
			}
		}
		if leaving = false; mask>>(bit&0b101010)&0x330033 == 0 {
			last = 2*last + 1
		}
		tx, ty, tz := w.tAtPlane(0, x|last+1), w.tAtPlane(1, y|last+1), w.tAtPlane(2, z|last+1)
		exit := min(tx, ty, tz)
		if exit > t {
			t = exit
		}
		byX := oneIf(tx <= exit)
		byY := oneIf(ty <= exit) &^ byX
		byZ := 1 - byX - byY
		nextX, nextY, nextZ := w.next(0, t, x, last, byX), w.next(1, t, y, last, byY), w.next(2, t, z, last, byZ)
		if nextX >= w.end[0] || nextY >= w.end[1] || nextZ >= w.end[2] || !(t <= w.far) {
			return false
		}
		shift = max(shift, uint(bits.Len32(uint32((nextX^x)|(nextY^y)|(nextZ^z)))-1)&^1)
		x, y, z, axis = nextX, nextY, nextZ, int(byY+2*byZ)
	}
}

// next returns the cell on one axis at t, where the ray leaves a child. That is the first one past it if crosses is 1.
func (w *walk) next(axis int, t float64, cell, last, crosses int32) int32 {
	high := cell | last + crosses
	return w.cellAt(axis, t, max(cell, high&-crosses), high)
}

// oneIf compiles to no branch.
func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
