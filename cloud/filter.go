package cloud

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/filter"
)

// FilterOptions are the tests that a point must pass. One that is left at its zero value passes all.
// docs/reference/clouds.md has their rules.
type FilterOptions struct {
	// Where is a condition on x, y, z, the colours and the attributes, such as "intensity > 2048 && z < 30".
	Where string
	// Box includes its sides, which may be infinite.
	Box *geom.Box
	// Polygons keep the points that lie in any of them. Each holds its west and south edges.
	Polygons []geom.Polygon
	// Every keeps the rows of the input whose number, counted from 0, is a multiple of it.
	Every int
}

// Filter returns the points that pass all tests, in their order and with all their attributes. The items of a batch
// stay apart. Each use of the result filters c anew, a block at a time, so it takes hardly any memory; Load keeps it.
//
// If c streams a format.File or format.Tiles, the tiles and COPC nodes that lie where no point can pass are not read.
// Should their stated bounds turn out to have hidden such points, that use fails, and a new Filter of c reads everything.
func Filter(ctx context.Context, c *Cloud, options FilterOptions) (*Cloud, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, err
	}
	return wrapOrFail(filter.Cloud(ctx, inside, filter.Options(options)))
}
