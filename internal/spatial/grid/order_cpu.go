package grid

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// sortCellsCPU returns the sorted keys of the grid's cells, which count from its First, and the row that each came from.
func (g *Grid) sortCellsCPU(ctx context.Context, keyBits int, keyOf func(x, y, z uint32) uint64) (keys []uint64, rows []uint32, err error) {
	keys = make([]uint64, g.Cells.Len/3)
	if err := parallel.For(ctx, len(keys), blockSize, func(_, first, end int) {
		for voxel := first; voxel < end; voxel++ {
			cell := g.Cells.Host[3*voxel:][:3]
			keys[voxel] = keyOf(uint32(cell[0]-g.First[0]), uint32(cell[1]-g.First[1]), uint32(cell[2]-g.First[2]))
		}
	}); err != nil {
		return nil, nil, err
	}
	return prim.SortCPU(ctx, keys, keyBits)
}

// parentsOfCPU is parentsOf on the host.
func parentsOfCPU(ctx context.Context, keys []uint64, childBits int) (parents []uint64, starts []uint32, err error) {
	if starts, err = prim.FindRunsCPU(ctx, keys, childBits); err != nil {
		return nil, nil, err
	}
	parents = make([]uint64, len(starts)-1)
	for parent := range parents {
		parents[parent] = keys[starts[parent]] >> childBits
	}
	return parents, starts, nil
}
