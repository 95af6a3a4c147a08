package voxel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/downsample"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
	"github.com/voxcast/voxcast/tensor"
)

// CellRule says where cells lie, and which one gets a point next to a face. Each is one of Open3D's, to the bit.
// The zero value is MinCells for Downsample, and PoolingCells for Pool.
type CellRule int

const (
	// MinCells is the legacy voxel_down_sample's floor((p - origin) / size) in float64. The origin lies half a voxel
	// below the points' minimum.
	MinCells CellRule = iota + 1
	// WorldCells is the tensor voxel_down_sample's floor(p / size), in the points' precision.
	WorldCells
	// PoolingCells is ml.ops.voxel_pooling's floor(p * (1 / size)), in the points' precision.
	PoolingCells
)

// PoolMode says how a voxel's points become one.
type PoolMode int

const (
	// PoolMean takes the mean. That of integers is rounded towards zero.
	PoolMean PoolMode = iota
	// PoolNearest takes the point that is nearest to the voxel's centre. The first wins a tie.
	PoolNearest
	// PoolCenter, for positions only, takes the voxel's centre.
	PoolCenter
	// PoolMax, for features only, takes the largest value of each channel. It passes over NaN.
	PoolMax
	// PoolMajority, for features only, takes the most common row. The one that comes first wins a tie.
	PoolMajority
)

// PoolOptions are the arguments of Pool and Downsample.
type PoolOptions struct {
	// Size is the voxel's edge, in the units of the points. It is required.
	Size float64
	// Cells says where the voxels lie.
	Cells CellRule
	// Position and Feature say how a voxel's positions, and its other values, become one. The default is the mean.
	Position, Feature PoolMode
}

func (o PoolOptions) inside() downsample.Options {
	return downsample.Options{Size: o.Size, Cells: downsample.Rule(o.Cells), Position: downsample.Mode(o.Position), Feature: downsample.Mode(o.Feature)}
}

// Feature lists the types of per-point values that can be pooled and padded.
type Feature interface {
	float32 | float64 | int32 | uint32 | int64
}

// Pool gives one position and one row of features for each occupied voxel, sorted by z, y, x, on the device that
// holds positions [N,3] and features [N,...]. Points that are not finite are left out.
// It gives the answers of Open3D's ml.ops.voxel_pooling, except that a maximum may be negative.
// For positions alone, call Pool[float32, float32] with nil features, which give nil.
//
// It works in one piece, or fails with engine.ErrTooLarge and the memory that it needs. Downsample has no such limit.
func Pool[T float32 | float64, F Feature](ctx context.Context, positions *tensor.Array[T], features *tensor.Array[F], options PoolOptions) (*tensor.Array[T], *tensor.Array[F], error) {
	points := opaque.Unwrap(positions)
	if err := points.Check(); err != nil {
		return nil, nil, err
	}
	if options.Cells == 0 {
		options.Cells = PoolingCells
	}
	if len(points.Shape) != 2 || points.Shape[1] != 3 {
		return nil, nil, fmt.Errorf("the points have shape %v; it must be [N,3]", points.Shape)
	}
	l, err := latticeOver(ctx, points, options.inside())
	if err != nil {
		return nil, nil, err
	}
	pooledPoints, pooledFeatures, err := poolTensors(ctx, points, features, l, options)
	if errors.Is(err, gpu.ErrTooLarge) {
		err = points.Device.Explain(ctx, err, fmt.Sprintf("pooling %d points", l.Points()), poolingSizes(points, features)...)
	}
	return pooledPoints, pooledFeatures, err
}

// poolingSizes returns the most that Pool allocates, in any mode, and with a voxel for each point.
func poolingSizes[T prim.Float, F Feature](points *device.Array[T], features *tensor.Array[F]) []int {
	// The voxels take 5 words a point, and the nearest rows one. A majority's sort takes 7, and the scores 4.
	sizes := append(slices.Repeat([]int{4 * points.Len / 3}, 14), points.Len*int(unsafe.Sizeof(T(0))), 2*points.Len)
	if features != nil {
		values := opaque.Unwrap(features).Len
		sizes = append(sizes, values*int(unsafe.Sizeof(F(0))), 2*values)
	}
	return sizes
}

