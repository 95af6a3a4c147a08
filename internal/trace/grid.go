package trace

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

type sceneGrid struct {
	*grid.Grid
	id   uint32
	tree *grid.Tree
	// sheets serves pictures on the cpu device.
	sheets func() *sheetMemo
}

// maxCellsAway is the distance of an origin from a grid, in voxels, past which a ray misses it.
// A float32 direction cannot aim that far.
const maxCellsAway = 1e12

// inCells sets local to a ray's origin in the tree's cells, and reports whether it is within reach. Its whole part
// is the cell that a point there would get, even where moving to the tree's corner rounds up.
func (g *sceneGrid) inCells(local, origin *geom.Vec3) bool {
	for axis, x := range origin {
		cells, first := (x-g.Origin[axis])/g.Size, float64(g.First[axis])
		if local[axis] = cells - first; local[axis] >= math.Floor(cells)-first+1 {
			local[axis] = math.Nextafter(local[axis], math.Inf(-1))
		}
		if math.Abs(local[axis]) > maxCellsAway {
			return false
		}
	}
	return true
}
