package raycast

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/opaque"
	"github.com/voxcast/voxcast/internal/resident"
	"github.com/voxcast/voxcast/tensor"
)

// Window is the range of t in which hits count, both ends included. The default is from 0 to infinity.
// A negative TNear looks backwards.
type Window struct {
	TNear float64
	TFar  *float64
}

// CastOptions adjust a cast.
type CastOptions struct {
	Window
	// Fields chooses the arrays to fill. The default is all of them.
	Fields Fields
	// Light, if set, asks how much sun and sky each hit sees.
	Light *Light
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

// Cast finds the nearest hit of each ray. Of equally near hits, the lowest geometry id wins, then the lowest
// primitive id. A ray that is not finite or has no direction misses.
//
// Both sides of a triangle are hit, and its edges too, so no ray slips between triangles that share one.
//
// A voxel is solid, and owns its lower faces but not its upper ones. A ray that is inside one at TNear hits it there.
// A ray that only touches an edge or corner may hit or miss, but none slips between voxels that share an edge.
func (s *Scene) Cast(ctx context.Context, rays Rays, options CastOptions) (*Hits, error) {
	limits, err := s.prepare(rays, options.Window)
	if err != nil {
		return nil, err
	}
	lamps, err := options.Light.lamps()
	if err != nil {
		return nil, err
	}
	hits := newHits(rays.Shape(), rays.count, options.Fields)
	kind := struct {
		fields  Fields
		samples int
	}{fields: options.Fields}
	if lamps != nil {
		hits.Sun, hits.Sky, kind.samples = make([]float32, rays.count), make([]float32, rays.count), lamps[1].samples
	}
	err = s.shareRays(ctx, kind, rays, func(ctx context.Context, t *tile, rays Rays) error {
		hits, lamps := hits.in(t), slices.Clone(lamps)
		if lamps != nil {
			lamps[0].seen, lamps[1].seen = hits.Sun, hits.Sky
		}
		if t.device.GPU == nil {
			return t.castCPU(ctx, rays, limits, lamps, hits)
		}
		return eachBatch(ctx, t.device, rays, func(b batch) error { return t.castBatch(b, limits, lamps, hits) })
	})
	if err != nil {
		return nil, err
	}
	return hits, nil
}

// ResidentHits is the arrays of Hits that Open3D has too, on the device.
type ResidentHits struct {
	T, PrimitiveUVs, Normals  *tensor.Array[float32]
	GeometryIDs, PrimitiveIDs *tensor.Array[uint32]
}

// Close frees the arrays.
func (h *ResidentHits) Close() error {
	return errors.Join(h.T.Close(), h.PrimitiveUVs.Close(), h.Normals.Close(), h.GeometryIDs.Close(), h.PrimitiveIDs.Close())
}

// CastResident is Cast with results that stay on the device.
func (s *Scene) CastResident(ctx context.Context, rays Rays, w Window) (*ResidentHits, error) {
	limits, err := s.prepare(rays, w)
	if err != nil {
		return nil, err
	}
	host, found := new(Hits), gpu.Arrays{}
	if s.device.GPU == nil {
		host, err = s.Cast(ctx, rays, CastOptions{Window: w, Fields: T | GeometryIDs | PrimitiveIDs | PrimitiveUVs | Normals})
	} else {
		found, err = s.castAndKeep(ctx, rays, limits)
	}
	if err != nil {
		return nil, err
	}
	return &ResidentHits{
		T:            asTensor(s.device, rays, host.T, found["t_hit"]),
		GeometryIDs:  asTensor(s.device, rays, host.GeometryIDs, found["geometry_ids"]),
		PrimitiveIDs: asTensor(s.device, rays, host.PrimitiveIDs, found["primitive_ids"]),
		PrimitiveUVs: asTensor(s.device, rays, host.PrimitiveUVs, found["uvs"], 2),
		Normals:      asTensor(s.device, rays, host.Normals, found["normals"], 3),
	}, nil
}

func asTensor[E tensor.Element](device *resident.Device, rays Rays, host []E, buffer *gpu.Buffer, width ...int) *tensor.Array[E] {
	array := &resident.Array[E]{Device: device, Len: rays.count, Shape: append(rays.Shape(), width...), Host: host, Buffer: buffer}
	for _, length := range width {
		array.Len *= length
	}
	return opaque.Fill(new(tensor.Array[E]), array)
}

// Occluded reports whether each ray has any hit, by the rules of Cast.
func (s *Scene) Occluded(ctx context.Context, rays Rays, w Window) ([]bool, error) {
	limits, err := s.prepare(rays, w)
	if err != nil {
		return nil, err
	}
	occluded := make([]bool, rays.count)
	err = s.shareRays(ctx, "occluded", rays, func(ctx context.Context, t *tile, rays Rays) error {
		occluded := output(t, occluded, 1)
		if t.device.GPU == nil {
			return eachRay(ctx, rays, func(i int, r ray) { occluded[i] = t.isBlocked(r, limits) })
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
