package raycast

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/parallel"
)

// CastOptions adjust a cast.
type CastOptions struct {
	// Fields chooses the arrays to fill. The default is all of them.
	Fields Fields
	// Only hits with t from TNear to TFar count. The default is from 0 to infinity; a negative TNear looks backwards.
	TNear float64
	TFar  *float64
}

// window is the range of t that counts, within that of float32.
type window struct{ near, far float32 }

// Cast finds the nearest hit of each ray.
//
// A voxel is solid, and owns its lower faces but not its upper ones. A ray that is inside one at TNear hits it there.
// A ray that only touches an edge or corner may hit or miss, but none slips between voxels that share an edge.
// Of equally near hits, the lowest geometry id wins.
func (s *Scene) Cast(ctx context.Context, rays Rays, options CastOptions) (*Hits, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	shape, count, err := rays.shape()
	if err != nil {
		return nil, err
	}
	far := math.Inf(1)
	if options.TFar != nil {
		far = *options.TFar
	}
	if !(options.TNear <= far) {
		return nil, fmt.Errorf("the window of t runs from %g to %g; it must be two numbers in order", options.TNear, far)
	}
	limits := window{toFinite32(options.TNear), toFinite32(far)}

	hits := newHits(shape, count, options.Fields)
	if hits.Invalid, err = countInvalid(ctx, rays, count); err != nil {
		return nil, err
	}
	if s.device.GPU == nil {
		err = s.castCPU(ctx, rays, count, limits, hits)
	} else {
		err = s.castGPU(ctx, rays, count, limits, hits)
	}
	if err != nil {
		return nil, err
	}
	return hits, nil
}

func (s *Scene) check() error {
	if s.closed.Load() {
		return fmt.Errorf("the scene is %w", gpu.ErrClosed)
	}
	for _, grid := range s.grids {
		if err := grid.Cells.Check(); err != nil {
			return fmt.Errorf("geometry %d: %w", grid.id, err)
		}
	}
	return s.device.Check()
}

func toFinite32(x float64) float32 { return float32(max(-math.MaxFloat32, min(x, math.MaxFloat32))) }

func countInvalid(ctx context.Context, rays Rays, count int) (int, error) {
	if rays.camera != nil {
		return 0, nil
	}
	var invalid atomic.Int64
	at := rays.at()
	err := parallel.For(ctx, count, 1<<15, func(_, first, end int) {
		found := 0
		for i := first; i < end; i++ {
			if !at(i).valid() {
				found++
			}
		}
		invalid.Add(int64(found))
	})
	return int(invalid.Load()), err
}
