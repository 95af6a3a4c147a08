package tensor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/ndarray"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/transform"
)

// NewCloud copies [n, 3] points into a cloud on their device. Colors is nil, or of the same shape.
func NewCloud[T float32 | float64](ctx context.Context, points *Array[T], colors *Array[float32]) (*Cloud, error) {
	if err := points.inside().Check(); err != nil {
		return nil, err
	}
	shape := points.Shape()
	if len(shape) != 2 || shape[1] != 3 {
		return nil, fmt.Errorf("the points have shape %v; it must be [n 3]", shape)
	}
	if colors.inside() != nil && !slices.Equal(colors.Shape(), shape) {
		return nil, fmt.Errorf("the colours have shape %v, but the points have %v", colors.Shape(), shape)
	}
	var xyz *device.Array[T]
	var rgb *device.Array[float32]
	if err := ndarray.Run(ctx, points.inside().Device, func(calc *ndarray.Calc) {
		xyz = ndarray.Keep[T](calc, calc.Unary(ndarray.Copy, ndarray.Use(calc, points.inside())))
		if colors.inside() != nil {
			rgb = ndarray.Keep[float32](calc, calc.Unary(ndarray.Copy, ndarray.Use(calc, colors.inside())))
		}
	}); err != nil {
		return nil, err
	}
	schema, columns := geom.NewCloud([]T{}), []*device.Column{device.ColumnOf(xyz, 3), device.EmptyColumn(xyz.Device, record.Float32, shape[0])}
	if rgb != nil {
		schema.Colors, columns[record.Colors] = []float32{}, device.ColumnOf(rgb, 3)
	}
	return &Cloud{opaque.Wrap(device.NewCloud(schema, shape[0], columns))}, nil
}

// Points copies the points of a cloud into an [n, 3] array on its device.
func Points[T float32 | float64](ctx context.Context, cloud *Cloud) (*Array[T], error) {
	return create[T](ctx, cloud.device(), func(calc *ndarray.Calc) ndarray.Array {
		return calc.Cast(cloud.points(calc), ndarray.TypeOf[T]())
	})
}

// Transform returns the cloud with each point p at linear·p + offset. The result is float64, so that a move to map
// coordinates loses nothing. Normals turn with the points, or are left out if the matrix flattens them.
func (c *Cloud) Transform(ctx context.Context, linear geom.Mat3, offset geom.Vec3) (*Cloud, error) {
	columns := linear.Transpose()
	if !columns[0].IsFinite() || !columns[1].IsFinite() || !columns[2].IsFinite() || !offset.IsFinite() {
		return nil, errors.New("the transform has a value that is not finite")
	}
	var moved *device.Array[float64]
	if err := ndarray.Run(ctx, c.device(), func(calc *ndarray.Calc) {
		wide := calc.Cast(c.points(calc), ndarray.Float64)
		turned := calc.MatMul(wide, ndarray.Constant(calc, slices.Concat(columns[0][:], columns[1][:], columns[2][:])...).As(3, 3))
		calc.Free(wide)
		moved = ndarray.Keep[float64](calc, calc.Binary(ndarray.Add, turned, ndarray.Constant(calc, offset[:]...)))
	}); err != nil {
		return nil, err
	}
	others, err := movedAttributes(ctx, opaque.Unwrap(c), geom.Affine{Linear: linear, Translation: offset})
	if err != nil {
		moved.Close()
		return nil, err
	}
	defer others.Close()
	schema := *others.Schema
	schema.Points, schema.Frame = geom.NewArray([]float64{}, 0, 3), opaque.Unwrap(c).Schema.Frame
	return &Cloud{opaque.Wrap(others.With(&schema, map[int]*device.Column{record.Points: device.ColumnOf(moved, 3)}))}, nil
}

// movedAttributes returns a cloud in which all but the points fit a transform.
func movedAttributes(ctx context.Context, cloud *device.Cloud, a geom.Affine) (*device.Cloud, error) {
	if a.Validate() == nil {
		held := outofcore.Hold(cloud.Share())
		defer held.Close()
		moved, err := transform.Cloud(ctx, held, a)
		if err != nil {
			return nil, err
		}
		defer moved.Close()
		return moved.Whole(ctx)
	}
	schema, kept := *cloud.Schema, map[int]*device.Column{}
	if schema.Attributes = nil; schema.Georeference != nil {
		schema.Georeference = new(*schema.Georeference)
		schema.Georeference.Computed = false // Its scale no longer says how fine the points are.
	}
	for i, own := range cloud.Schema.Attributes {
		if attribute.RoleOf(own) != geom.NormalRole {
			kept[record.FirstAttribute+len(schema.Attributes)] = cloud.Columns[record.FirstAttribute+i].Share()
			schema.Attributes = append(schema.Attributes, own)
		}
	}
	return cloud.With(&schema, kept), nil
}

