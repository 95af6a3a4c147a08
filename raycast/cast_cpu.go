package raycast

import (
	"context"
	"math"
)

func (s *Scene) castCPU(ctx context.Context, rays Rays, limits window, lamps []lamp, hits *Hits) error {
	rowLength := rays.rowLength()
	return eachRay(ctx, rays, func(i int, r ray) {
		nearest := s.nearest(r, limits)
		s.store(hits, i, &nearest)
		for _, l := range lamps {
			l.seen[i] = s.shareSeen(l, r, &nearest, uint32((rays.first+i)%rowLength), uint32((rays.first+i)/rowLength))
		}
	})
}

func (s *Scene) nearest(r ray, limits window) hit {
	nearest := hit{t: float32(math.Inf(1)), geometry: InvalidID, primitive: InvalidID}
	s.traceCPU(r, limits, false, func(h hit) float32 {
		if h.comesBefore(&nearest) {
			nearest = h
		}
		return nearest.t
	})
	return nearest
}

func (s *Scene) colorOf(h *hit) (color [3]float32) {
	switch {
	case h.grid != nil && h.grid.Colors != nil:
		return [3]float32(h.grid.Colors.Host[3*int(h.primitive):])
	case h.triangle != nil && s.meshes.Colors != nil:
		return s.meshes.Color(h.geometry, h.primitive, h.uv)
	}
	return color
}

func (s *Scene) store(h *Hits, i int, found *hit) {
	cell := []int32{-1, -1, -1}
	if found.grid != nil {
		cell = found.grid.Cells.Host[3*int(found.primitive):]
	}
	if h.Colors != nil {
		*(*[3]float32)(h.Colors[3*i:]) = s.colorOf(found)
	}
	copy(rowsIn(h.VoxelIndex, 3, i, 1), cell)
	copy(rowsIn(h.PrimitiveUVs, 2, i, 1), found.uv[:])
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
