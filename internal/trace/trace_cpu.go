package trace

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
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

func (h *hit) comesBefore(other *hit) bool { return other.comesAfter(h.t, h.geometry, h.primitive) }

func (h *hit) comesAfter(t float32, geometry, primitive uint32) bool {
	if t != h.t {
		return t < h.t
	}
	return geometry < h.geometry || (geometry == h.geometry && primitive < h.primitive)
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

// traceCPU calls visit for every hit in the window, in no order, and breaks ties on edges. Visit returns the window's new end.
func (s *Scene) traceCPU(r ray, w window, visit func(hit) float32) {
	var p probe
	if !p.aim(&r, w) {
		return
	}
	if s.traceGrids(&r, &p, true, visit); !p.enter(s.meshes, &r) {
		return
	}
	s.meshes.Trace(p.origin, p.direction, p.start(), p.end(), true, func(c bvh.Crossing) float32 {
		if t, inside := p.place(&c); inside {
			p.far = visit(hit{t: t, geometry: c.Geometry, primitive: c.Primitive, uv: c.UV, triangle: c.Triangle})
		}
		return p.end()
	})
}

// probe is a ray as trees take it, and what is left of its window. Its vectors are set in place and passed by pointer,
// since copying one that was just written stalls the processor.
type probe struct {
	window
	direction geom.Vec3 // divided by longest
	longest   float64
	// These are in the coordinates of the meshes.
	origin              bvh.Vec
	tPerUnit, unitsPerT float64
}

// aim reports whether the ray can hit anything.
func (p *probe) aim(r *ray, w window) bool {
	p.window, p.longest = w, bvh.Longest(&r.direction)
	p.direction[0], p.direction[1], p.direction[2] = r.direction[0]/p.longest, r.direction[1]/p.longest, r.direction[2]/p.longest
	return bvh.ValidRay(&r.origin, &r.direction)
}

// enter readies the probe for meshes, which may be nil, and reports whether it can hit them.
func (p *probe) enter(meshes *bvh.Tree, r *ray) bool {
	if meshes == nil {
		return false
	}
	if p.clip != nil {
		p.window, _ = p.within(&p.clip.meshes, *r)
	}
	p.unitsPerT = meshes.Scale * p.longest
	p.tPerUnit = 1 / p.unitsPerT
	meshes.SetLocal(&p.origin, &r.origin)
	return p.near <= p.far
}

func (p *probe) start() float32 { return float32(float64(p.near) * p.unitsPerT) }

func (p *probe) end() float32 { return float32(p.searchEnd(p.unitsPerT)) }

// place returns the t of a crossing, and whether that is in the window.
func (p *probe) place(c *bvh.Crossing) (t float32, inside bool) {
	t = float32(c.T * p.tPerUnit)
	return t, t >= p.near && t <= p.far
}

func (s *Scene) traceGrids(r *ray, p *probe, every bool, visit func(hit) float32) {
	local := ray{direction: p.direction}
	inGrids, cutAxis := p.window, -1
	if p.clip != nil {
		inGrids, cutAxis = p.within(&p.clip.grids, *r)
	}
	for g := range s.grids {
		grid := &s.grids[g]
		if inGrids.far < inGrids.near || !grid.inCells(&local.origin, &r.origin) {
			continue
		}
		tPerCell := grid.Size / p.longest
		start := float64(inGrids.near) / tPerCell
		walkTree(grid.tree, &grid.Extent, &local, start, inGrids.searchEnd(1/tPerCell), every, nil, func(at cellHit) {
			if cutAxis >= 0 && at.t == start {
				at.axis = cutAxis
			}
			h := hit{t: max(float32(at.t*tPerCell), inGrids.near), geometry: grid.id, primitive: grid.tree.Rows.Host[at.slot], grid: grid}
			if h.face[at.axis] = float32(-math.Copysign(1, p.direction[at.axis])); h.t <= inGrids.far {
				p.far = visit(h)
				inGrids.far = p.far
			}
		})
	}
}

// searchEnd converts the far end to a geometry's units. It goes a little too far, so that only the rounded t decides.
func (w window) searchEnd(unitsPerT float64) float64 {
	end := float64(w.far) * unitsPerT
	return end + 1e-5*math.Abs(end)
}
