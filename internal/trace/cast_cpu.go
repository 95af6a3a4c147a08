package trace

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

func (s *Scene) castCPU(ctx context.Context, rays Rays, limits window, sources []lightSource, hits *Hits) error {
	return s.eachGroup(ctx, rays, func(g *rayGroup) {
		s.castGroup(ctx, g, limits)
		s.store(hits, g)
		for i := range sources {
			shares := s.sharesSeen(ctx, g, &sources[i], rays)
			for k, at := range g.indices {
				sources[i].seen[at] = shares[k]
			}
		}
	})
}

func (s *Scene) occludedCPU(ctx context.Context, rays Rays, limits window, occluded []bool) error {
	return s.eachGroup(ctx, rays, func(g *rayGroup) {
		blocked := s.blockedAmong(ctx, g, &g.rays, 1<<len(g.indices)-1, limits)
		for k, i := range g.indices {
			occluded[i] = blocked>>k&1 != 0
		}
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

func (s *Scene) colorOf(h *hit) (color [3]float32) {
	switch {
	case h.grid != nil && h.grid.Colors != nil:
		return [3]float32(h.grid.Colors.Host[3*int(h.primitive):])
	case h.triangle != nil && s.meshes.HasColors:
		return s.meshes.Color(h.geometry, h.primitive, h.uv)
	}
	return color
}

// store goes through the group once for each field that is wanted.
func (s *Scene) store(h *Hits, g *rayGroup) {
	found := g.nearest[:len(g.indices)]
	each := func(isWanted bool, set func(i int, found *hit)) {
		if isWanted {
			for k, i := range g.indices {
				set(i, &found[k])
			}
		}
	}
	each(h.T != nil, func(i int, found *hit) { h.T[i] = found.t })
	each(h.GeometryIDs != nil, func(i int, found *hit) { h.GeometryIDs[i] = found.geometry })
	each(h.PrimitiveIDs != nil, func(i int, found *hit) { h.PrimitiveIDs[i] = found.primitive })
	each(h.PrimitiveUVs != nil, func(i int, found *hit) { *(*[2]float32)(h.PrimitiveUVs[2*i:]) = found.uv })
	each(h.Colors != nil, func(i int, found *hit) { *(*[3]float32)(h.Colors[3*i:]) = s.colorOf(found) })
	var last *bvh.Triangle // neighbours often hit the same one
	var x, y, z float32
	each(h.Normals != nil, func(i int, found *hit) {
		if found.triangle == nil {
			x, y, z = found.face[0], found.face[1], found.face[2]
		} else if found.triangle != last {
			x, y, z = found.triangle.NormalParts()
		}
		normal := h.Normals[3*i:][:3]
		normal[0], normal[1], normal[2], last = x, y, z, found.triangle
	})
	each(h.VoxelIndex != nil, func(i int, found *hit) {
		cell := []int32{-1, -1, -1}
		if found.grid != nil {
			cell = found.grid.Cells.Host[3*int(found.primitive):]
		}
		copy(h.VoxelIndex[3*i:][:3], cell)
	})
}
