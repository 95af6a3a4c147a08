package grid

import (
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// The orders of wgsl/grid/cell_keys.wgsl.
const (
	byRows   = "BY_ROWS"
	byMorton = "BY_MORTON"
	byPath   = "BY_PATH"
)

// boxedCells is count cells on a GPU, in the box of an extent from first on.
type boxedCells struct {
	cells         *gpu.Buffer
	count         int
	first, extent [3]int32
}

func (g *Grid) boxed() boxedCells {
	return boxedCells{g.Cells.Buffer, g.Cells.Len / 3, g.First, g.Extent}
}

// sort returns the cells' keys in an order, for which they take so many bits, and the row that each came from.
func (b boxedCells) sort(j *gpu.Job, order string, keyBits int) (keys prim.Keys, rows *gpu.Buffer) {
	keys = prim.NewKeys(j, b.count, keyBits > 32)
	j.Launch(cellKeysKernel.With(order, true).With("WIDE", keys.Wide()), gpu.Groups(b.count, gpu.Threads),
		append(b.first[:], int32(b.count), b.extent[0], b.extent[1]), gpu.Arrays{"cells": b.cells, "low": keys.Low, "high": keys.High})
	return prim.Sort(j, keys, keyBits)
}

// parentsOf returns the keys of the level above sorted keys, and where each one's children start. Siblings differ only
// in their lowest childBits.
func parentsOf(j *gpu.Job, stage string, keys prim.Keys, childBits int) (parents prim.Keys, starts *gpu.Buffer, err error) {
	siblings, err := prim.FindRuns(j, keys, childBits)
	if err != nil {
		return parents, nil, err
	}
	j.Stage(stage)
	parents = prim.NewKeys(j, siblings.Len, keys.Wide())
	j.Launch(parentKeysKernel.With("WIDE", keys.Wide()), gpu.Groups(parents.Len, gpu.Threads),
		[]uint32{uint32(parents.Len), uint32(childBits)},
		gpu.Arrays{"starts": siblings.Starts, "low": keys.Low, "high": keys.High, "parent_low": parents.Low, "parent_high": parents.High})
	return parents, siblings.Starts, nil
}
