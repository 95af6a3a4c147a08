package trace

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

func (s *Scene) castCPU(ctx context.Context, rays Rays, limits window, sources []lightSource, hits *Hits) error {
	rowLength, at := rays.rowLength(), rays.at()
	singles, _ := rays.data.([]float32) // these are read in place, since at copies each ray twice
	if rays.resident != nil {
		singles = rays.resident.Host
	}
	return parallel.For(ctx, rays.count, raysPerBlock, func(_, first, end int) {
		var g rayGroup
		if s.meshes != nil {
			g.packet = s.meshes.NewPacket()
		}
		for ; first < end && ctx.Err() == nil; first += bvh.PacketSize {
			count := min(bvh.PacketSize, end-first)
			for k := range count {
				if singles != nil {
					g.rays[k].set((*[6]float32)(singles[6*(first+k):]))
				} else {
					g.rays[k] = at(first + k)
				}
			}
			s.castGroup(ctx, &g, count, limits)
			for k := 0; k < count && ctx.Err() == nil; k++ {
				i := first + k
				s.store(hits, i, &g.nearest[k])
				for _, l := range sources {
					l.seen[i] = s.shareSeen(l, g.rays[k], &g.nearest[k], uint32((rays.first+i)%rowLength), uint32((rays.first+i)/rowLength))
				}
			}
		}
	})
}

func (r *ray) set(row *[6]float32) {
	r.origin[0], r.origin[1], r.origin[2] = float64(row[0]), float64(row[1]), float64(row[2])
	r.direction[0], r.direction[1], r.direction[2] = float64(row[3]), float64(row[4]), float64(row[5])
}

// rayGroup is rays that are cast together. Each step is taken for all before the next, so that the processor overlaps them.
type rayGroup struct {
	rays    [bvh.PacketSize]ray
	probes  [bvh.PacketSize]probe
	nearest [bvh.PacketSize]hit
	packet  *bvh.Packet
}

// castGroup is nearest for the first count rays.
func (s *Scene) castGroup(ctx context.Context, g *rayGroup, count int, limits window) {
	for k := range count {
		r, p, nearest := &g.rays[k], &g.probes[k], &g.nearest[k]
		if *nearest = miss; !p.aim(r, limits) {
			continue
		}
		if s.grids != nil {
			s.traceGrids(r, p, false, nearest.improve)
		}
		if p.enter(s.meshes, r) {
			g.packet.Add(k, &p.origin, &p.direction, p.start(), p.end())
		}
	}
	if g.packet == nil {
		return
	}
	g.packet.Trace(ctx, func(k int, c *bvh.Crossing) float32 {
		p, h := &g.probes[k], &g.nearest[k]
		if t, inside := p.place(c); inside && (&hit{t: t, geometry: c.Geometry, primitive: c.Primitive}).comesBefore(h) {
			h.t, h.geometry, h.primitive, h.uv[0], h.uv[1], h.triangle, h.grid = t, c.Geometry, c.Primitive, c.UV[0], c.UV[1], c.Triangle, nil
			p.far = t
		}
		return p.end()
	})
}

var miss = hit{t: float32(math.Inf(1)), geometry: InvalidID, primitive: InvalidID}

// improve keeps the nearer of two hits, and returns its t.
func (h *hit) improve(other hit) float32 {
	if other.comesBefore(h) {
		*h = other
	}
	return h.t
}

func (s *Scene) nearest(r ray, limits window) hit {
	nearest := miss
	s.traceCPU(r, limits, false, nearest.improve)
	return nearest
}

func (s *Scene) colorOf(h *hit) (color [3]float32) {
	switch {
	case h.grid != nil && h.grid.Colors != nil:
		return [3]float32(h.grid.Colors.Host[3*int(h.primitive):])
	case h.triangle != nil && s.meshes.HasColors:
		return s.meshes.Color(h.geometry, h.primitive, h.uv)
	}
	return color
}

func (s *Scene) store(h *Hits, i int, found *hit) {
	if h.VoxelIndex != nil {
		cell := []int32{-1, -1, -1}
		if found.grid != nil {
			cell = found.grid.Cells.Host[3*int(found.primitive):]
		}
		copy(h.VoxelIndex[3*i:][:3], cell)
	}
	if h.Colors != nil {
		*(*[3]float32)(h.Colors[3*i:]) = s.colorOf(found)
	}
	if h.PrimitiveUVs != nil {
		*(*[2]float32)(h.PrimitiveUVs[2*i:]) = found.uv
	}
	if h.Normals != nil {
		*(*[3]float32)(h.Normals[3*i:]) = found.normal()
	}
	if h.T != nil {
		h.T[i] = found.t
	}
	if h.GeometryIDs != nil {
		h.GeometryIDs[i] = found.geometry
	}
	if h.PrimitiveIDs != nil {
		h.PrimitiveIDs[i] = found.primitive
	}
}
