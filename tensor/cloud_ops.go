package tensor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/ndarray"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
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
	return makeCloud(ctx, points.inside().Device, geom.WorldFrame, func(calc *ndarray.Calc) (xyz, rgb ndarray.Array) {
		if colors.inside() != nil {
			rgb = calc.Unary(ndarray.Copy, ndarray.Use(calc, colors.inside()))
		}
		return calc.Unary(ndarray.Copy, ndarray.Use(calc, points.inside())), rgb
	})
}

// Points copies the points of a cloud into an [n, 3] array on its device.
func Points[T float32 | float64](ctx context.Context, cloud *Cloud) (*Array[T], error) {
	return create[T](ctx, cloud.device(), func(calc *ndarray.Calc) ndarray.Array {
		return calc.Cast(cloud.points(calc), ndarray.TypeOf[T]())
	})
}

// Transform returns the cloud with each point p at linear·p + offset. The result is float64, so that a move to map
// coordinates loses nothing.
func (c *Cloud) Transform(ctx context.Context, linear geom.Mat3, offset geom.Vec3) (*Cloud, error) {
	columns := linear.Transpose()
	if !columns[0].IsFinite() || !columns[1].IsFinite() || !columns[2].IsFinite() || !offset.IsFinite() {
		return nil, errors.New("the transform has a value that is not finite")
	}
	return c.derive(ctx, func(calc *ndarray.Calc, points ndarray.Array) (moved, rows ndarray.Array) {
		wide := calc.Cast(points, ndarray.Float64)
		turned := calc.MatMul(wide, ndarray.Constant(calc, slices.Concat(columns[0][:], columns[1][:], columns[2][:])...).As(3, 3))
		calc.Free(wide)
		return calc.Binary(ndarray.Add, turned, ndarray.Constant(calc, offset[:]...)), rows
	})
}

// Crop returns, in order, the finite points that lie in a box or on its faces. Sides of the box may be infinite.
func (c *Cloud) Crop(ctx context.Context, box geom.Box) (*Cloud, error) {
	if slices.ContainsFunc(slices.Concat(box.Min[:], box.Max[:]), math.IsNaN) {
		return nil, errors.New("the box has a side that is NaN")
	}
	for axis := range 3 {
		box.Min[axis], box.Max[axis] = max(box.Min[axis], -math.MaxFloat64), min(box.Max[axis], math.MaxFloat64)
	}
	return c.derive(ctx, func(calc *ndarray.Calc, points ndarray.Array) (kept, rows ndarray.Array) {
		wide := calc.Cast(points, ndarray.Float64)
		above := calc.Binary(ndarray.GreaterEqual, wide, ndarray.Constant(calc, box.Min[:]...))
		below := calc.Binary(ndarray.LessEqual, wide, ndarray.Constant(calc, box.Max[:]...))
		calc.Free(wide)
		rows = rowsWhereAll(calc, calc.Binary(ndarray.And, above, below))
		calc.Free(above, below)
		return calc.Rows(points, rows), rows
	})
}

// DropNonFinite returns, in order, the points that have no NaN or infinite coordinate.
func (c *Cloud) DropNonFinite(ctx context.Context) (*Cloud, error) { return c.derive(ctx, finite) }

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
		points, rows := finite(calc, c.points(calc))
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

func finite(calc *ndarray.Calc, points ndarray.Array) (kept, rows ndarray.Array) {
	rows = rowsWhereAll(calc, calc.Unary(ndarray.IsFinite, points))
	return calc.Rows(points, rows), rows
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

// derive makes a cloud of the points that work returns. Their colours come from the rows that it names, if it does.
func (c *Cloud) derive(ctx context.Context, work func(*ndarray.Calc, ndarray.Array) (points, rows ndarray.Array)) (*Cloud, error) {
	cloud := opaque.Unwrap(c)
	if err := cloud.Check(); err != nil {
		return nil, err
	}
	return makeCloud(ctx, cloud.Device, cloud.Schema.Frame, func(calc *ndarray.Calc) (xyz, rgb ndarray.Array) {
		points, rows := work(calc, c.points(calc))
		if cloud.Colors() == nil {
			return points, rgb
		}
		colors := ndarray.Use(calc, cloud.Colors()).As(cloud.Len, 3)
		if rows.Shape == nil {
			return points, calc.Unary(ndarray.Copy, colors)
		}
		return points, calc.Rows(colors, rows)
	})
}

// makeCloud keeps the arrays that work makes. A cloud has no colours if theirs has no shape.
func makeCloud(ctx context.Context, dev *device.Device, frame geom.Frame, work func(*ndarray.Calc) (xyz, rgb ndarray.Array)) (*Cloud, error) {
	var single, colors *device.Array[float32]
	var double *device.Array[float64]
	if err := ndarray.Run(ctx, dev, func(calc *ndarray.Calc) {
		xyz, rgb := work(calc)
		if xyz.Type == ndarray.Float32 {
			single = ndarray.Keep[float32](calc, xyz)
		} else {
			double = ndarray.Keep[float64](calc, xyz)
		}
		if rgb.Shape != nil {
			colors = ndarray.Keep[float32](calc, rgb)
		}
	}); err != nil {
		return nil, err
	}
	var schema *geom.Cloud
	var points *device.Column
	if single != nil {
		schema, points = geom.NewCloud([]float32{}), device.ColumnOf(single, 3)
	} else {
		schema, points = geom.NewCloud([]float64{}), device.ColumnOf(double, 3)
	}
	rgb := device.EmptyColumn(dev, record.Float32, points.Len)
	if schema.Frame = frame; colors != nil {
		schema.Colors, rgb = []float32{}, device.ColumnOf(colors, 3)
	}
	return &Cloud{opaque.Wrap(device.NewCloud(schema, points.Len, []*device.Column{points, rgb}))}, nil
}
