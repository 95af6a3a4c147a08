package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// Window is the range of t in which hits count. A nil TFar sets no limit.
type Window struct {
	TNear float64
	TFar  *float64
}

// CastOptions adjust a cast.
type CastOptions struct {
	Window
	Fields Fields
	Light  *Light
}

// window is a checked Window, within the range of float32.
type window struct {
	near, far float32
	clip      *clip // may be nil
}

// prepare checks the arguments that all ray queries have.
func (s *Scene) prepare(rays Rays, w Window) (window, error) {
	if err := s.check(); err != nil {
		return window{}, err
	}
	if err := rays.check(); err != nil {
		return window{}, err
	}
	if rays.resident != nil && rays.resident.Device != s.device {
		return window{}, errors.New("the rays are on another device than the scene")
	}
	far := math.Inf(1)
	if w.TFar != nil {
		far = *w.TFar
	}
	if !(w.TNear <= far) {
		return window{}, fmt.Errorf("the window of t runs from %g to %g; it must be two numbers in order", w.TNear, far)
	}
	return window{near: toFinite32(w.TNear), far: toFinite32(far)}, nil
}

func toFinite32(x float64) float32 { return float32(max(-math.MaxFloat32, min(x, math.MaxFloat32))) }

// Cast finds the nearest hit of each ray.
func (s *Scene) Cast(ctx context.Context, previous *Hits, rays Rays, options CastOptions) (*Hits, error) {
	limits, err := s.prepare(rays, options.Window)
	if err != nil {
		return nil, err
	}
	sources, err := options.Light.sources()
	if err = cmp.Or(err, options.Fields.check()); err != nil {
		return nil, err
	}
	rays, skipped, err := s.nearer(ctx, rays, limits)
	if err != nil {
		return nil, err
	}
	each := options.Fields.Bytes()
	if previous = cmp.Or(previous, &Hits{}); sources != nil {
		each += lightBytes
	}
	release, err := s.reserve(rays.count, each, "rays", cap(previous.T))
	if err != nil {
		return nil, err
	}
	defer release()
	hits := newHits(previous, rays, options.Fields, sources != nil)
	kind := struct {
		fields  Fields
		samples int
	}{fields: options.Fields}
	if sources != nil {
		kind.samples = sources[1].samples
	}
	err = s.shareRays(ctx, kind, rays, func(ctx context.Context, t *tile, rays Rays) error {
		hits, sources := hits.in(t), slices.Clone(sources)
		if sources != nil {
			sources[0].seen, sources[1].seen = hits.Sun, hits.Sky
		}
		if t.device.GPU == nil {
			return t.castCPU(ctx, rays, limits, sources, hits)
		}
		return eachBatch(ctx, t.device, rays, func(b batch) error { return t.castBatch(b, limits, sources, hits) })
	})
	if err != nil {
		return nil, err
	}
	addSkipped(hits.T, skipped, nil)
	return hits, nil
}

// Occluded reports whether each ray has any hit, by the rules of Cast.
func (s *Scene) Occluded(ctx context.Context, previous []bool, rays Rays, w Window) ([]bool, error) {
	limits, err := s.prepare(rays, w)
	if err == nil {
		rays, _, err = s.nearer(ctx, rays, limits)
	}
	if err != nil {
		return nil, err
	}
	release, err := s.reserve(rays.count, 1, "rays", cap(previous))
	if err != nil {
		return nil, err
	}
	defer release()
	occluded := parallel.Reuse(previous, rays.count)
	err = s.shareRays(ctx, "occluded", rays, func(ctx context.Context, t *tile, rays Rays) error {
		occluded := output(t, occluded, 1)
		if t.device.GPU == nil {
			return t.occludedCPU(ctx, rays, limits, occluded)
		}
		return eachBatch(ctx, t.device, rays, func(b batch) error {
			blocked := b.Zeros(4 * b.count)
			t.trace(b, anyHit, limits, 1, gpu.Arrays{"blocked": blocked})
			words, err := b.ReadWords(blocked, 0, b.count)
			for i, word := range words {
				occluded[b.first+i] = word != 0
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return occluded, nil
}
