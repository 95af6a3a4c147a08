package trace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// maxPointReach keeps a squared distance, in the tree's coordinates, within float32. wgsl/lib/points.wgsl has it too.
const maxPointReach = 1e18

// Points is a set of query points. Whatever is wrong with them is reported by the query.
type Points struct {
	err     error
	shape   []int
	count   int
	data    any // the caller's []float32 or []float64, if at reads one
	first   int // is added to the index that at gets
	at      func(i int) geom.Vec3
	lattice *lattice // if at reads one
}

// PointArray returns the points of a float32 or float64 array [...,3]. The array is not copied.
func PointArray(array geom.Array) Points {
	p := Points{data: array.Data}
	p.shape, p.count, p.err = checkRows(array, "points", 3, "x, y and z")
	switch data := array.Data.(type) {
	case []float32:
		p.at = pointsOf(data)
	case []float64:
		p.at = pointsOf(data)
	}
	return p
}

func pointsOf[T float32 | float64](data []T) func(int) geom.Vec3 {
	return func(i int) geom.Vec3 { return vectorAt(data, 3*i) }
}

// PointLattice returns evenly spaced points from one corner of a box to the other, of shape [nx,ny,nz].
// On an axis with a count of 1 they lie in the middle.
func PointLattice(box geom.Box, counts [3]int) Points {
	if slices.Min(counts[:]) < 1 || box.IsEmpty() || !box.Size().IsFinite() {
		return Points{err: fmt.Errorf("a lattice needs a finite box and at least one point an axis, not %v and %v", box, counts)}
	}
	l := &lattice{box, box.Center(), counts}
	p := Points{at: l.point, lattice: l}
	p.shape, p.count, p.err = leadingShape(append(counts[:], 3), "points", 3, "")
	return p
}

// fill sets the points' coordinates from first on, in a soup's frame. They may begin and end within a point.
func (p Points) fill(frame *bvh.Soup, locals []float32, first int) {
	first += 3 * p.first
	switch data := p.data.(type) {
	case []float32:
		bvh.MoveToFrame(frame, locals, data[first:][:len(locals)], first%3)
	case []float64:
		bvh.MoveToFrame(frame, locals, data[first:][:len(locals)], first%3)
	default:
		for len(locals) > 0 {
			done := len(locals) / 3 * 3
			if p.lattice != nil && first%3 == 0 && done > 0 {
				p.lattice.fill(frame, locals[:done], first/3)
			} else {
				local := frame.Local(p.at(first / 3))
				done = copy(locals, local[first%3:])
			}
			locals, first = locals[done:], first+done
		}
	}
}

// Shape returns the shape of the points without their last axis.
func (p Points) Shape() []int { return slices.Clone(p.shape) }

func (s *Scene) checkPoints(points Points) error {
	switch {
	case points.err != nil:
		return points.err
	case points.at == nil:
		return errors.New("the points are missing")
	case len(s.grids) > 0:
		return &GeometryError{ID: int(s.grids[0].id), Err: fmt.Errorf("%w: it is a voxel grid, and distances are measured to meshes", gpu.ErrUnsupported)}
	}
	return s.check()
}

// local returns point i in the tree's coordinates, and whether it can be answered.
func (s *Scene) local(points Points, i int) (bvh.Vec, bool) {
	if s.meshes == nil {
		return bvh.Vec{}, points.at(points.first + i).IsFinite()
	}
	v := s.meshes.Local(points.at(points.first + i))
	return v, max(v[0], -v[0], v[1], -v[1], v[2], -v[2]) <= maxPointReach
}

// eachPoint sets each answer to what use returns, or to NaN for a point that cannot be answered.
func (s *Scene) eachPoint(ctx context.Context, points Points, answers []float32, use func(i int, local bvh.Vec) float32) error {
	return parallel.For(ctx, points.count, 256, func(_, first, end int) {
		for i := first; i < end && ctx.Err() == nil; i++ {
			answers[i] = math.Float32frombits(nanBits)
			if local, ok := s.local(points, i); ok {
				answers[i] = use(i, local)
			}
		}
	})
}

// nanBits is a NaN without a sign.
const nanBits = 0x7fc00000
