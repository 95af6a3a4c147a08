package picture

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// A room is a furnished space between a floor and a ceiling. From outside, its picture would be of a lid.
type room struct {
	// cells counts the sampled points in each cube of a coarse lattice that starts at origin.
	cells  map[[3]int]int
	origin geom.Vec3
	side   float64
	// focus is where the points are thickest, a little below eye height.
	focus geom.Vec3
}

// roomLayers is the number of cells from floor to ceiling.
const roomLayers = 10

// findRoom returns nil unless sample, taken to be in metres with z up, is of a room.
func (s Survey) findRoom(sample []geom.Vec3) *room {
	const lowest, highest, widest = 2, 8, 200
	height, width := s.high-s.low, longestEdge(s.core)
	if s.frame == geom.CameraFrame || height < lowest || height > highest || width < 1.2*height || width > widest {
		return nil
	}
	r := &room{cells: map[[3]int]int{}, side: height / (roomLayers - 1)}
	r.origin = geom.Vec3{s.core.Min[0], s.core.Min[1], s.low - r.side/2}
	for _, p := range sample {
		r.cells[r.cellOf(p)]++
	}
	for axis := range 2 {
		r.focus[axis] = quantile(measure(s.outline, func(p geom.Vec3) float64 { return p[axis] }), 0.5)
	}
	r.focus[2] = s.low + 0.47*height
	if !r.isFurnishedInterior() {
		return nil
	}
	return r
}

// outdoors is 0 inside a scanned room, and rises to 1 over the room's height away from it.
func (s Survey) outdoors(p geom.Vec3) float64 {
	if s.room == nil {
		return 1
	}
	inside := s.core
	inside.Max[2] = s.high
	return unit(inside.Extend(s.upright.Apply(p)).Size().Sub(inside.Size()).Length() / (s.high - s.low))
}

func (r *room) cellOf(p geom.Vec3) [3]int {
	cell := p.Sub(r.origin).Scale(1 / r.side)
	return [3]int{int(math.Floor(cell[0])), int(math.Floor(cell[1])), int(math.Floor(cell[2]))}
}

// occupied reports whether a column has points in any of the given layers.
func (r *room) occupied(column [3]int, layers ...int) bool {
	for _, column[2] = range layers {
		if r.cells[column] > 0 {
			return true
		}
	}
	return false
}

// hasHeadroom reports whether a column has a ceiling with empty space beneath.
func (r *room) hasHeadroom(column [3]int) bool {
	return r.occupied(column, 8, 9) && !r.occupied(column, 5, 6, 7)
}

// isFurnishedInterior tells a room from terrain, which has nothing above its floor, from a solid, which has no
// headroom, and from an object's shell, which has nothing inside.
func (r *room) isFurnishedInterior() bool {
	var floor, covered, furniture int
	for cell := range r.cells {
		switch {
		case cell[2] == 0:
			floor++
			if r.hasHeadroom(cell) {
				covered++
			}
		case cell[2] == 3 && r.hasHeadroom(cell):
			furniture++
		}
	}
	return 5*covered > 2*floor && 100*furniture > covered
}

// viewpoint returns the place under the ceiling from which a look at the focus shows the most.
func (r *room) viewpoint(outline []geom.Vec3, fovDegrees, aspect float64) (eye geom.Vec3, found bool) {
	const candidates, eyeLayer, raysAcross = 200, 6.5, 32
	tried := map[[2]int]bool{}
	best := 0.0
	for _, p := range outline {
		cell := r.cellOf(p)
		if patch := [2]int{cell[0] / 2, cell[1] / 2}; !tried[patch] && len(tried) < candidates && r.hasHeadroom(cell) {
			tried[patch] = true
			p[2] = r.origin[2] + eyeLayer*r.side
			rows := int(min(math.Ceil(raysAcross/aspect), 2*raysAcross))
			camera, err := geom.LookAt(p, r.focus, geom.Vec3{0, 0, 1}, fovDegrees, raysAcross, rows)
			if err != nil {
				continue // Straight above the focus.
			}
			if seen := r.seenBy(camera); seen > best {
				eye, best = p, seen
			}
		}
	}
	return eye, best > 0
}

// seenBy scores the cells that camera sees. Well-sampled ones count for more, and those in its face against it.
func (r *room) seenBy(camera geom.Camera) float64 {
	const tooNear, farthest = 5, 6 * roomLayers
	unprojection := camera.Unprojection()
	seen := map[[3]int]bool{}
	score := 0.0
	for pixel := range camera.Width * camera.Height {
		step := unprojection.Apply(geom.Vec3{float64(pixel%camera.Width) + 0.5, float64(pixel/camera.Width) + 0.5, 1}).Scale(r.side)
		for depth := 0.5; depth < farthest; depth += 0.5 {
			cell := r.cellOf(camera.Eye.Add(step.Scale(depth)))
			count := r.cells[cell]
			if count == 0 && cell[2] >= 0 && cell[2] < roomLayers {
				continue
			}
			if depth < tooNear {
				score--
			} else if !seen[cell] {
				seen[cell] = true
				score += math.Sqrt(math.Log1p(float64(count)))
			}
			break
		}
	}
	return score
}
