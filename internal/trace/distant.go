package trace

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// distantRadii is how far from the scene's middle, in its radii, an origin is distant. Trees take rays in float32,
// which from there on would miss their aim by more than a 4,000th of the scene.
const distantRadii = 1 << 12

// movedRayBytes is a ray and its skipped t, in float64.
const movedRayBytes = 7 * 8

// approach moves distant origins along their rays, in float64, to just before the scene.
type approach struct {
	center geom.Vec3
	radius float64
	window
}

// nearer returns rays that have the same hits, and by how much each one's t falls short; nil if none was moved.
// Rays on a GPU come to the host only if some may be distant.
func (s *Scene) nearer(ctx context.Context, rays Rays, w window) (_ Rays, skipped []float64, err error) {
	a := approach{s.bounds.Center(), s.bounds.Size().Length() / 2, w}
	if s.bounds.IsEmpty() || a.radius == 0 {
		return rays, nil, nil
	}
	found := rays.sensor != nil && a.isDistant(rays.sensor.position)
	onHost := rays
	if rays.resident != nil {
		onHost = Rays{shape: rays.shape, count: rays.count}
		if onHost.data, err = a.ifDistant(ctx, rays); err != nil {
			return rays, nil, err
		}
	}
	switch data := onHost.data.(type) {
	case []float32:
		found, err = anyDistant(ctx, &a, data)
	case []float64:
		found, err = anyDistant(ctx, &a, data)
	}
	if !found || err != nil {
		return rays, nil, err
	}
	if err := (memory.Need{Count: rays.count, Each: movedRayBytes, What: "distant rays", Remedy: memory.AtATime}).Check(s.device.HostMemory); err != nil {
		return rays, nil, err
	}
	at, values, skipped := onHost.at(), make([]float64, 6*rays.count), make([]float64, rays.count)
	return Rays{shape: rays.shape, count: rays.count, data: values}, skipped, parallel.For(ctx, rays.count, 1<<13, func(_, first, end int) {
		for i := first; i < end; i++ {
			r := at(i)
			skipped[i] = a.move(&r)
			*(*[3]float64)(values[6*i:]), *(*[3]float64)(values[6*i+3:]) = r.origin, r.direction
		}
	})
}

// ifDistant returns the values of resident rays on the host. From a GPU it returns none unless the box around their
// origins has a distant corner.
func (a *approach) ifDistant(ctx context.Context, rays Rays) ([]float32, error) {
	dev := rays.resident.Device.GPU
	if dev == nil || rays.count == 0 {
		return rays.resident.Host, nil
	}
	if rays.origins.Load() == nil {
		var intervals []prim.Interval
		if err := dev.Run(ctx, func(j *gpu.Job) (err error) {
			intervals, err = prim.Bounds[float32](j, rays.resident.Buffer, rays.count, 6)
			return err
		}); err != nil {
			return nil, err
		}
		rays.origins.Store(new(prim.BoxOf(intervals)))
	}
	box := rays.origins.Load()
	var reach geom.Vec3
	for axis, middle := range a.center {
		reach[axis] = max(middle-box.Min[axis], box.Max[axis]-middle)
	}
	if box.IsEmpty() || !a.isDistant(a.center.Add(reach)) {
		return nil, nil
	}
	return rays.resident.Read(ctx)
}

func (a *approach) isDistant(origin geom.Vec3) bool {
	return origin.Sub(a.center).Length() > distantRadii*a.radius
}

func anyDistant[T float32 | float64](ctx context.Context, a *approach, rows []T) (bool, error) {
	var found atomic.Bool
	err := parallel.For(ctx, len(rows)/6, 1<<15, func(_, first, end int) {
		cx, cy, cz, limit := a.center[0], a.center[1], a.center[2], distantRadii*distantRadii*a.radius*a.radius
		for rest := rows[6*first : 6*end]; len(rest) >= 6; rest = rest[6:] {
			if x, y, z := float64(rest[0])-cx, float64(rest[1])-cy, float64(rest[2])-cz; x*x+y*y+z*z > limit {
				found.Store(true)
				return
			}
		}
	})
	return found.Load(), err
}

// move returns the t of the new origin. All rays share one window, so a ray moves only if that holds the whole scene
// both before and after, as far as float32 can tell.
func (a *approach) move(r *ray) (skipped float64) {
	if !bvh.ValidRay(&r.origin, &r.direction) || !a.isDistant(r.origin) {
		return 0
	}
	speed := r.direction.Length()
	toMiddle := func() float64 { return a.center.Sub(r.origin).Dot(r.direction) / (speed * speed) }
	near, far, half := float64(a.near), float64(a.far), a.radius/speed
	middle, wanted := toMiddle(), max(near, 0)+2*half
	if float32(middle-half) < a.near || float32(middle+half) > a.far || wanted+half > far {
		return 0
	}
	const steps = 3 // each leaves 2^-50 of the way
	for range steps {
		step := toMiddle() - wanted
		for axis, d := range r.direction {
			r.origin[axis] = math.FMA(step, d, r.origin[axis])
		}
		skipped += step
	}
	return skipped
}

// addSkipped turns the t of moved rays into that of the given ones. RayIDs is nil if there is one t for each ray.
func addSkipped(t []float32, skipped []float64, rayIDs []uint32) {
	if skipped == nil {
		return
	}
	for i := range t {
		ray := i
		if rayIDs != nil {
			ray = int(rayIDs[i])
		}
		t[i] = float32(float64(t[i]) + skipped[ray])
	}
}
