package raycast

import (
	"context"

	"github.com/voxcast/voxcast/internal/trace"
)

// Intersections lists all hits of some rays, sorted by ray, t, geometry and primitive.
type Intersections struct {
	// RaySplits holds where each ray's hits start in the other arrays, and then their number.
	RaySplits []uint32
	// RayIDs counts the rays with their last axis varying fastest.
	RayIDs                    []uint32
	T                         []float32
	GeometryIDs, PrimitiveIDs []uint32
	// PrimitiveUVs holds two values for each hit, as in Hits.
	PrimitiveUVs []float32
}

// Count returns how many hits each ray has.
//
// A ray that crosses a mesh at an edge or vertex has one hit there, and one that only grazes it has none or two.
// Coincident triangles each count. In a grid, each voxel that the ray passes through is one hit, where it enters.
func (s *Scene) Count(ctx context.Context, rays Rays, w Window) ([]int32, error) {
	return s.CountInto(ctx, nil, rays, w)
}

// CountInto is Count, reusing the memory of a previous result, which may be nil.
func (s *Scene) CountInto(ctx context.Context, previous []int32, rays Rays, w Window) ([]int32, error) {
	counts, err := s.inner().Count(ctx, previous, rays.inner(), trace.Window(w))
	return counts, publicError(err)
}

// List returns the hits that Count counts.
func (s *Scene) List(ctx context.Context, rays Rays, w Window) (*Intersections, error) {
	return s.ListInto(ctx, nil, rays, w)
}

// ListInto is List, reusing the memory of a previous result, which may be nil.
func (s *Scene) ListInto(ctx context.Context, previous *Intersections, rays Rays, w Window) (*Intersections, error) {
	list, err := s.inner().List(ctx, (*trace.Intersections)(previous), rays.inner(), trace.Window(w))
	return (*Intersections)(list), publicError(err)
}
