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
	if s.device.GPU == nil {
		return s.eachPoint(ctx, points, answers, func(_ int, local bvh.Vec) float32 {
			bits := uint32(nanBits)
			if withDistance {
				bits = math.Float32bits(s.worldDistance(s.meshes.Closest(local)))
			}
			if inside != nil && inside.holds(s.meshes, local) {
				bits |= 1 << 31
			}
			return math.Float32frombits(bits)
		})
	}
	return s.eachPointBatch(ctx, points, answers, func(b *pointBatch) error {
		if withDistance {
			b.launch("closest", s.meshes.Kernel(closestKernel))
		}
		if inside != nil {
			inside.flipSigns(s.meshes, b)
		}
		return nil
	})
}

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
			c.GeometryIDs[i], c.PrimitiveIDs[i] = InvalidID, InvalidID
		}
		clear(c.PrimitiveUVs[2*first : 2*end])
		clear(c.Normals[3*first : 3*end])
	}); err != nil {
		return err
	}
	switch {
	case s.meshes == nil:
		return s.measureInto(ctx, c.Distance, points, true, nil)
	case s.device.GPU == nil:
		return s.eachPoint(ctx, points, c.Distance, func(i int, local bvh.Vec) float32 {
			nearest := s.meshes.Closest(local)
			c.set(i, s.meshes, closestDetails{nearest.Point, nearest.Geometry, nearest.Normal(), nearest.Primitive, nearest.UV})
			return s.worldDistance(nearest)
		})
	}
	return s.eachPointBatch(ctx, points, c.Distance, func(b *pointBatch) error { return s.closestBatch(b, c) })
}

// closestDetails is one query's `details` in wgsl/trace/closest.wgsl.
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
	b.launch("closest", s.meshes.Kernel(closestKernel).With("DETAILS", true))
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
