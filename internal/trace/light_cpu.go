package trace

import (
	"context"
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// cone is the directions from a hit to a light. Turn and shift, which follow the pixel, place its samples among them.
type cone struct {
	across, along, axis geom.Vec3
	turn                uint32
	shift               float64
}

func (c *cone) surround(axis geom.Vec3) {
	other := geom.Vec3{1, 0, 0}
	if math.Abs(axis[0]) > 0.5 {
		other = geom.Vec3{0, 1, 0}
	}
	c.axis, c.across = axis, axis.Cross(other).Unit()
	c.along = axis.Cross(c.across)
}

func (c *cone) sample(direction *geom.Vec3, number, samples int, spread float64) {
	sin, cos := math.Sincos(2 * math.Pi * (float64(c.turn+uint32(number)*0x9e3779b9)*0x1p-32 - 0.5))
	out := spread * math.Sqrt((float64(number)+c.shift)/float64(samples))
	x, y, z := out*cos, out*sin, math.Sqrt(max(1-out*out, 1e-4))
	for i := range 3 {
		direction[i] = c.across[i]*x + c.along[i]*y + c.axis[i]*z
	}
}

// sharesSeen makes the rays of wgsl/trace/light_rays.wgsl for the hits of a group of the given rays, and casts them.
func (s *Scene) sharesSeen(ctx context.Context, g *rayGroup, l *lightSource, rays Rays) (shares [bvh.PacketSize]float32) {
	lit, spread := s.faceLight(g, l, rays), 1.0
	if l.radius > 0 {
		spread = l.radius
	}
	var blocked [bvh.PacketSize]int
	for sample := 0; sample < l.samples && lit != 0 && ctx.Err() == nil; sample++ {
		for rest := lit; rest != 0; rest &= rest - 1 {
			k := bits.TrailingZeros64(rest)
			g.cones[k].sample(&g.toLight[k].direction, sample, l.samples, spread)
		}
		for rest := s.blockedAmong(ctx, g, &g.toLight, lit, l.limits); rest != 0; rest &= rest - 1 {
			blocked[bits.TrailingZeros64(rest)]++
		}
	}
	for k, count := range &blocked {
		shares[k] = float32(l.samples-count) / float32(l.samples)
	}
	return shares
}

// faceLight sets the origins and cones of the rays to a light, and returns the bits of the hits that have any.
func (s *Scene) faceLight(g *rayGroup, l *lightSource, rays Rays) (lit uint64) {
	var sun cone
	if l.radius > 0 {
		sun.surround(l.sun)
	}
	eye, clearance, rowLength := geom.Vec3{math.NaN()}, 0.0, uint32(rays.rowLength())
	for k, i := range g.indices {
		r, h, c := &g.rays[k], &g.nearest[k], &g.cones[k]
		normal := Widen(h.normal())
		if normal == (geom.Vec3{}) {
			continue
		}
		if normal.Dot(r.direction) > 0 {
			normal = normal.Scale(-1)
		}
		if r.origin != eye {
			eye, clearance = r.origin, s.liftFrom(r.origin)
		}
		for axis := range 3 {
			g.toLight[k].origin[axis] = r.origin[axis] + r.direction[axis]*float64(h.t) + normal[axis]*clearance
		}
		if *c = sun; l.radius == 0 {
			c.surround(normal)
		}
		x, y := uint32(rays.first+i)%rowLength, uint32(rays.first+i)/rowLength
		c.turn, c.shift, lit = x*0xc13fa9a9+y*0x91e10da5, float64(x*0x91e10da5+y*0x3c6ef372)*0x1p-32, lit|1<<k
	}
	return lit
}