// Crop returns, in order, the finite points that lie in a box or on its faces. Sides of the box may be infinite.
func (c *Cloud) Crop(ctx context.Context, box geom.Box) (*Cloud, error) {
	if slices.ContainsFunc(slices.Concat(box.Min[:], box.Max[:]), math.IsNaN) {
		return nil, errors.New("the box has a side that is NaN")
	}
	for axis := range 3 {
		box.Min[axis], box.Max[axis] = max(box.Min[axis], -math.MaxFloat64), min(box.Max[axis], math.MaxFloat64)
	}
	return c.selected(ctx, func(calc *ndarray.Calc, points ndarray.Array) ndarray.Array {
		wide := calc.Cast(points, ndarray.Float64)
		above := calc.Binary(ndarray.GreaterEqual, wide, ndarray.Constant(calc, box.Min[:]...))
		below := calc.Binary(ndarray.LessEqual, wide, ndarray.Constant(calc, box.Max[:]...))
		calc.Free(wide)
		defer calc.Free(above, below)
		return rowsWhereAll(calc, calc.Binary(ndarray.And, above, below))
	})
}

// DropNonFinite returns, in order, the points that have no NaN or infinite coordinate.
func (c *Cloud) DropNonFinite(ctx context.Context) (*Cloud, error) {
	return c.selected(ctx, finiteRows)
}

// Bounds returns the box around the finite points, which is empty if there are none.
func (c *Cloud) Bounds(ctx context.Context) (geom.Box, error) {
	cloud := opaque.Unwrap(c)
	if err := cloud.Check(); err != nil {
		return geom.EmptyBox(), err
	}
	intervals, err := cloud.Bounds(ctx)
	return prim.BoxOf(intervals), err
}

// Centroid returns the mean of the finite points; that there are none is an error. It sums their offsets from one of
// them in float64, so it is as accurate at map coordinates as at zero.
func (c *Cloud) Centroid(ctx context.Context) (centroid geom.Vec3, err error) {
	err = ndarray.Run(ctx, c.device(), func(calc *ndarray.Calc) {
		rows := finiteRows(calc, c.points(calc))
		points := calc.Rows(c.points(calc), rows)
		if rows.Len() == 0 {
			calc.Failf("the cloud has no finite point, and so no centroid")
		}
		wide := calc.Cast(points, ndarray.Float64)
		calc.Free(points)
		first := calc.Slice(wide, 0, 0, 1, 1)
		sum := calc.Reduce(ndarray.Sum, calc.Binary(ndarray.Sub, wide, first), 0)
		mean := calc.Binary(ndarray.Div, sum, ndarray.Constant(calc, float64(rows.Len())))
		copy(centroid[:], ndarray.Read[float64](calc, calc.Binary(ndarray.Add, first, mean)))
	})
	return centroid, err
}

func finiteRows(calc *ndarray.Calc, points ndarray.Array) ndarray.Array {
	return rowsWhereAll(calc, calc.Unary(ndarray.IsFinite, points))
}

// rowsWhereAll takes over an [n, 3] mask, and lists its rows that are true throughout.
func rowsWhereAll(calc *ndarray.Calc, mask ndarray.Array) ndarray.Array {
	defer calc.Free(mask)
	return calc.Marked(calc.Reduce(ndarray.All, mask, 1))
}

func (c *Cloud) device() *device.Device {
	if opaque.Unwrap(c) == nil {
		return nil
	}
	return opaque.Unwrap(c).Device
}

func (c *Cloud) points(calc *ndarray.Calc) ndarray.Array {
	cloud := opaque.Unwrap(c)
	if err := cloud.Check(); err != nil {
		calc.Failf("%w", err)
		return ndarray.Array{}
	}
	if single := cloud.Single(); single != nil {
		return ndarray.Use(calc, single).As(cloud.Len, 3)
	}
	return ndarray.Use(calc, cloud.Double()).As(cloud.Len, 3)
}

// selected returns the rows that choose lists.
func (c *Cloud) selected(ctx context.Context, choose func(calc *ndarray.Calc, points ndarray.Array) (rows ndarray.Array)) (*Cloud, error) {
	var rows *device.Array[uint32]
	if err := ndarray.Run(ctx, c.device(), func(calc *ndarray.Calc) { rows = ndarray.Keep[uint32](calc, choose(calc, c.points(calc))) }); err != nil {
		return nil, err
	}
	defer rows.Close()
	kept, err := opaque.Unwrap(c).Select(ctx, rows)
	if err != nil {
		return nil, err
	}
	return &Cloud{opaque.Wrap(kept)}, nil
}
