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
	lent := &device.Cloud{Device: points.inside().Device, Len: shape[0], Colors: colors.inside()}
	lent.Single, _ = any(points.inside()).(*device.Array[float32])
	lent.Double, _ = any(points.inside()).(*device.Array[float64])
	return (&Cloud{opaque.Wrap(lent)}).derive(ctx, func(calc *ndarray.Calc, points ndarray.Array) (moved, rows ndarray.Array) {
		return calc.Unary(ndarray.Copy, points), rows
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
	box, cloud := geom.EmptyBox(), opaque.Unwrap(c)
	var intervals []prim.Interval
	err := ndarray.Run(ctx, c.device(), func(calc *ndarray.Calc) { c.points(calc) })
	if err == nil && cloud.Single != nil {
		intervals, err = device.Bounds(ctx, cloud.Single, 3)
	} else if err == nil {
		intervals, err = device.Bounds(ctx, cloud.Double, 3)
	}
	for axis, interval := range intervals {
		box.Min[axis], box.Max[axis] = interval.Low, interval.High
	}
	return box, err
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
	if cloud.Single != nil {
		return ndarray.Use(calc, cloud.Single).As(cloud.Len, 3)
	}
	return ndarray.Use(calc, cloud.Double).As(cloud.Len, 3)
}

// derive makes a cloud of the points that work returns. Their colours come from the rows that it names, if it does.
func (c *Cloud) derive(ctx context.Context, work func(*ndarray.Calc, ndarray.Array) (points, rows ndarray.Array)) (*Cloud, error) {
	result := &device.Cloud{Device: c.device()}
	if err := ndarray.Run(ctx, c.device(), func(calc *ndarray.Calc) {
		cloud := opaque.Unwrap(c)
		points, rows := work(calc, c.points(calc))
		result.Len, result.Frame = points.Len()/3, cloud.Frame
		if points.Type == ndarray.Float32 {
			result.Single = ndarray.Keep[float32](calc, points)
		} else {
			result.Double = ndarray.Keep[float64](calc, points)
		}
		if cloud.Colors == nil {
			return
		}
		if colors := ndarray.Use(calc, cloud.Colors).As(cloud.Len, 3); rows.Shape == nil {
			result.Colors = ndarray.Keep[float32](calc, calc.Unary(ndarray.Copy, colors))
		} else {
			result.Colors = ndarray.Keep[float32](calc, calc.Rows(colors, rows))
		}
	}); err != nil {
		return nil, err
	}
	return &Cloud{opaque.Wrap(result)}, nil
}
