package raycast

import (
	"context"
	"maps"
	"math"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/sight"
)

type sceneHandle = opaque.Handle[sight.Scene[Rays]]

// sightedScene is a Scene as pictures use it, with methods that are not public.
type sightedScene struct{ scene *Scene }

// smoothing has its buffers only on a GPU.
type smoothing struct {
	*sight.Smoothing
	starts, corners *gpu.Buffer
}

// aimedCast is a sight.Cast.
type aimedCast struct {
	scene   *Scene
	rays    Rays
	limits  window
	lamps   []lamp
	shading bool
	smooth  *smoothing // nil without shading or meshes
}

func (s sightedScene) GPU() *gpu.Device { return s.scene.device.GPU }

func (s sightedScene) BatchSize() int {
	if s.GPU() == nil {
		return maxBatch
	}
	return batchSize(s.scene.device)
}

func (s sightedScene) Aim(ctx context.Context, rays Rays, query sight.Query) (_ sight.Cast, err error) {
	c := &aimedCast{scene: s.scene, rays: rays, shading: query.Shading}
	if c.limits, err = s.scene.prepare(rays, Window{}); err != nil {
		return nil, err
	}
	if c.lamps, err = (*Light)(query.Light).lamps(); err != nil {
		return nil, err
	}
	if query.Clip != nil {
		c.limits.clip = newClip(*query.Clip, s.scene.liftFrom(rays.sensor.position))
		for i := range c.lamps {
			c.lamps[i].limits.clip = c.limits.clip
		}
	}
	if query.Shading && s.scene.meshes != nil {
		c.smooth, err = s.scene.smoothing(ctx)
	}
	return c, err
}

func (s *Scene) smoothing(ctx context.Context) (*smoothing, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.check(); err != nil || s.smooth != nil {
		return s.smooth, err
	}
	normals, err := sight.Smooth(ctx, s.meshes.Soup)
	if err != nil {
		return nil, err
	}
	smooth := &smoothing{Smoothing: normals}
	if s.device.GPU != nil {
		if err := s.device.GPU.Run(ctx, func(j *gpu.Job) error {
			smooth.starts, smooth.corners = gpu.Upload(j, smooth.Starts), gpu.Upload(j, smooth.Corners)
			j.Keep(smooth.starts, smooth.corners)
			return nil
		}); err != nil {
			return nil, err
		}
	}
	s.smooth = smooth
	return smooth, nil
}

func (c *aimedCast) Each(ctx context.Context, first, count int, use func(i int, hit *sight.Hit)) error {
	return parallel.For(ctx, count, raysPerBlock, func(_, start, end int) {
		var seen sight.Hit
		for i := start; i < end && ctx.Err() == nil; i++ {
			c.see(first+i, &seen)
			use(i, &seen)
		}
	})
}

func (c *aimedCast) see(pixel int, seen *sight.Hit) {
	r := c.rays.sensor.ray(pixel)
	found := c.scene.nearest(r, c.limits)
	if seen.T = found.t; math.IsInf(float64(found.t), 1) {
		return
	}
	seen.Direction, seen.Geometry, seen.Primitive, seen.Normal = r.direction, found.geometry, found.primitive, found.normal()
	if c.shading {
		seen.Color, seen.SmoothNormal = c.scene.colorOf(&found), seen.Normal
		if found.triangle != nil {
			seen.SmoothNormal = c.smooth.Normal(found.geometry, found.primitive, found.uv, seen.Normal)
		}
	}
	if c.lamps != nil {
		x, y := uint32(pixel%c.rays.sensor.width), uint32(pixel/c.rays.sensor.width)
		seen.Sun, seen.Sky = c.scene.shareSeen(c.lamps[0], r, &found, x, y), c.scene.shareSeen(c.lamps[1], r, &found, x, y)
	}
}

func (c *aimedCast) Record(j *gpu.Job, first, count int) gpu.Arrays {
	b := newBatch(j, c.rays, first, count)
	found := c.scene.findNearest(b, c.limits)
	found["rays"] = b.rays
	if c.lamps != nil {
		found["sun_blocked"], found["sky_blocked"] = c.scene.castLight(b, c.lamps[0], found), c.scene.castLight(b, c.lamps[1], found)
	}
	b.Stage("look up")
	if c.shading {
		found["colors"] = c.scene.lookUpColors(b, found)
	}
	if c.smooth != nil {
		found["smooth_normals"] = j.Alloc(12 * count)
		arrays := gpu.Arrays{"starts": c.smooth.starts, "corner_normals": c.smooth.corners}
		maps.Copy(arrays, found)
		j.Launch(smoothNormalsKernel, gpu.Groups(count, gpu.Threads), []uint32{uint32(count), uint32(len(c.smooth.Starts))},
			arrays.For(smoothNormalsKernel))
	}
	return found
}
