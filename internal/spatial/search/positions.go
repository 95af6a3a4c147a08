package search

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/ndarray"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Positions returns all of a source's points on a device, without their other columns. Withheld ones become NaN, so that
// the others keep their rows.
func Positions(ctx context.Context, dev *device.Device, src geom.Source) (*device.Cloud, error) {
	c, err := outofcore.Open3D(ctx, dev, src)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	read := withFlags(c)
	defer read.Close()
	whole, err := read.Whole(ctx)
	if err != nil {
		return nil, err
	}
	defer whole.Close()
	return usablePositions(ctx, whole, c.Schema.RowSplits)
}

// withFlags returns a cloud's positions, and the array that says which are withheld.
func withFlags(c *outofcore.Cloud) *outofcore.Cloud {
	if at, _ := attribute.FindWithheld(c.Schema.Attributes); at >= 0 {
		return c.Reading(record.FirstAttribute + at)
	}
	return c.Reading()
}

func usablePositions(ctx context.Context, c *device.Cloud, splits []int64) (*device.Cloud, error) {
	schema := &geom.Cloud{Points: c.Schema.Points, RowSplits: splits}
	if at, _ := attribute.FindWithheld(c.Schema.Attributes); at < 0 {
		return c.With(schema, nil), nil
	}
	usable, withheld, err := filter.UsableRows(ctx, c)
	if err != nil {
		return nil, err
	}
	defer usable.Close()
	var points *device.Column
	switch {
	case withheld == 0:
	case c.Double() != nil:
		points, err = nanExcept(ctx, c.Double(), device.Values[uint32](usable))
	default:
		points, err = nanExcept(ctx, c.Single(), device.Values[uint32](usable))
	}
	if err != nil {
		return nil, err
	}
	return c.With(schema, map[int]*device.Column{record.Points: points}), nil
}

func nanExcept[T prim.Float](ctx context.Context, points *device.Array[T], rows *device.Array[uint32]) (*device.Column, error) {
	var masked *device.Array[T]
	if err := ndarray.Run(ctx, points.Device, func(c *ndarray.Calc) {
		all, kept := ndarray.Use(c, points).As(points.Len/3, 3), ndarray.Use(c, rows).As(rows.Len)
		none := c.Fill(ndarray.Constant(c, T(math.NaN())), all.Shape...)
		masked = ndarray.Keep[T](c, c.Scatter(none, c.Cast(kept, ndarray.Int64), c.Rows(all, kept)))
	}); err != nil {
		return nil, err
	}
	return device.ColumnOf(masked, 3), nil
}
