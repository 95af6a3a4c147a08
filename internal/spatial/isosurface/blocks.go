package isosurface

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// absent stands for a block that a field lacks.
const absent = ^uint32(0)

// neighbors lists the blocks around one, as their places in the field. That at (x,y,z) is at index 13 + x + 3y + 9z.
type neighbors [27]uint32

const itself = 13

// arrange returns the neighbours of each block. They are sorted by z, y and x, so that a mesh does not depend on the
// order in which its blocks came about.
func arrange(ctx context.Context, blocks []tsdf.Block) ([]neighbors, error) {
	type placed struct {
		at    tsdf.Block
		place uint32
	}
	const stretch = 64
	parallel.Rouse(len(blocks) / stretch) // The cores wake during the sort.
	sorted := make([]placed, len(blocks))
	for place, at := range blocks {
		sorted[place] = placed{at, uint32(place)}
	}
	slices.SortFunc(sorted, func(a, b placed) int { return a.at.Compare(b.at) })
	around := make([]neighbors, len(blocks))
	parallel.Burst(parallel.Blocks(len(sorted), stretch), func(share int) {
		first, end := share*stretch, min(len(sorted), (share+1)*stretch)
		// Each of the nine rows of neighbours moves through the sorted blocks once.
		for row := range 9 {
			rowStart := func(b tsdf.Block) tsdf.Block {
				return tsdf.Block{b[0] - 1, b[1] + int32(row%3-1), b[2] + int32(row/3-1)}
			}
			cursor, _ := slices.BinarySearchFunc(sorted, rowStart(sorted[first].at), func(p placed, b tsdf.Block) int { return p.at.Compare(b) })
			for i := first; i < end; i++ {
				wanted := rowStart(sorted[i].at)
				for cursor < len(sorted) && sorted[cursor].at.Compare(wanted) < 0 {
					cursor++
				}
				for x, next := 0, cursor; x < 3; x++ {
					around[i][3*row+x] = absent
					if next < len(sorted) && sorted[next].at == wanted {
						around[i][3*row+x] = sorted[next].place
						next++
					}
					wanted[0]++
				}
			}
		}
	})
	return around, ctx.Err()
}

// locate finds a sample whose indices within a block may lie up to a block outside it.
func (n *neighbors) locate(x, y, z int) (block uint32, sample int) {
	return n[itself+x>>3+3*(y>>3)+9*(z>>3)], x&7 | y&7<<3 | z&7<<6
}
