package raster

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/polygons"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
	"github.com/voxcast/voxcast/internal/spatial/volume"
)

// VolumeOptions say what a survey is measured against, and where. docs/reference/terrain.md has their rules.
type VolumeOptions struct {
	// Size is the edge of a cell, in the unit of x and y.
	Size float64
	// Statistic gives a cell its height: Mean, which is the default, Min or Max.
	// A mean is corrected to the cell's centre, so that it does not follow where on a slope the points lie.
	Statistic Statistic
	// Base is another survey of the site. If it is nil, the base is the height Level.
	Base  geom.Source
	Level float64
	// Polygons, if there are any, bound what is measured. They may overlap, but none may cross itself.
	Polygons []geom.Polygon
}

// Measurement is in the unit of x and y, even if the heights have another.
type Measurement struct {
	// Above is the volume where the surface is higher than the base, and Below where it is lower. Neither is negative.
	Above, Below float64
	// Area is what was measured. MissingArea is the rest of the polygons, or else what only one of two surveys covers.
	Area, MissingArea float64
	// UsedGround and BaseUsedGround say that a survey has class 2, and that its other points were left out.
	UsedGround, BaseUsedGround bool
	// Difference is the surface less the base, in the unit of the heights. A cell that was not measured is empty.
	Difference *geom.Raster
}

// Volume measures what lies between the filled raster of a survey and a level, or that of another survey. It refuses
// surveys in degrees or in different coordinate systems or units, and those that have no area in common with each other
// or the polygons. The result is the same on every device.
func Volume(ctx context.Context, dev *engine.Device, src geom.Source, options VolumeOptions) (Measurement, error) {
	statistic := options.Statistic.or(Mean)
	if statistic == rasterize.Count || math.IsNaN(options.Level) || math.IsInf(options.Level, 0) {
		return Measurement{}, errors.New("a volume needs a finite level, and the statistic Mean, Min or Max")
	}
	if err := polygons.CheckSimple(ctx, options.Polygons); err != nil {
		return Measurement{}, err
	}
	points, err := outofcore.Open(ctx, opaque.Unwrap(dev), src)
	if err != nil {
		return Measurement{}, err
	}
	defer points.Close()
	system, against := points.Schema.Georeference.System(), volume.Options{Level: options.Level, Polygons: options.Polygons}
	if options.Base != nil {
		base, err := outofcore.Open(ctx, opaque.Unwrap(dev), options.Base)
		if err != nil {
			return Measurement{}, fmt.Errorf("the base: %w", err)
		}
		defer base.Close()
		if system, _, err = crs.Common(system, base.Schema.Georeference); err != nil {
			return Measurement{}, err
		}
		if against.Base, err = volume.NewSurface(ctx, base, options.Size, statistic); err != nil {
			return Measurement{}, fmt.Errorf("the base: %w", err)
		}
	}
	surface, err := volume.NewSurface(ctx, points, options.Size, statistic)
	if err != nil {
		return Measurement{}, err
	}
	sums, difference, err := volume.Measure(ctx, surface, against)
	if err != nil {
		return Measurement{}, err
	}
	difference.Georeference = system
	scale := crs.UnitsOf(system).HeightScale()
	return Measurement{
		Above: sums.Above * scale, Below: sums.Below * scale, Area: sums.Area, MissingArea: sums.MissingArea,
		UsedGround: surface.IsGround, BaseUsedGround: against.Base != nil && against.Base.IsGround, Difference: difference,
	}, nil
}
