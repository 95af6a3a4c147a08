package trace

import (
	"cmp"
	"context"
	"math"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// ClosestPoints holds the nearest point on the meshes for each query.
type ClosestPoints struct {
	Points                    []float64
	Distance                  []float32
	GeometryIDs, PrimitiveIDs []uint32
	PrimitiveUVs, Normals     []float32
}

// Distance returns the distance from each point to the nearest triangle.
func (s *Scene) Distance(ctx context.Context, previous []float32, points Points) ([]float32, error) {
	if err := s.checkPoints(points); err != nil {
		return nil, err
	}
	return s.measure(ctx, previous, points, true, nil)
}

// measure returns each point's distance, or NaN without withDistance, with the sign bit set if it is inside.
func (s *Scene) measure(ctx context.Context, previous []float32, points Points, withDistance bool, inside *insideTest) ([]float32, error) {
	release, err := s.reserve(points.count, 4, "points", cap(previous))
	if err != nil {
		return nil, err
	}
	defer release()
	answers := parallel.Reuse(previous, points.count)
	kind := [2]any{withDistance, inside.kind()}
	if err := s.sharePoints(ctx, kind, points, func(ctx context.Context, t *tile, points Points) error {
		return t.measureInto(ctx, output(t, answers, 1), points, withDistance, inside)
	}); err != nil {
		return nil, err
	}
	return answers, nil
}

func (s *Scene) measureInto(ctx context.Context, answers []float32, points Points, withDistance bool, inside *insideTest) error {
	if s.meshes == nil {
		return s.eachPoint(ctx, points, answers, func(int, bvh.Vec) float32 { return float32(math.Inf(1)) })
	}
	inside, err := inside.readyOn(ctx, s)
	if err != nil {
		return err
	}
	behind, err := inside.behindSheets(ctx, s, points)
	if err != nil {
		return err
	}
	if s.device.GPU == nil {
		return s.measureCPU(ctx, answers, points, withDistance, inside, behind)
	}
	return s.eachPointBatch(ctx, s.meshes, points, func(b *pointBatch) error {
		if b.arrays["answers"] = prim.Filled(b.Job, b.count, nanBits); withDistance {
			b.findDistances()
		}
		if inside != nil {
			inside.flipSigns(b, rowsIn(behind, 1, b.first, b.count))
		}
		answers := answers[b.first:][:b.count]
		if err := gpu.Download(b.Job, answers, b.arrays["answers"]); err != nil || inside == nil {
			return err
		}
		return inside.settleSigns(ctx, b, answers)
	})
}

func (s *Scene) measureCPU(ctx context.Context, answers []float32, points Points, withDistance bool, inside *insideTest, behind []int32) error {
	return s.eachPoint(ctx, points, answers, func(i int, local bvh.Vec) float32 {
		answer, turns := math.Float32frombits(nanBits), int32(0)
		if withDistance {
			const usualTies = 8
			answer = s.worldDistance(s.meshes.Closest(local, make([]bvh.Nearest, 0, usualTies))[0])
		}
		if behind != nil {
			turns = behind[i]
		}
		if inside != nil && inside.holds(s.meshes, local, turns) {
			return negated(answer)
		}
		return answer
	})
}

// negated flips the sign bit, of a NaN too.
func negated(x float32) float32 { return math.Float32frombits(math.Float32bits(x) ^ 1<<31) }

func (s *Scene) worldDistance(nearest bvh.Nearest) float32 {
	return float32(math.Sqrt(nearest.Squared) / s.meshes.Scale)
}

// Closest finds the nearest point on the meshes to each point. Of equally near triangles the lowest ids win.
func (s *Scene) Closest(ctx context.Context, previous *ClosestPoints, points Points) (*ClosestPoints, error) {
	if err := s.checkPoints(points); err != nil {
		return nil, err
	}
	n, previous := points.count, cmp.Or(previous, &ClosestPoints{})
	release, err := s.reserve(n, ClosestBytes, "points", cap(previous.Distance))
	if err != nil {
		return nil, err
	}
	defer release()
	c := &ClosestPoints{
		Points: parallel.Reuse(previous.Points, 3*n), Distance: parallel.Reuse(previous.Distance, n),
		GeometryIDs: parallel.Reuse(previous.GeometryIDs, n), PrimitiveIDs: parallel.Reuse(previous.PrimitiveIDs, n),
		PrimitiveUVs: parallel.Reuse(previous.PrimitiveUVs, 2*n), Normals: parallel.Reuse(previous.Normals, 3*n),
	}
	if err := s.sharePoints(ctx, "closest", points, func(ctx context.Context, t *tile, points Points) error {
		return t.closestInto(ctx, points, &ClosestPoints{
			Points: output(t, c.Points, 3), Distance: output(t, c.Distance, 1),
			GeometryIDs: output(t, c.GeometryIDs, 1), PrimitiveIDs: output(t, c.PrimitiveIDs, 1),
			PrimitiveUVs: output(t, c.PrimitiveUVs, 2), Normals: output(t, c.Normals, 3),
		})
	}); err != nil {
		return nil, err
	}
	return c, nil
}

func (s *Scene) closestInto(ctx context.Context, points Points, c *ClosestPoints) error {
	if err := parallel.For(ctx, points.count, 1<<14, func(_, first, end int) {
		for i := first; i < end; i++ {
			*(*[3]float64)(c.Points[3*i:]) = [3]float64{math.NaN(), math.NaN(), math.NaN()}
			c.GeometryIDs[i], c.PrimitiveIDs[i], c.Distance[i] = InvalidID, InvalidID, math.Float32frombits(nanBits)
		}
		clear(c.PrimitiveUVs[2*first : 2*end])
		clear(c.Normals[3*first : 3*end])
	}); err != nil {
		return err
	}
	if s.meshes == nil {
		return s.measureInto(ctx, c.Distance, points, true, nil)
	}
	return s.eachNearest(ctx, s.meshes, points, func(i int, _ bvh.Vec, ties []bvh.Nearest) {
		nearest := &ties[0]
		*(*[3]float64)(c.Points[3*i:]), *(*[3]float32)(c.Normals[3*i:]) = s.meshes.World(nearest.Point), nearest.Normal()
		*(*[2]float32)(c.PrimitiveUVs[2*i:]), c.Distance[i] = nearest.UV, s.worldDistance(*nearest)
		c.GeometryIDs[i], c.PrimitiveIDs[i] = nearest.Geometry, nearest.Primitive
	})
}
