// Package ground tells the bare earth from what stands on it, in an airborne scan.
//
// One pass finds each cell's lowest point. The work is then on those alone:
//
//  1. Points far below their surroundings are set aside as noise.
//  2. Ever wider openings leave the seeds: cells that none of them lowers by much.
//  3. Seeds in pits are given up, and so are level areas that end in a wall on nearly all sides, which are roofs.
//  4. The ground grows from the seeds over cells that continue it, which recovers ridges, banks and the rims of cliffs.
//  5. Each cell gets a plane, with which its points are compared in each later pass.
//
// If that ground has pits, another pass looks for a layer of points over them. What lies under one is noise, and the
// steps are done again without it.
//
// All of it is in integers and has a bounded reach, so the classes depend on neither the device nor the cuts.
package ground

import (
	"cmp"
	"context"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// Result is a classified cloud, which its caller closes.
type Result struct {
	Cloud *outofcore.Cloud
	// Options have the defaults filled in.
	Options Options
	// Cells are too large if the points span only a few, and too small if few points have a neighbour within reach.
	AreCellsTooLarge, AreCellsTooSmall bool

	tally *tally
}

// Counts are of the points that were given class 2, and class 1.
type Counts struct{ Ground, Other int }

// Count makes a pass over the cloud, unless one has been made.
func (r *Result) Count(ctx context.Context) (Counts, error) {
	if counts, ok := r.tally.total(); ok {
		return counts, nil
	}
	for _, err := range r.Cloud.Blocks(ctx, 0) {
		if err != nil {
			return Counts{}, err
		}
	}
	counts, _ := r.tally.total()
	return counts, nil
}

// Cloud finds the ground in one pass. Each pass over the result then classifies the points anew.
func Cloud(ctx context.Context, c *outofcore.Cloud, options Options, tuning Tuning) (*Result, error) {
	if err := cmp.Or(c.CheckLengths(ctx), options.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	if items := len(c.Schema.RowSplits) - 1; items > 1 {
		return nil, fmt.Errorf("the cloud has %d items, and the ground is found in one at a time; split it first", items)
	}
	schema, err := attribute.WithClassification(c.Schema)
	if err != nil {
		return nil, err
	}
	units := crs.UnitsOf(c.Schema.Georeference)
	r := newRules(options, tuning, units)
	if r.used.LargestBuilding > mostBuilding*r.used.CellSize {
		return nil, fmt.Errorf("the largest building is over %d cells wide; make it at most %g, or use larger cells", mostBuilding, mostBuilding*r.used.CellSize)
	}
	if c, err = c.Resident(ctx); err != nil {
		return nil, err
	}
	defer c.Close()
	lowest, seen, err := rasterize.ForSpacing(ctx, c, rasterize.Options{Size: r.used.CellSize, Statistic: rasterize.Min, Offsets: true}, options.CellSize == 0, cellsAPoint)
	if err != nil {
		return nil, err
	}
	options.CellSize = lowest.Size
	r = newRules(options, tuning, units)
	width := max(lowest.Extent.Dx(), lowest.Extent.Dy())
	planes, err := findPlanes(ctx, c.Device, lowest, r)
	if err != nil {
		return nil, err
	}
	if isChanged, err := removeClumps(ctx, c, schema, lowest, planes, r); err != nil {
		return nil, err
	} else if isChanged {
		if planes, err = findPlanes(ctx, c.Device, lowest, r); err != nil {
			return nil, err
		}
	}
	judge, err := newClassifier(ctx, c, schema, planes, r)
	if err != nil {
		return nil, err
	}
	judge.tally.points = seen.Points
	covered := min(rasterize.Area(lowest.Extent), float64(lowest.Pages()*rasterize.PageCells))
	return &Result{
		Cloud:   c.Map(schema, judge.classify).InBlocksOfAnySize(c).Counted(seen.Points).Owning(judge.onGPU.Close),
		Options: r.used, AreCellsTooLarge: width > 0 && width < nearby, AreCellsTooSmall: covered > float64(seen.Used)*nearbyCells/2, tally: &judge.tally,
	}, nil
}
