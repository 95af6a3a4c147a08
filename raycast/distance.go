package raycast

import "context"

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
	distances, err := s.inner().Distance(ctx, points.inner)
	return distances, publicError(err)
}

// Closest finds the nearest point on the meshes to each point. Of equally near triangles the lowest ids win.
func (s *Scene) Closest(ctx context.Context, points Points) (*ClosestPoints, error) {
	closest, err := s.inner().Closest(ctx, points.inner)
	return (*ClosestPoints)(closest), publicError(err)
}
