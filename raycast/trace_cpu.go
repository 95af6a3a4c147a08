package raycast

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/internal/bvh"
	"github.com/voxcast/voxcast/internal/parallel"
)

const raysPerBlock = 512

// hit is where a ray meets a triangle or a voxel.
type hit struct {
	t                   float32
	geometry, primitive uint32
	uv                  [2]float32
	triangle            *bvh.Triangle
	grid                *sceneGrid
	face                bvh.Vec // the voxel's normal
}

func (h *hit) comesBefore(other *hit) bool {
	if h.t != other.t {
		return h.t < other.t
	}
	return h.geometry < other.geometry || (h.geometry == other.geometry && h.primitive < other.primitive)
}

func (h *hit) normal() bvh.Vec {
	if h.triangle != nil {
		return h.triangle.Normal()
	}
	return h.face
}

func eachRay(ctx context.Context, rays Rays, use func(i int, r ray)) error {
	at := rays.at()
	return parallel.For(ctx, rays.count, raysPerBlock, func(_, first, end int) {
		for i := first; i < end && ctx.Err() == nil; i++ {
			use(i, at(i))
		}
	})
}

// traceCPU calls visit for hits in the window, in no order; visit returns the window's new end.
// With every it leaves none out and breaks ties on edges. Otherwise a grid gives only its first.
func (s *Scene) traceCPU(r ray, w window, every bool, visit func(hit) float32) {
	if !r.valid() {
		return
	}
	longest := r.longest()
	// Vectors are set in place and passed by pointer here, since copying one that was just written stalls the processor.
	var local ray
	direction := &local.direction
	direction[0], direction[1], direction[2] = r.direction[0]/longest, r.direction[1]/longest, r.direction[2]/longest
	inGrids, cutAxis := w, -1
	if w.clip != nil {
		inGrids, cutAxis = w.within(&w.clip.grids, r)
	}
	for g := range s.grids {
		grid := &s.grids[g]
		if inGrids.far < inGrids.near || !grid.inCells(&local.origin, &r.origin) {
			continue
		}
		tPerCell := grid.Size / longest
		start := float64(inGrids.near) / tPerCell
		walkTree(grid.tree, &grid.Extent, &local, start, inGrids.searchEnd(tPerCell), every, func(at cellHit) {
			if cutAxis >= 0 && at.t == start {
				at.axis = cutAxis
			}
			h := hit{t: max(float32(at.t*tPerCell), inGrids.near), geometry: grid.id, primitive: grid.tree.Rows.Host[at.slot], grid: grid}
			if h.face[at.axis] = float32(-math.Copysign(1, direction[at.axis])); h.t <= inGrids.far {
				w.far = visit(h)
				inGrids.far = w.far
			}
		})
	}
	if s.meshes != nil && w.clip != nil {
		w, _ = w.within(&w.clip.meshes, r)
	}
	if s.meshes == nil || w.far < w.near {
		return
	}
	tPerUnit := 1 / (s.meshes.Scale * longest)
	end := toFinite32(w.searchEnd(tPerUnit))
	s.meshes.Trace(s.meshes.Local(r.origin), *direction, toFinite32(float64(w.near)/tPerUnit), end, every, func(c bvh.Crossing) float32 {
		if t := float32(c.T * tPerUnit); t >= w.near && t <= w.far {
			w.far = visit(hit{t: t, geometry: c.Geometry, primitive: c.Primitive, uv: c.UV, triangle: c.Triangle})
			end = float32(w.searchEnd(tPerUnit))
		}
		return end
	})
}

// searchEnd converts the far end to a geometry's units. It goes a little too far, so that only the rounded t decides.
func (w window) searchEnd(tPerUnit float64) float64 {
	end := float64(w.far) / tPerUnit
	return end + 1e-5*math.Abs(end)
}

func (s *Scene) isBlocked(r ray, w window) (blocked bool) {
	s.traceCPU(r, w, false, func(hit) float32 {
		blocked = true
		return float32(math.Inf(-1))
	})
	return blocked
}
