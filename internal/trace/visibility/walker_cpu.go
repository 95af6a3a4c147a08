package visibility

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/trace"
)

// walker tells whether a patch stops a leg of a ray. It is for one core.
type walker struct {
	trace.Partial
	patches [][2]packedPatch
	// The leg ends at start + way.
	start, way, inverse geom.Vec3
	// last is what has stopped a leg most recently, and middle the share of the way at which the leg was inside it.
	last   blocker
	middle float64
	// blockers holds what last stopped a leg from an eye, by a hash of its direction. It mostly stops the next one too.
	blockers [1 << blockerBits]blocker
	sights   [coreRows]sight
}

const blockerBits = 18

type blocker struct {
	patch packedPatch
	cell  [3]int32
}

func (s *surface) takeWalker() *walker {
	if w, ok := s.walkers.Get().(*walker); ok {
		return w
	}
	w := &walker{Partial: trace.Partial{Tree: s.tree, Extent: s.cells.Extent, Tops: s.tops.Host}, patches: s.pairs()}
	w.IsStoppedIn = w.isStoppedIn
	return w
}

func inverseOf(rate float64) float64 {
	if math.Abs(rate) < 1e-15 {
		return 1e15
	}
	return 1 / rate
}

// aim returns the sum of the way's components, or 0 if that is too short to have a direction.
func (w *walker) aim(start, way *geom.Vec3) (length float64) {
	for axis := range 3 {
		w.start[axis], w.way[axis], w.inverse[axis], length = start[axis], way[axis], inverseOf(way[axis]), length+math.Abs(way[axis])
	}
	if length < 1e-6 {
		return 0
	}
	return length
}

func (w *walker) isStopped(start, way *geom.Vec3) bool {
	return w.aim(start, way) > 0 && w.Stops(w.start, w.way, 1)
}

// isStoppedFromEye is isStopped for legs of which many start at one place.
func (w *walker) isStoppedFromEye(eye, way *geom.Vec3) bool {
	// Ground is seen edge on, so it takes finer steps in height.
	const stepsAcross, stepsUp = 64, 512
	length := w.aim(eye, way)
	if length == 0 {
		return false
	}
	step := func(axis int, steps float64) uint32 { return uint32(int32(way[axis] / length * steps)) }
	known := &w.blockers[(step(0, stepsAcross)*0x9e3779b1+step(1, stepsAcross)*0x85ebca77+step(2, stepsUp)*0xc2b2ae3d)>>(32-blockerBits)]
	if known.patch.exists() && w.enters(&known.patch, &known.cell) && w.isWithin(&known.cell) {
		return true
	}
	if !w.Stops(w.start, w.way, 1) {
		return false
	}
	*known = w.last
	return true
}

// isWithin reports whether that middle is in the patch's own cell, where a walk is sure to find it too.
func (w *walker) isWithin(cell *[3]int32) bool {
	for axis, index := range cell {
		if math.Abs(w.start[axis]+w.middle*w.way[axis]-float64(index)-0.5) > 0.499 {
			return false
		}
	}
	return true
}

func (w *walker) isStoppedIn(slot uint32, x, y, z int32) bool {
	cell := [3]int32{x, y, z}
	for i := range 2 {
		if p := &w.patches[slot][i]; p.hasVolume() && w.enters(p, &cell) {
			w.last = blocker{*p, cell}
			return true
		}
	}
	return false
}

// enters is false for a patch that holds the leg's start, so an eye sees out of the leaves that it stands in.
func (w *walker) enters(p *packedPatch, cell *[3]int32) bool {
	entry, exit := math.Inf(-1), 1.
	narrow := func(a, b float64) { entry, exit = max(entry, min(a, b)), min(exit, max(a, b)) }
	var start geom.Vec3
	for axis := range 3 {
		start[axis] = w.start[axis] - float64(cell[axis]) - 0.5
		low, high := p.sides(axis)
		narrow((low-start[axis])*w.inverse[axis], (high-start[axis])*w.inverse[axis])
	}
	if entry > exit {
		return false
	}
	x, y, z := p.normal()
	height, inverse := x*start[0]+y*start[1]+z*start[2]-p.offset(), inverseOf(x*w.way[0]+y*w.way[1]+z*w.way[2])
	narrow((-p.thickness()-height)*inverse, (p.thickness()-height)*inverse)
	w.middle = (entry + exit) / 2
	return entry > 0 && entry <= exit
}
