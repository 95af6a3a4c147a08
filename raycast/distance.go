package raycast

import (
	"context"

	"github.com/voxcast/voxcast/internal/trace"
)

// ClosestPoints holds the nearest point on the meshes for each query, in the queries' order. Where the scene has no
// triangle, or the query is not finite, the point is NaNs and the ids are InvalidID.
type ClosestPoints struct {
	// Points holds three world coordinates for each query.
	Points []float64
	// Distance is what Scene.Distance returns.
	Distance []float32
	// The others are as in Hits.
	GeometryIDs, PrimitiveIDs []uint32
	PrimitiveUVs, Normals     []float32
}

// Distance returns the distance from each point to the nearest triangle: +Inf if there is none, and NaN for a point
// that is not finite. Like all point queries, it needs a scene without voxel grids.
func (s *Scene) Distance(ctx context.Context, points Points) ([]float32, error) {
	return s.DistanceInto(ctx, nil, points)
}

// DistanceInto is Distance, reusing the memory of a previous result, which may be nil.
func (s *Scene) DistanceInto(ctx context.Context, previous []float32, points Points) ([]float32, error) {
	distances, err := s.inner().Distance(ctx, previous, points.inner)
	return distances, publicError(err)
}

// Closest finds the nearest point on the meshes to each point. Of equally near triangles the lowest ids win.
func (s *Scene) Closest(ctx context.Context, points Points) (*ClosestPoints, error) {
	return s.ClosestInto(ctx, nil, points)
}

// ClosestInto is Closest, reusing the memory of a previous result, which may be nil.
func (s *Scene) ClosestInto(ctx context.Context, previous *ClosestPoints, points Points) (*ClosestPoints, error) {
	closest, err := s.inner().Closest(ctx, (*trace.ClosestPoints)(previous), points.inner)
	return (*ClosestPoints)(closest), publicError(err)
}
