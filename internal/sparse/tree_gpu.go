package sparse

import (
	"context"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/prim"
	"github.com/voxcast/voxcast/internal/resident"
)

const nodeBytes = 4 * NodeWords

// level is the nodes of one level, and where they go among all nodes.
type level struct {
	nodes      *gpu.Buffer
	first, len int
}

func buildTreeGPU(ctx context.Context, grid *Grid, tree *Tree) error {
	device, voxels, bits := grid.Cells.Device, grid.Counts.Len, levelBits*tree.Levels
	return device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.Stage("tree")
		keys := prim.NewKeys(j, voxels, bits > 32)
		j.Launch(gpu.Kernel{File: "tree_keys"}.With("WIDE", keys.Wide()), gpu.Groups(voxels, gpu.Threads),
			append(grid.First[:], int32(voxels), int32(tree.Levels)),
			gpu.Arrays{"cells": grid.Cells.Buffer, "low": keys.Low, "high": keys.High})
		keys, rows := prim.Sort(j, keys, bits)
		tree.Rows = resident.Keep[uint32](j, device, rows, voxels)

		var levels []level
		var below level
		for range tree.Levels {
			siblings, err := prim.FindRuns(j, keys, levelBits)
			if err != nil {
				return err
			}
			j.Stage("tree")
			parents := prim.NewKeys(j, siblings.Len, keys.Wide())
			next := level{nodes: j.Alloc(nodeBytes * siblings.Len), first: below.first + below.len, len: siblings.Len}
			j.Launch(gpu.Kernel{File: "tree_level"}.With("WIDE", keys.Wide()), gpu.Groups(next.len, gpu.Threads),
				[]uint32{uint32(next.len), uint32(below.first)},
				gpu.Arrays{
					"starts": siblings.Starts, "low": keys.Low, "high": keys.High,
					"parent_low": parents.Low, "parent_high": parents.High, "nodes": next.nodes,
				})
			j.Free(siblings.Starts, keys.Low, keys.High)
			keys, below, levels = parents, next, append(levels, next)
		}

		total := below.first + below.len
		nodes := j.Alloc(nodeBytes * total)
		for _, l := range levels {
			j.Copy(nodes, nodeBytes*l.first, l.nodes, nodeBytes*l.len)
		}
		tree.Nodes = resident.Keep[uint32](j, device, nodes, NodeWords*total)
		return nil
	})
}
