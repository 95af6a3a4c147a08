package cloud

import (
	"cmp"
	"context"
	"errors"

	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/split"
)

// SplitOptions describe the tiles.
type SplitOptions struct {
	// Length is the edge of a tile, in the unit of x and y. It is required.
	Length float64
}

// SplitSummary tells what is in no tile.
type SplitSummary struct {
	// NotFinite counts the points with a NaN or an infinite coordinate.
	NotFinite int
}

// Split cuts a cloud into square tiles whose edges lie at the multiples of their length. A tile holds its west and south
// edges, and its points keep their order. The items of a batch are taken as one cloud.
//
// It calls use for each tile that has points, from west to east and then from south to north, with its south-west
// corner. The tile is closed when use returns; Load keeps a copy. The first error of use ends the work.
// More than 100,000 tiles are refused before the first call.
func Split(ctx context.Context, c *Cloud, options SplitOptions, use func(corner [2]float64, tile *Cloud) error) (SplitSummary, error) {
	inside, err := c.usable()
	if err != nil {
		return SplitSummary{}, err
	}
	if use == nil {
		return SplitSummary{}, errors.New("the function that is to use the tiles is nil")
	}
	notFinite, err := split.Cloud(ctx, inside, options.Length, func(corner [2]float64, points *outofcore.Cloud) error {
		tile := wrap(points.Share())
		return cmp.Or(use(corner, tile), tile.Close())
	})
	return SplitSummary{notFinite}, err
}
