package rasterize

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// ForSpacing is Cloud for work whose time follows the number of cells, and so needs them to suit the points' spacing.
// With mayEnlarge, it doubles the size until most points have at most cellsAPoint to themselves. Without, it refuses
// cells that are far too small.
func ForSpacing(ctx context.Context, c *outofcore.Cloud, options Options, mayEnlarge bool, cellsAPoint int) (*Raster[float32], Tally, error) {
	for ; ; options.Size *= 2 {
		var isTooFine bool
		check := func(pages, points int) error {
			if isTooFine = float64(pages)*PageCells > max(smallMap, mostCellsAPoint*float64(points)); isTooFine {
				return fmt.Errorf("%w: cells of size %g are over %s for each point; use a size near the points' spacing", gpu.ErrTooLarge, options.Size, humanize.Comma(mostCellsAPoint))
			}
			return nil
		}
		options.accept = func(g growth) error { return check(g.pages, c.Most) }
		r, tally, err := Cloud[float32](ctx, c, options)
		if err == nil {
			err = check(r.Pages(), tally.Used)
		}
		if !mayEnlarge || !isTooFine && (err != nil || !isSparse(r, tally.Used, cellsAPoint)) {
			return r, tally, err
		}
	}
}

// isSparse says whether most points lie in squares that have over so many cells for each. Strays have no bearing on that.
func isSparse(r *Raster[float32], points, cellsAPoint int) bool {
	const side, across = 64, PageSide / 64
	const fewestSquares = 16 // A smaller cloud may just fill little of its squares.
	if points/2 > r.Pages()*PageCells/cellsAPoint {
		return false
	}
	squares, lonely := 0, 0
	for number := range r.Pages() {
		var given [across * across]int
		_, values := r.Page(number, ValueBand)
		for cell, value := range values {
			if value == value {
				given[cell/PageSide/side*across+cell%PageSide/side]++
			}
		}
		for _, count := range given {
			squares += min(count, 1)
			if count*cellsAPoint < side*side {
				lonely += count
			}
		}
	}
	return squares >= fewestSquares && lonely > points/2
}
