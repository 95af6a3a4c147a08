package layer

import (
	"context"
	"errors"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

var errAllFound = errors.New("all of the voxel's points have been found")

// streamPick reads the cloud again, as far as the last point of the picked voxel, for their mean and attributes.
func (c *content) streamPick(ctx context.Context, grid *grid.Grid, pick *Pick) error {
	cell := geom.Vec3{float64(pick.Voxel[0]), float64(pick.Voxel[1]), float64(pick.Voxel[2])}
	var mean centroid
	pools := make([]valuePool, len(c.channels))
	source, done := c.reread(ctx, func(piece *geom.Cloud) (*geom.Cloud, error) {
		blocks := make([][]int, parallel.Blocks(piece.Len(), blockSize))
		if err := parallel.For(ctx, piece.Len(), blockSize, func(block, start, end int) {
			for row := start; row < end; row++ {
				if cellOf(piece.Point(row), grid.Origin, grid.Size) == cell {
					blocks[block] = append(blocks[block], row)
				}
			}
		}); err != nil {
			return nil, err
		}
		channels := channelsOf(piece.Attributes)
		if len(channels) != len(pools) {
			return nil, errChanged
		}
		for _, row := range slices.Concat(blocks...) {
			mean.add(piece.Point(row))
			for i, channel := range channels {
				pools[i].add(channel, row, 1)
			}
		}
		if mean.points == pick.Count {
			return nil, errAllFound
		}
		return piece, nil
	})
	defer done()
	if err := source.drain(ctx); err == nil {
		return errChanged
	} else if !errors.Is(err, errAllFound) {
		return err
	}
	pick.Point, pick.Attributes = mean.point(), c.valuesOf(pools)
	return nil
}
