package trace

import (
	"context"
	"maps"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// PixelQuery says what a picture needs to know of each pixel.
type PixelQuery struct {
	// Clip, if set, holds all that is hit or casts shadows. A voxel that it cuts shows the cut as a face.
	Clip *geom.Box
	// Shading asks for colours and smooth normals.
	Shading bool
	// Light, if set, asks how much sun and sky each hit sees.
	Light *Light
}

// PixelHit is one ray's row of Hits. Of a miss, only T is set. With shading or a light, a voxel's Normal is that of its sheet.
type PixelHit struct {
	Direction                   geom.Vec3
	T, Sun, Sky                 float32
	Geometry, Primitive         uint32
	Normal, SmoothNormal, Color [3]float32
}

// PixelCast finds the nearest hits of a sensor's rays, some at a time, for a picture that uses them where they are found.
type PixelCast struct {
	scene   *Scene
	rays    Rays
	limits  window
	sources []lightSource
	shading bool
	smooth  *smoothing // nil without shading or meshes
	// sheets says to light voxels as parts of smooth surfaces, within clip.
	sheets bool
	clip   *geom.Box
}

// GPU returns the scene's device, or nil for cpu.
func (s *Scene) GPU() *gpu.Device { return s.device.GPU }

// BatchSize returns how many rays to cast at a time.
func (s *Scene) BatchSize() int {
	if s.GPU() == nil {
		const pixelBytes, least = 128, 1 << 17 // of which a batch takes at most a quarter of the budget
		return int(min(maxBatch, max(least, s.device.HostBudget()/4/pixelBytes)))
	}
	return batchSize(s.device)
}

// NewPixelCast checks and prepares a cast of a sensor's rays. It must not be called inside a job.
func (s *Scene) NewPixelCast(ctx context.Context, rays Rays, query PixelQuery) (_ *PixelCast, err error) {
	c := &PixelCast{scene: s, rays: rays, shading: query.Shading, clip: query.Clip}
	c.sheets = len(s.grids) > 0 && (query.Shading || query.Light != nil)
	if c.limits, err = s.prepare(rays, Window{}); err != nil {
		return nil, err
	}
	if c.sources, err = query.Light.sources(); err != nil {
		return nil, err
	}
	if query.Clip != nil {
		c.limits.clip = newClip(*query.Clip, s.liftFrom(rays.sensor.position))
		for i := range c.sources {
			c.sources[i].limits.clip = c.limits.clip
		}
	}
	if query.Shading && s.meshes != nil {
		c.smooth, err = s.smoothing(ctx)
	}
	return c, err
}

// Each serves the cpu device. It lends use the hits of count rays from first on, on many goroutines. Their i counts from 0.
func (c *PixelCast) Each(ctx context.Context, first, count int, use func(i int, hit *PixelHit)) error {
	rays := c.rays
	rays.first, rays.count = first, count
	return c.scene.eachGroup(ctx, rays, func(g *rayGroup) {
		c.scene.castGroup(ctx, g, c.limits)
		for k := range g.indices {
			if r, found := &g.rays[k], &g.nearest[k]; c.sheets && found.grid != nil {
				sheet := found.grid.sheetAt(found, r.direction, c.clip)
				found.face, r.origin = Narrow(sheet.normal), r.origin.Add(sheet.lift)
			}
		}
		var shares [2][bvh.PacketSize]float32
		for i := range c.sources {
			shares[i] = c.scene.sharesSeen(ctx, g, &c.sources[i], rays)
		}
		for k, i := range g.indices {
			g.seen.Sun, g.seen.Sky = shares[0][k], shares[1][k]
			c.see(&g.rays[k], &g.nearest[k], &g.seen)
			use(i, &g.seen)
		}
	})
}

func (c *PixelCast) see(r *ray, found *hit, seen *PixelHit) {
	if seen.T = found.t; math.IsInf(float64(found.t), 1) {
		return
	}
	seen.Direction, seen.Geometry, seen.Primitive, seen.Normal = r.direction, found.geometry, found.primitive, found.normal()
	if c.shading {
		seen.Color, seen.SmoothNormal = c.scene.colorOf(found), seen.Normal
		if found.triangle != nil {
			seen.SmoothNormal = c.smooth.normal(found.geometry, found.primitive, found.uv, seen.Normal)
		}
	}
}

// Record serves a GPU. It returns "rays" and the arrays of a NEAREST cast (wgsl/lib/answers.wgsl). Shading adds
// "colors", and "smooth_normals" if any mesh has them. A Light adds "sun_blocked" and "sky_blocked", of ANY casts.
func (c *PixelCast) Record(j *gpu.Job, first, count int) gpu.Arrays {
	b := newBatch(j, c.rays, first, count)
	found := c.scene.findNearest(b, c.limits)
	found["rays"] = b.rays
	if c.sheets {
		c.recordSheets(b, found)
	}
	if c.sources != nil {
		found["sun_blocked"], found["sky_blocked"] = c.scene.castLight(b, c.sources[0], found), c.scene.castLight(b, c.sources[1], found)
	}
	b.Stage("look up")
	if c.shading {
		found["colors"] = c.scene.lookUpColors(b, found)
	}
	if c.smooth != nil {
		found["smooth_normals"] = j.Alloc(12 * count)
		arrays := gpu.Arrays{"starts": c.smooth.startsBuffer, "corner_normals": c.smooth.cornersBuffer}
		maps.Copy(arrays, found)
		j.Launch(smoothNormalsKernel, gpu.Groups(count, gpu.Threads), []uint32{uint32(count), uint32(len(c.smooth.starts))},
			arrays.For(smoothNormalsKernel))
	}
	return found
}
