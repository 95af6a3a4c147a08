package trace

import (
	"context"
	"math"
	"math/bits"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// rayGroup is rays that are cast together. Each step is taken for all before the next, so that the processor overlaps them.
type rayGroup struct {
	indices []int
	rays    [bvh.PacketSize]ray
	probes  [bvh.PacketSize]probe
	nearest [bvh.PacketSize]hit
	packet  *bvh.Packet
	// These are room for the rays to a light, and for a picture's pixel.
	toLight [bvh.PacketSize]ray
	cones   [bvh.PacketSize]cone
	seen    PixelHit
}

// grouping cuts rays into groups. Those of an image are rectangles, whose rays lie closer together than a row's.
type grouping struct{ count, rowLength, width, height, across int }

func groupingOf(rays Rays) grouping {
	const side = 8
	g := grouping{count: rays.count, rowLength: rays.rowLength(), width: side, height: bvh.PacketSize / side}
	if g.rowLength < 4*side || g.count < g.height*g.rowLength {
		g.rowLength, g.width, g.height = max(g.count, 1), bvh.PacketSize, 1
	}
	g.across = parallel.Blocks(g.rowLength, g.width)
	return g
}

func (g grouping) len() int { return g.across * parallel.Blocks(g.count, g.height*g.rowLength) }

// appendGroup appends the indices of a group's rays.
func (g grouping) appendGroup(indices []int, group int) []int {
	column := group % g.across * g.width
	first, width := group/g.across*g.height*g.rowLength+column, min(g.width, g.rowLength-column)
	for range g.height {
		for i := first; i < min(first+width, g.count); i++ {
			indices = append(indices, i)
		}
		first += g.rowLength
	}
	return indices
}

// eachGroup lends all rays to use, on many goroutines.
func (s *Scene) eachGroup(ctx context.Context, rays Rays, use func(*rayGroup)) error {
	groups, at := groupingOf(rays), rays.at()
	singles, _ := rays.data.([]float32) // these are read in place, since at copies each ray twice
	if rays.resident != nil {
		singles = rays.resident.Host
	}
	idle := sync.Pool{New: func() any {
		g := &rayGroup{indices: make([]int, 0, bvh.PacketSize)}
		if s.meshes != nil {
			g.packet = s.meshes.NewPacket()
		}
		return g
	}}
	// A core that has a long stretch of each row to itself reads and writes ahead.
	const enoughBlocks, longestBlock = 512, 64
	perBlock := max(raysPerBlock/bvh.PacketSize, min(groups.len()/enoughBlocks, longestBlock))
	return parallel.For(ctx, groups.len(), perBlock, func(_, first, end int) {
		g := idle.Get().(*rayGroup)
		defer idle.Put(g)
		for group := first; group < end && ctx.Err() == nil; group++ {
			g.indices = groups.appendGroup(g.indices[:0], group)
			for k, i := range g.indices {
				if singles != nil {
					g.rays[k].set((*[6]float32)(singles[6*i:]))
				} else {
					g.rays[k] = at(i)
				}
			}
			use(g)
		}
	})
}

func (r *ray) set(row *[6]float32) {
	r.origin[0], r.origin[1], r.origin[2] = float64(row[0]), float64(row[1]), float64(row[2])
	r.direction[0], r.direction[1], r.direction[2] = float64(row[3]), float64(row[4]), float64(row[5])
}

// castGroup finds the nearest hit of each of the group's rays.
func (s *Scene) castGroup(ctx context.Context, g *rayGroup, limits window) {
	for k := range g.indices {
		r, p, nearest := &g.rays[k], &g.probes[k], &g.nearest[k]
		if *nearest = miss; ctx.Err() != nil || !p.aim(r, limits) {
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
		if t, inside := p.place(c); inside && h.comesAfter(t, c.Geometry, c.Primitive) {
			h.t, h.geometry, h.primitive, h.uv[0], h.uv[1], h.triangle, h.grid = t, c.Geometry, c.Primitive, c.UV[0], c.UV[1], c.Triangle, nil
			p.far = t
		}
		return p.end()
	})
}

// blockedAmong returns the bits of those of some rays that have any hit.
func (s *Scene) blockedAmong(ctx context.Context, g *rayGroup, rays *[bvh.PacketSize]ray, among uint64, limits window) (blocked uint64) {
	never := float32(math.Inf(-1))
	for ; among != 0 && ctx.Err() == nil; among &= among - 1 {
		k := bits.TrailingZeros64(among) % bvh.PacketSize
		r, p := &rays[k], &g.probes[k]
		if !p.aim(r, limits) {
			continue
		}
		if s.grids != nil {
			s.traceGrids(r, p, false, func(hit) float32 {
				blocked |= 1 << k
				return never
			})
		}
		if p.enter(s.meshes, r) {
			g.packet.Add(k, &p.origin, &p.direction, p.start(), p.end())
		}
	}
	if g.packet != nil {
		g.packet.Trace(ctx, func(k int, c *bvh.Crossing) float32 {
			if _, inside := g.probes[k].place(c); inside || blocked>>k&1 != 0 {
				blocked |= 1 << k
				return never
			}
			return g.probes[k].end()
		})
	}
	return blocked
}
