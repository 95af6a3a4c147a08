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

func (w *walk) unmirrored(cell *[3]int32, axis int) int32 {
	if w.mirrorBits>>(2*axis)&1 != 0 {
		return w.end[axis] - 1 - cell[axis]
	}
	return cell[axis]
}

// mayStop is for the child of a node, which is 2^shift cells wide and holds the walk's cell.
func (p *Partial) mayStop(w *walk, r *ray, cell *[3]int32, shift uint, at *cellHit, far float64) bool {
	if shift == 0 {
		return p.IsStoppedIn(at.slot, w.unmirrored(cell, 0), w.unmirrored(cell, 1), w.unmirrored(cell, 2))
	}
	lowestAt := at.t
	if r.direction[2] < 0 {
		lowestAt = far
		for axis := range 3 {
			if t := w.tAtPlane(axis, cell[axis]|(1<<(shift&31)-1)+1); t < lowestAt {
				lowestAt = t
			}
		}
	}
	return r.origin[2]+lowestAt*r.direction[2] <= float64(p.Tops[at.slot])
}

// walkTree is walk_tree of wgsl/lib/tree_walk.wgsl, which explains it, in float64. It visits the first voxel that
// the ray meets, or with every, each one that it passes through. Partial is nil if voxels are full.
func walkTree(tree *grid.Tree, extent *[3]int32, r *ray, near, far float64, every bool, partial *Partial, visit func(cellHit)) {
	var w walk
	var cell [3]int32
	w.aim(tree.Levels, extent, r)
	at, inside := w.enter(near, &cell)
	var ancestors [grid.MaxLevels]uint32
	shift := uint(2 * (tree.Levels - 1))
	ancestors[shift/2] = uint32(tree.Root())
	for inside && at.t <= far {
		node := tree.Nodes.Host[grid.NodeWords*int(ancestors[shift/2]):][:3]
		mask, bit := uint64(node[0])|uint64(node[1])<<32, (grid.ChildBit(cell[0], cell[1], cell[2], shift&31)^w.mirrorBits)&63
		occupied := mask>>bit&1 != 0
		if occupied {
			at.slot = node[2] + uint32(bits.OnesCount64(mask&(1<<bit-1)))
			occupied = partial == nil || partial.mayStop(&w, r, &cell, shift, &at, far)
		}
		if occupied {
			if shift > 0 {
				shift -= 2
				ancestors[shift/2] = at.slot
				continue
			}
			if !every {
				visit(at)
				return
			}
		}
		entered := at

		span := int32(1) << (shift & 31)
		if mask>>(bit&0b101010)&0x330033 == 0 {
			span *= 2
		}
		exit := math.Inf(1)
		for axis := range 3 {
			if t := w.tAtPlane(axis, cell[axis]|(span-1)+1); t < exit {
				exit, at.axis = t, axis
			}
		}
		if exit > at.t {
			if at.t = exit; occupied {
				visit(entered)
			}
		}
		var changed int32
		for axis := range 3 {
			next := cell[axis] | (span - 1) + 1
			if axis != at.axis {
				next = w.cellAt(axis, at.t, cell[axis], next-1)
			}
			changed, cell[axis] = changed|(next^cell[axis]), next
			inside = inside && next < w.end[axis]
		}
		shift = max(shift, uint(bits.Len32(uint32(changed))-1)&^1)
	}
}