func poolTensors[T prim.Float, F Feature](ctx context.Context, points *device.Array[T], features *tensor.Array[F], l cells.Lattice, options PoolOptions) (*tensor.Array[T], *tensor.Array[F], error) {
	p, pooledPoints, err := poolPoints(ctx, points, l, options)
	if err != nil {
		return nil, nil, err
	}
	defer p.close()
	var pooledFeatures *tensor.Array[F]
	if features != nil {
		if pooledFeatures, err = poolFeatures(ctx, p, features, options.Feature); err != nil {
			pooledPoints.Close()
			return nil, nil, err
		}
	}
	return asTensor(pooledPoints, p.Len(), 3), pooledFeatures, nil
}

func poolFeatures[F Feature](ctx context.Context, p *pooling, features *tensor.Array[F], mode PoolMode) (*tensor.Array[F], error) {
	column, err := columnOf(p.Result, features)
	if err != nil {
		return nil, err
	}
	pooled, err := poolColumn(ctx, p, column, mode)
	if err != nil {
		return nil, err
	}
	return asTensor(pooled, withRows(features.Shape(), p.Len())...), nil
}

// pooling is points sorted into voxels, for their values to be pooled.
type pooling struct {
	*Result
	lattice cells.Lattice
	// nearest holds a row for each voxel, if a mode needs it.
	nearest *device.Array[uint32]
}

func (p *pooling) close() {
	p.nearest.Close()
	p.free()
}

func latticeOver[T prim.Float](ctx context.Context, points *device.Array[T], options downsample.Options) (l cells.Lattice, err error) {
	if err := options.Check(); err != nil {
		return l, err
	}
	bounds, err := device.Bounds(ctx, points, 3)
	if err != nil {
		return l, err
	}
	return downsample.Lattice[T](bounds, []uint32{0, uint32(points.Len / 3)}, options)
}

// poolPoints sorts points into voxels, and returns the position of each.
func poolPoints[T prim.Float](ctx context.Context, points *device.Array[T], l cells.Lattice, options PoolOptions) (*pooling, *device.Array[T], error) {
	p, err := sortPoints(ctx, points, l, options)
	if err != nil {
		return nil, nil, err
	}
	positions, err := poolColumn(ctx, p, reduce.Column[T]{Array: points, Width: 3}, options.Position)
	if err != nil {
		p.close()
		return nil, nil, err
	}
	return p, positions, nil
}

// sortPoints also finds the nearest points, if either mode needs them.
func sortPoints[T prim.Float](ctx context.Context, points *device.Array[T], l cells.Lattice, options PoolOptions) (_ *pooling, err error) {
	p := &pooling{lattice: l}
	if p.Result, err = voxelizeOn(ctx, points, l, caps{math.MaxUint32, math.MaxUint32}); err != nil {
		return nil, err
	}
	if options.Position != PoolNearest && options.Feature != PoolNearest {
		return p, nil
	}
	centers, err := reduce.Centers[T](ctx, l, p.coords)
	if err == nil {
		p.nearest, err = reduce.Nearest(ctx, p.groups(), points, centers)
		centers.Close()
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func poolColumn[T gpu.Word](ctx context.Context, p *pooling, column reduce.Column[T], mode PoolMode) (*device.Array[T], error) {
	switch mode {
	case PoolCenter:
		return reduce.Centers[T](ctx, p.lattice, p.coords)
	case PoolNearest:
		return reduce.Take(ctx, column, p.nearest)
	case PoolMax:
		return reduce.Max(ctx, p.groups(), column)
	case PoolMajority:
		rows, err := reduce.Majority(ctx, p.groups(), column, 32)
		if err != nil {
			return nil, err
		}
		defer rows.Close()
		return reduce.Take(ctx, column, rows)
	}
	return reduce.Mean(ctx, p.groups(), column)
}

func withRows(shape []int, rows ...int) []int { return slices.Concat(rows, shape[1:]) }
