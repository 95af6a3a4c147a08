package cloud

import (
	"cmp"
	"context"
	"errors"

	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/split"
)

// Split cuts a cloud into square tiles whose edges lie at the multiples of length. A tile holds its west and south edges,
// and its points keep their order. The items of a batch are taken as one cloud.
//
// It calls use for each tile that has points, from west to east and then from south to north, with its south-west
// corner. The tile is closed when use returns; Load keeps a copy. The first error of use ends the work.
// More than 100,000 tiles are refused before the first call. Split returns how many points it left out for not being finite.
func Split(ctx context.Context, c *Cloud, length float64, use func(corner [2]float64, tile *Cloud) error) (dropped int, err error) {
	inside, err := c.usable()
	if err != nil {
		return 0, err
	}
	if use == nil {
		return 0, errors.New("the function that is to use the tiles is nil")
	}
	return split.Cloud(ctx, inside, length, func(corner [2]float64, points *outofcore.Cloud) error {
		tile := &Cloud{handle: opaque.Wrap(points.Share())}
		return cmp.Or(use(corner, tile), tile.Close())
	})
}
