package trace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// maxPointReach keeps a squared distance, in the tree's coordinates, within float32.
const maxPointReach = 1e18

// Points is a set of query points. Whatever is wrong with them is reported by the query.
type Points struct {
	err   error
	shape []int
	count int
	data  any // the caller's []float32 or []float64, if at reads one
	first int // is added to the index that at gets
	at    func(i int) geom.Vec3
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
	p := Points{at: func(i int) geom.Vec3 {
		point := box.Center()
		for axis := 2; axis >= 0; axis-- {
			if last := counts[axis] - 1; last > 0 {
				point[axis] = box.Min[axis] + (box.Max[axis]-box.Min[axis])*float64(i%counts[axis])/float64(last)
			}
			i /= counts[axis]
		}
		return point
	}}
	p.shape, p.count, p.err = leadingShape(append(counts[:], 3), "points", 3, "")
	return p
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

// pointBatch is some consecutive points, ready on a GPU beside a tree.
type pointBatch struct {
	*gpu.Job
	first, count int
	tree         *bvh.Tree
	locals       []float32
	arrays       gpu.Arrays
	params       pointParams
}

// pointParams mirrors wgsl/lib/points.wgsl.
type pointParams struct {
	Count, Root, Samples, Items uint32
	Unit                        float32
}

func (b *pointBatch) local(i int) bvh.Vec { return bvh.Vec(b.locals[3*i:]) }

func (b *pointBatch) launch(stage string, kernel gpu.Kernel) {
	b.Stage(stage)
	b.Launch(kernel, gpu.Groups(b.count, gpu.Threads), &b.params, b.arrays.For(kernel))
}

// spareLocals keeps the memory of a batch's points from one query to the next.
var spareLocals = sync.Pool{New: func() any { return new([]float32) }}

func (s *Scene) eachPointBatch(ctx context.Context, tree *bvh.Tree, points Points, work func(*pointBatch) error) error {
	spare := spareLocals.Get().(*[]float32)
	defer spareLocals.Put(spare)
	return inPieces(s.device, points.count, func(first, count int) (int, error) {
		*spare = parallel.Reuse(*spare, 3*count)
		locals := *spare
		if err := parallel.For(ctx, count, 1<<13, func(_, from, to int) {
			for i := from; i < to; i++ {
				local, ok := s.local(points, first+i)
				if !ok {
					local[0] = float32(math.NaN())
				}
				copy(locals[3*i:], local[:])
			}
		}); err != nil {
			return 0, err
		}
		return first + count, s.device.GPU.Run(ctx, func(j *gpu.Job) error {
			return work(&pointBatch{
				Job: j, first: first, count: count, tree: tree, locals: locals,
				params: pointParams{Count: uint32(count), Root: tree.Root(), Unit: float32(1 / tree.Scale)},
				arrays: tree.With(gpu.Arrays{"points": gpu.Upload(j, locals)}),
			})
		})
	})
}

// nanBits is a NaN without a sign.
const nanBits = 0x7fc00000
