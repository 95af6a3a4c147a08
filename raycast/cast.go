package raycast

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/trace"
)

// Window is the range of t in which hits count, both ends included. The default is from 0 to infinity.
// A negative TNear looks backwards.
type Window struct {
	// TNear and TFar are in lengths of the ray's direction.
	TNear float64
	// TFar is nil for no limit; write new(10.0) for one.
	TFar *float64
}

// CastOptions adjust a cast.
type CastOptions struct {
	Window
	// Fields chooses the arrays to fill. The default is the seven from FieldT to FieldColors.
	Fields Fields
	// Light, if set, asks how much sun and sky each hit sees.
	Light *Light
}

func (o CastOptions) inner() trace.CastOptions {
	return trace.CastOptions{Window: trace.Window(o.Window), Fields: trace.Fields(o.Fields), Light: (*trace.Light)(o.Light)}
}

// Light asks a cast for shadows and ambient occlusion. Samples differ from ray to ray, so the answers are grainy
// in a way that a small blur removes.
type Light struct {
	// Sun is the direction towards the sun, a disc with a radius of 1 degree.
	Sun geom.Vec3
	// Samples is how many rays go from each hit to the sky: the hemisphere on the ray's side of the surface, weighted
	// by the cosine. A quarter as many go to the sun. The default is 16, and the most 4096.
	Samples int
	// Reach, if not 0, is the distance past which nothing hides the sky.
	Reach float64
}

// Cast finds the nearest hit of each ray. Of equally near hits, the lowest geometry id wins, then the lowest
// primitive id. A ray that is not finite or has no direction misses.
//
// Both sides of a triangle are hit, and its edges too, so no ray slips between triangles that share one.
//
// A voxel is solid, and owns its lower faces but not its upper ones. A ray that is inside one at TNear hits it there.
// A ray that only touches an edge or corner may hit or miss, but none slips between voxels that share an edge.
func (s *Scene) Cast(ctx context.Context, rays Rays, options CastOptions) (*Hits, error) {
	return s.CastInto(ctx, nil, rays, options)
}

// CastInto is Cast, reusing the memory of a previous result, which may be nil.
func (s *Scene) CastInto(ctx context.Context, previous *Hits, rays Rays, options CastOptions) (*Hits, error) {
	hits, err := s.inner().Cast(ctx, (*trace.Hits)(previous), rays.inner(), options.inner())
	return (*Hits)(hits), publicError(err)
}

// Occluded reports whether each ray has any hit, by the rules of Cast.
func (s *Scene) Occluded(ctx context.Context, rays Rays, w Window) ([]bool, error) {
	return s.OccludedInto(ctx, nil, rays, w)
}

// OccludedInto is Occluded, reusing the memory of a previous result, which may be nil.
func (s *Scene) OccludedInto(ctx context.Context, previous []bool, rays Rays, w Window) ([]bool, error) {
	occluded, err := s.inner().Occluded(ctx, previous, rays.inner(), trace.Window(w))
	return occluded, publicError(err)
}

// Scan returns the cloud that one turn of a LiDAR would measure, in float64 world coordinates, by ring and then by
// column. It has colours if any geometry has, and the attributes ring (uint16), column (uint32), range (float32),
// geometry_ids and primitive_ids (uint32). The range limits apply to the range as measured, with its noise.
// Its Viewpoint is the LiDAR's pose, and its coordinate system that of the first geometry that has one.
func (s *Scene) Scan(ctx context.Context, lidar geom.Lidar) (*geom.Cloud, error) {
	cloud, err := s.inner().Scan(ctx, lidar)
	return cloud, publicError(err)
}
