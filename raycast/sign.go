package raycast

import (
	"context"

	"github.com/voxcast/voxcast/internal/trace"
)

// SignRule decides whether a point is inside the meshes.
type SignRule int

const (
	// SignAuto takes bodies that face outward as a union, and a shell that faces inward within one as a cavity. Doubled
	// faces count once. A body with holes goes by its winding number, and a sheet such as a terrain is negative behind
	// its nearest face. It gives the same answer on every device.
	SignAuto = SignRule(trace.SignAuto)
	// SignParity is Open3D's rule: a ray from inside crosses the meshes an odd number of times. It ignores which way
	// triangles face, so a nested solid is a cavity. A hole in a mesh gives wrong signs behind it.
	SignParity = SignRule(trace.SignParity)
	// SignWinding asks whether the triangles together wind around the point more than half a time, either way round.
	// It bears holes and overlaps, but needs neighbouring triangles to face the same way.
	SignWinding = SignRule(trace.SignWinding)
)

// SignOptions adjust the queries that tell inside from outside.
type SignOptions struct {
	// Rule is SignAuto by default.
	Rule SignRule
	// Samples is how many rays vote under SignParity: Open3D's nsamples. It is odd, and 1 by default.
	// The other rules need no vote.
	Samples int
}

func (o SignOptions) inner() trace.SignOptions {
	return trace.SignOptions{Rule: trace.SignRule(o.Rule), Samples: o.Samples}
}

// SignedDistance is Distance, negative inside. On the surface the sign is arbitrary.
func (s *Scene) SignedDistance(ctx context.Context, points Points, options SignOptions) ([]float32, error) {
	return s.SignedDistanceInto(ctx, nil, points, options)
}

// SignedDistanceInto is SignedDistance, reusing the memory of a previous result, which may be nil.
func (s *Scene) SignedDistanceInto(ctx context.Context, previous []float32, points Points, options SignOptions) ([]float32, error) {
	distances, err := s.inner().SignedDistance(ctx, previous, points.inner, options.inner())
	return distances, publicError(err)
}

// Occupancy reports whether each point is inside. One that is not finite is outside.
func (s *Scene) Occupancy(ctx context.Context, points Points, options SignOptions) ([]bool, error) {
	return s.OccupancyInto(ctx, nil, points, options)
}

// OccupancyInto is Occupancy, reusing the memory of a previous result, which may be nil.
func (s *Scene) OccupancyInto(ctx context.Context, previous []bool, points Points, options SignOptions) ([]bool, error) {
	inside, err := s.inner().Occupancy(ctx, previous, points.inner, options.inner())
	return inside, publicError(err)
}
