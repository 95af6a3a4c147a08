package layer

import (
	"context"
	"errors"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

var errChanged = errors.New("the points have changed since they were first read; open them again")

// allArrays asks for a cloud with its colours and every attribute.
const allArrays = math.MaxInt

// open returns the arrays of the layer's source that are numbered below end, without withheld points and strays.
func (c *content) open(ctx context.Context, dev *device.Device, end int) (*outofcore.Cloud, error) {
	all, err := outofcore.Open(ctx, dev, c.input.Cloud)
	if err != nil {
		return nil, err
	}
	defer all.Close()
	if c.schema == nil {
		c.countSource = all.Len
	} else if !record.AreAlike(all.Schema, c.schema) || (all.Len() >= 0 && all.Len() != c.info.Points+c.info.Withheld) {
		return nil, errChanged
	}
	if err := all.Check3D(); err != nil {
		return nil, c.blame(err)
	}
	cloud, err := filter.OnlyWithoutWithheld(ctx, all, min(end, record.FirstAttribute+len(all.Schema.Attributes)))
	if err != nil {
		return nil, err
	}
	if c.schema != nil {
		cloud.Counted(c.info.Points)
	}
	if c.near == nil {
		return cloud, nil
	}
	defer cloud.Close()
	return cloud.Map(cloud.Schema, func(ctx context.Context, block *device.Cloud, _ int) (*device.Cloud, error) {
		return voidOutside(ctx, block, *c.near)
	}).Counted(cloud.Len()), nil
}

// reread lends work the source for further passes.
func (c *content) reread(ctx context.Context, dev *device.Device, end int, work func(*outofcore.Cloud) error) error {
	cloud, err := c.open(ctx, dev, end)
	if err != nil {
		return err
	}
	defer cloud.Close()
	return work(cloud)
}

// eachBlock visits a cloud in blocks of so many rows, or of the planner's size for 0, with the first row of each.
func eachBlock(ctx context.Context, cloud *outofcore.Cloud, rows int, work func(block *device.Cloud, first int) error) error {
	done := 0
	return cloud.Each(ctx, rows, func(block *device.Cloud) error {
		done += block.Len
		return work(block, done-block.Len)
	})
}

// onHost returns a cloud that is in memory as the planner's. It has nothing to close.
func onHost(cloud *geom.Cloud) *outofcore.Cloud {
	return outofcore.Hold(device.OnHost(new(device.Device), cloud))
}

// valuesOf returns a column's values as a slice of their type, to read while the column is open.
func valuesOf(ctx context.Context, column *device.Column) (any, error) {
	if column.Device.GPU == nil {
		return column.Data(), ctx.Err()
	}
	bytes, err := column.Read(ctx)
	return column.Type.Slice(bytes), err
}
