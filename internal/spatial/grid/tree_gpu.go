package grid

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

const nodeBytes = 4 * NodeWords

// level is the nodes of one level, and where they go among all nodes.
type level struct {
	nodes      *gpu.Buffer
	first, len int
}

func buildTreeGPU(ctx context.Context, grid *Grid, tree *Tree) error {
	dev, voxels := grid.Cells.Device, grid.Cells.Len/3
	return dev.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("tree")
		keys, rows := grid.boxed().sort(j, byPath, levelBits*tree.Levels)
		tree.Rows = device.Keep[uint32](j, dev, rows, voxels)

		var levels []level
		var below level
		for range tree.Levels {
			parents, starts, err := parentsOf(j, "tree", keys, levelBits)
			if err != nil {
				return err
			}
			next := level{nodes: j.Alloc(nodeBytes * parents.Len), first: below.first + below.len, len: parents.Len}
			j.Launch(treeLevelKernel, gpu.Groups(next.len, gpu.Threads), []uint32{uint32(next.len), uint32(below.first)},
				gpu.Arrays{"starts": starts, "low": keys.Low, "nodes": next.nodes})
			j.Free(starts, keys.Low, keys.High)
			keys, below, levels = parents, next, append(levels, next)
		}

		total := below.first + below.len
		nodes := j.Alloc(nodeBytes * total)
		for _, l := range levels {
			j.Copy(nodes, nodeBytes*l.first, l.nodes, nodeBytes*l.len)
		}
		tree.Nodes = device.Keep[uint32](j, dev, nodes, NodeWords*total)
		return nil
	})
}
