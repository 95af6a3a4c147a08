package grid

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
)

func buildTreeCPU(ctx context.Context, grid *Grid, tree *Tree) error {
	keys, rows, err := grid.sortCellsCPU(ctx, levelBits*tree.Levels, func(x, y, z uint32) (path uint64) {
		for level := range uint(tree.Levels) {
			path |= uint64(ChildBit(int32(x), int32(y), int32(z), 2*level)) << (levelBits * level)
		}
		return path
	})
	if err != nil {
		return err
	}
	var nodes []uint32
	firstChild := 0
	for range tree.Levels {
		parents, starts, err := parentsOfCPU(ctx, keys, levelBits)
		if err != nil {
			return err
		}
		first := len(nodes) / NodeWords
		for parent, start := range starts[:len(parents)] {
			var mask uint64
			for _, key := range keys[start:starts[parent+1]] {
				mask |= 1 << (key & 63)
			}
			nodes = append(nodes, uint32(mask), uint32(mask>>32), uint32(firstChild)+start, 0)
		}
		keys, firstChild = parents, first
	}
	tree.Nodes, tree.Rows = device.OnCPU(grid.Cells.Device, nodes), device.OnCPU(grid.Cells.Device, rows)
	return nil
}
