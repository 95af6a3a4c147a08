// Package raster makes maps of point clouds: terrain and surface models, densities, and images of any attribute.
//
// Cell edges lie at the multiples of the size, so rasters of one size line up whatever points they were made from.
// A raster has the same bits on every device and in any order of the points. format.WriteRaster saves it.
package raster

import (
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

// The statistics. Max is the default.
const (
	Max   = Statistic(rasterize.Max)
	Min   = Statistic(rasterize.Min)
	Mean  = Statistic(rasterize.Mean)
	Count = Statistic(rasterize.Count)
)

// Options describe a raster. docs/reference/terrain.md has their rules.
type Options struct {
	// Size is the edge of a cell, in the unit of x and y.
	Size      float64
	Statistic Statistic
	// Of names the attribute whose values are taken, or red, green or blue. The default is z.
	Of string
	// Classes, if set, are the only ones that are used. The default is all but noise, which is 7 and 18.
	Classes []uint8
	// Fill interpolates the empty cells that lie within the data. It does not go with Count.
	Fill bool
}

func (o Options) inside() rasterize.MapOptions {
	return rasterize.MapOptions{Size: o.Size, Statistic: rasterize.Statistic(o.Statistic), Of: o.Of, Classes: o.Classes, Fill: o.Fill}
}

// Check reports options that cannot work on a cloud with the columns of schema. If that is nil, any name is allowed.
func (o Options) Check(schema *geom.Cloud) error { return o.inside().Check(schema) }

// Counts say what a raster was made from.
type Counts struct {
	// Points is all of the source's. Used leaves out those that are withheld, are of other classes, are not finite or lack the value.
	Points, Used int
	// Cells counts those that have points, and Filled those that were interpolated.
	Cells, Filled int
}

// FromPoints returns the smallest raster that holds the points that are used. It reads src a block at a time, so only the raster
// must fit, and only on the host. One that does not is refused with engine.ErrTooLarge and a size that would.
// A cloud in degrees is refused too.
//
// Values are float32, or float64 for an attribute of 64 bits or of 32-bit integers. Counts are uint32.
func FromPoints(ctx context.Context, dev *engine.Device, src geom.Source, options Options) (*geom.Raster, Counts, error) {
	points, err := outofcore.Open(ctx, opaque.Unwrap(dev), src)
	if err != nil {
		return nil, Counts{}, err
	}
	defer points.Close()
	m, err := rasterize.NewMap(ctx, points, options.inside())
	if err != nil {
		return nil, Counts{}, err
	}
	return m.Raster, Counts{Points: m.Points, Used: m.Used, Cells: m.Cells, Filled: m.Filled}, nil
}
