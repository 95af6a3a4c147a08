package raycast

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/bvh"
	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/prim"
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
	if err := s.checkPoints(points); err != nil {
		return nil, err
	}
	return s.measure(ctx, points, true, nil)
}

// measure returns each point's distance, or NaN without withDistance, with the sign bit set if it is inside.
func (s *Scene) measure(ctx context.Context, points Points, withDistance bool, inside *insideTest) ([]float32, error) {
	answers := unanswered(points.count)
	var err error
	switch {
	case s.meshes == nil:
		err = s.eachPoint(ctx, points, func(i int, _ bvh.Vec) { answers[i] = float32(math.Inf(1)) })
	case s.device.GPU == nil:
		err = s.eachPoint(ctx, points, func(i int, local bvh.Vec) {
			if withDistance {
				answers[i] = s.worldDistance(s.meshes.Closest(local))
			}
			if inside != nil && inside.holds(s.meshes, local) {
				answers[i] = math.Float32frombits(math.Float32bits(answers[i]) | 1<<31)
			}
		})
	default:
		err = s.eachPointBatch(ctx, points, answers, func(b *pointBatch) error {
			if withDistance {
				b.launch("closest", gpu.Kernel{File: "closest"})
			}
			if inside != nil {
				inside.flipSigns(b)
			}
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	return answers, nil
}

func (s *Scene) worldDistance(nearest bvh.Nearest) float32 {
	return float32(math.Sqrt(nearest.Squared) / s.meshes.Scale)
}

// Closest finds the nearest point on the meshes to each point. Of equally near triangles the lowest ids win.
func (s *Scene) Closest(ctx context.Context, points Points) (*ClosestPoints, error) {
	if err := s.checkPoints(points); err != nil {
		return nil, err
	}
	n := points.count
	c := &ClosestPoints{
		Points: slices.Repeat([]float64{math.NaN()}, 3*n), Distance: unanswered(n),
		GeometryIDs: slices.Repeat([]uint32{InvalidID}, n), PrimitiveIDs: slices.Repeat([]uint32{InvalidID}, n),
		PrimitiveUVs: make([]float32, 2*n), Normals: make([]float32, 3*n),
	}
	var err error
	switch {
	case s.meshes == nil:
		c.Distance, err = s.measure(ctx, points, true, nil)
	case s.device.GPU == nil:
		err = s.eachPoint(ctx, points, func(i int, local bvh.Vec) {
			nearest := s.meshes.Closest(local)
			c.Distance[i] = s.worldDistance(nearest)
			c.set(i, s.meshes, closestDetails{nearest.Point, nearest.Geometry, nearest.Normal(), nearest.Primitive, nearest.UV})
		})
	default:
		err = s.eachPointBatch(ctx, points, c.Distance, func(b *pointBatch) error { return s.closestBatch(b, c) })
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// closestDetails is one query's `details` in wgsl/closest.wgsl.
type closestDetails struct {
	point     bvh.Vec
	geometry  uint32
	normal    bvh.Vec
	primitive uint32
	uv        [2]float32
}

func (c *ClosestPoints) set(i int, tree *bvh.Tree, d closestDetails) {
	point := tree.World(d.point)
	copy(c.Points[3*i:], point[:])
	copy(c.Normals[3*i:], d.normal[:])
	copy(c.PrimitiveUVs[2*i:], d.uv[:])
	c.GeometryIDs[i], c.PrimitiveIDs[i] = d.geometry, d.primitive
}

func (s *Scene) closestBatch(b *pointBatch, c *ClosestPoints) error {
	const words = 12
	b.arrays["details"] = prim.Filled(b.Job, words*b.count, InvalidID)
	b.launch("closest", gpu.Kernel{File: "closest", Defines: "DETAILS"})
	details := make([]uint32, words*b.count)
	if err := gpu.Download(b.Job, details, b.arrays["details"]); err != nil {
		return err
	}
	for i := range b.count {
		d := details[words*i:][:words]
		f := func(word int) float32 { return math.Float32frombits(d[word]) }
		if d[3] != InvalidID {
			c.set(b.first+i, s.meshes, closestDetails{bvh.Vec{f(0), f(1), f(2)}, d[3], bvh.Vec{f(4), f(5), f(6)}, d[7], [2]float32{f(8), f(9)}})
		}
	}
	return nil
}
