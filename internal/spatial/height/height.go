// Package height measures how far each point of a cloud lies above the surface through its ground.
//
// One pass takes the mean point of the ground in each cell of a raster. A plane through its neighbours moves that to the
// cell's centre, and the gaps between cells are filled. Points are then measured against the four centres around them.
// Unless the ground is very sparse the cells do not depend on it, so tiles agree with the whole, and every device gives the same bits.
package height

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// Name is that of the attribute.
const Name = "height_above_ground"

// DefaultMetres is the size of a cell. A cloud that states no unit is taken to be in metres.
const DefaultMetres = 0.5

// The default cells are enlarged until a ground point has at most cellsAPoint. That is far more than under a forest, so
// that the tiles of a survey all keep the same size.
const cellsAPoint = 512

// ErrNoGround is cloud.ErrNoGround.
var ErrNoGround = errors.New("no point is classified as ground (class 2)")

var groundClasses = []uint8{2}

// Schema returns the columns of the result. Heights replace those that are there, in any spelling.
func Schema(in *geom.Cloud) (*geom.Cloud, error) {
	if attribute.Find(in.Attributes, "classification") < 0 {
		return nil, ErrNoGround
	}
	out := *in
	out.Attributes = append(slices.DeleteFunc(slices.Clone(in.Attributes), isHeight), geom.NamedArray{Name: Name, Array: geom.NewArray([]float32{}, 0)})
	return &out, nil
}

func isHeight(a geom.NamedArray) bool { return attribute.Same(a.Name, Name) }

// Cloud returns the points with their heights, which are worked out anew in each pass, and how many points are ground.
// Size is that of a cell, or 0 for the default.
func Cloud(ctx context.Context, c *outofcore.Cloud, size float64) (_ *outofcore.Cloud, groundPoints int, err error) {
	if err := cmp.Or(c.CheckLengths(ctx), ctx.Err()); err != nil {
		return nil, 0, err
	}
	schema, err := Schema(c.Schema)
	if err != nil {
		return nil, 0, err
	}
	isDefault := size == 0
	if isDefault {
		size = DefaultMetres / cmp.Or(crs.UnitsOf(c.Schema.Georeference).Horizontal.Metres, 1)
	}
	if c, err = c.Resident(ctx); err != nil {
		return nil, 0, err
	}
	defer c.Close()
	means, tally, err := rasterize.ForSpacing(ctx, c, rasterize.Options{Size: size, Statistic: rasterize.Mean, Classes: groundClasses, Offsets: true}, isDefault, cellsAPoint)
	if err != nil {
		return nil, 0, err
	}
	switch {
	case tally.Used > 0:
	case tally.Far > 0:
		return nil, 0, fmt.Errorf("the ground lies over %d cells of size %g from zero; use larger cells", int64(rasterize.Reach), size)
	case tally.Points > 0:
		return nil, 0, ErrNoGround
	}
	t, err := newTerrain(ctx, c, means)
	if err != nil {
		return nil, 0, err
	}
	return c.Map(schema, func(ctx context.Context, block *device.Cloud, _ int) (*device.Cloud, error) {
		heights, err := t.measure(ctx, block)
		if err != nil {
			return nil, err
		}
		var columns []*device.Column
		for i, column := range block.Columns {
			if i < record.FirstAttribute || !isHeight(block.Schema.Attributes[i-record.FirstAttribute]) {
				columns = append(columns, column.Share())
			}
		}
		return device.NewCloud(schema, block.Len, append(columns, heights)), nil
	}).InBlocksOfAnySize(c).Counted(tally.Points).Owning(t.close), tally.Used, nil
}
