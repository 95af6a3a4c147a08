// Package raster makes maps of point clouds: terrain and surface models, densities, and images of any attribute.
//
// Cell edges lie at the multiples of the size, so rasters of one size line up whatever points they were made from.
// A raster has the same bits on every device and in any order of the points. format.Write saves it.
package raster

import (
	"cmp"
	"context"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// ErrNoPoints says that a cloud has no point that the options use.
var ErrNoPoints = rasterize.ErrNoPoints

// Statistic is what a cell makes of its points' values.
type Statistic int

// The statistics. The zero value stands for a call's default.
const (
	Max Statistic = iota + 1
	Min
	Mean
	Count
)

// or returns the statistic as package rasterize counts them, which is from 0.
func (s Statistic) or(usual Statistic) rasterize.Statistic {
	return rasterize.Statistic(cmp.Or(s, usual) - 1)
}

// Options describe a raster. docs/reference/terrain.md has their rules.
type Options struct {
	// Size is the edge of a cell, in the unit of x and y.
	Size float64
	// Statistic is Max by default.
	Statistic Statistic
	// Of names the attribute whose values are taken, or red, green or blue. The default is z.
	Of string
	// Classes, if set, are the only ones that are used. The default is all but noise, which is 7 and 18.
	Classes []uint8
	// Fill interpolates the empty cells that lie within the data. It does not go with Count.
	Fill bool
}

// Summary tells what a raster was made from.
type Summary struct {
	// Points counts all points of the source. Used leaves out those that are withheld, are of other classes, are not finite or lack the value.
	Points, Used int
	// Cells counts those that have points, and Filled those that were interpolated.
	Cells, Filled int
}

// FromPoints returns the smallest raster that holds the points that are used. It reads src a block at a time, so only the raster
// must fit, and only on the host. One that does not is refused with engine.ErrTooLarge and a size that would.
// A cloud in degrees is refused too.
//
// Values are float32, or float64 for an attribute of 64 bits or of 32-bit integers. Counts are uint32.
func FromPoints(ctx context.Context, dev *engine.Device, src geom.Source, options Options) (*geom.Raster, Summary, error) {
	points, err := outofcore.Open(ctx, opaque.Unwrap(dev), src)
	if err != nil {
		return nil, Summary{}, err
	}
	defer points.Close()
	m, err := rasterize.NewMap(ctx, points, rasterize.MapOptions{
		Size: options.Size, Statistic: options.Statistic.or(Max), Of: options.Of, Classes: options.Classes, Fill: options.Fill,
	})
	if err != nil {
		return nil, Summary{}, err
	}
	return m.Raster, Summary{Points: m.Points, Used: m.Used, Cells: m.Cells, Filled: m.Filled}, nil
}
