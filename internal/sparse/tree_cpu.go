package sparse

import (
	"context"

	"github.com/voxcast/voxcast/internal/parallel"
	"github.com/voxcast/voxcast/internal/prim"
	"github.com/voxcast/voxcast/internal/resident"
)

func buildTreeCPU(ctx context.Context, grid *Grid, tree *Tree) error {
	keys := make([]uint64, grid.Counts.Len)
	if err := parallel.For(ctx, len(keys), blockSize, func(_, first, end int) {
		for voxel := first; voxel < end; voxel++ {
			cell := grid.Cells.Host[3*voxel:][:3]
			local := [3]int32{cell[0] - grid.First[0], cell[1] - grid.First[1], cell[2] - grid.First[2]}
			for level := range uint(tree.Levels) {
				keys[voxel] |= uint64(ChildBit(local, 2*level)) << (levelBits * level)
			}
		}
	}); err != nil {
		return err
	}
	keys, rows, err := prim.SortCPU(ctx, keys, levelBits*tree.Levels)
	if err != nil {
		return err
	}
	var nodes []uint32
	firstChild := 0
	for range tree.Levels {
		starts, err := prim.FindRunsCPU(ctx, keys, levelBits)
		if err != nil {
			return err
		}
		first := len(nodes) / NodeWords
		for parent, start := range starts[:len(starts)-1] {
			var mask uint64
			for _, key := range keys[start:starts[parent+1]] {
				mask |= 1 << (key & 63)
			}
			nodes = append(nodes, uint32(mask), uint32(mask>>32), uint32(firstChild)+start, 0)
			keys[parent] = keys[start] >> levelBits
		}
		keys, firstChild = keys[:len(starts)-1], first
	}
	tree.Nodes, tree.Rows = resident.OnCPU(grid.Cells.Device, nodes), resident.OnCPU(grid.Cells.Device, rows)
	return nil
}
