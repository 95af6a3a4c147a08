package grid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// fromSorted makes a grid of rows that are unique and sorted by z, y, x. Colors may be nil.
// It takes over the arrays, and closes them if it fails.
func fromSorted(ctx context.Context, origin geom.Vec3, size float64, cells *device.Array[int32], counts *device.Array[uint32], colors *device.Array[float32]) (*Grid, error) {
	grid := &Grid{Origin: origin, Size: size, Cells: cells, Counts: counts, Colors: colors, Extent: [3]int32{1, 1, 1}}
	if cells.Len == 0 {
		return grid, nil
	}
	var box cellBox
	var err error
	if cells.Device.GPU == nil {
		box, err = boxCPU(ctx, cells.Host)
	} else {
		box, err = boxGPU(ctx, cells)
	}
	if err == nil {
		_, err = box.lattice(0)
	}
	if err != nil {
		grid.Close()
		return nil, err
	}
	for axis, first := range box.first {
		grid.First[axis], grid.Extent[axis] = first, box.last[axis]-first+1
	}
	return grid, nil
}

// cellBox holds the lowest and highest index on each axis.
type cellBox struct{ first, last [3]int32 }

func (b cellBox) extent() (cells [3]int) {
	for axis, first := range b.first {
		cells[axis] = int(b.last[axis]-first) + 1
	}
	return cells
}

// lattice returns the lattice in which n points, whose coordinates are indices within the box, lie in those cells.
func (b cellBox) lattice(n int) (cells.Lattice, error) {
	bounds := make([]prim.Interval, 3)
	for axis := range bounds {
		bounds[axis] = prim.Interval{Low: float64(b.first[axis]), High: float64(b.last[axis])}
	}
	l, err := cells.OfGrid(bounds, n, 1, &geom.Vec3{})
	if err != nil {
		return l, fmt.Errorf("%w: indices from %v to %v pass the limit of 2^30 cells each way from the origin and 2^63 in all; use larger voxels",
			gpu.ErrTooLarge, b.first, b.last)
	}
	return l, nil
}

func boxCPU(ctx context.Context, cells []int32) (cellBox, error) {
	corners := make([]int32, 6*parallel.Blocks(len(cells)/3, blockSize))
	err := parallel.For(ctx, len(cells)/3, blockSize, func(block, start, end int) {
		box := boxAround(cells[3*start : 3*end])
		copy(corners[6*block:], append(box.first[:], box.last[:]...))
	})
	return boxAround(corners), err
}

func boxAround(cells []int32) (box cellBox) {
	for i, index := range cells {
		if axis := i % 3; i < 3 {
			box.first[axis], box.last[axis] = index, index
		} else {
			box.first[axis], box.last[axis] = min(box.first[axis], index), max(box.last[axis], index)
		}
	}
	return box
}

func boxGPU(ctx context.Context, cells *device.Array[int32]) (box cellBox, err error) {
	err = cells.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		n, sides := cells.Len/3, j.Zeros(6*4)
		j.Launch(boxKernel, gpu.Groups(n, 64*gpu.Threads), uint32(n), gpu.Arrays{"cells": cells.Buffer, "sides": sides})
		words, err := j.ReadWords(sides, 0, 6)
		for axis := range 3 {
			box.first[axis], box.last[axis] = int32(^words[axis])^math.MinInt32, int32(words[3+axis])^math.MinInt32
		}
		return err
	})
	return box, err
}

// sortedBytes is what FromVoxels takes of the host for each voxel.
const sortedBytes = 64

// FromVoxels puts a copy of valid voxels, in any order, on a device. Of rows with the same index the last stays.
// Without counts, each voxel gets 1.
func FromVoxels(ctx context.Context, dev *device.Device, voxels *geom.Voxels) (*Grid, error) {
	release, err := memory.Need{Count: voxels.Len(), Each: sortedBytes, What: "voxels, to be sorted,", Remedy: memory.Say("make the grid with a larger size")}.Reserve(dev.HostMemory)
	if err != nil {
		return nil, err
	}
	defer release()
	groups, err := groupCells(ctx, voxels.Index)
	if err != nil {
		return nil, err
	}
	n := len(groups.Starts) - 1
	sorted := &geom.Voxels{Origin: voxels.Origin, Size: voxels.Size, Index: make([]int32, 3*n), Counts: make([]uint32, n)}
	if voxels.HasColor() {
		sorted.Colors = make([]float32, 3*n)
	}
	if err := parallel.For(ctx, n, blockSize, func(_, first, end int) {
		for i := first; i < end; i++ {
			row := int(groups.Order[groups.Starts[i+1]-1])
			copy(sorted.Index[3*i:], voxels.Index[3*row:][:3])
			if sorted.Counts[i] = 1; len(voxels.Counts) > 0 {
				sorted.Counts[i] = voxels.Counts[row]
			}
			if sorted.Colors != nil {
				copy(sorted.Colors[3*i:], voxels.Colors[3*row:][:3])
			}
		}
	}); err != nil {
		return nil, err
	}
	return In(voxels.Georeference)(fromHostRows(ctx, dev, sorted))
}

// movedTo takes over g, and returns it on home.
func (g *Grid) movedTo(ctx context.Context, home *device.Device) (*Grid, error) {
	if g.Cells.Device.GPU == home.GPU {
		return g, nil
	}
	defer g.Close()
	voxels, err := g.Read(ctx)
	if err != nil {
		return nil, err
	}
	moved, err := fromHostRows(ctx, home, voxels)
	if err == nil {
		moved.Dropped = g.Dropped
	}
	return moved, err
}

// ArraySizes returns the bytes of each array of a grid.
func ArraySizes(voxels int, colored bool) []int {
	if colored {
		return []int{12 * voxels, 4 * voxels, 12 * voxels}
	}
	return []int{12 * voxels, 4 * voxels}
}

// fromHostRows takes over voxels that are unique and sorted, and have counts.
func fromHostRows(ctx context.Context, dev *device.Device, voxels *geom.Voxels) (*Grid, error) {
	var grid Grid
	var errs [3]error
	grid.Cells, errs[0] = device.Lend(ctx, dev, voxels.Index)
	grid.Counts, errs[1] = device.Lend(ctx, dev, voxels.Counts)
	if voxels.HasColor() {
		grid.Colors, errs[2] = device.Lend(ctx, dev, voxels.Colors)
	}
	var made *Grid
	err := cmp.Or(errs[:]...)
	if err == nil {
		made, err = fromSorted(ctx, voxels.Origin, voxels.Size, grid.Cells, grid.Counts, grid.Colors)
	}
	if err != nil {
		grid.Close()
	}
	return made, dev.Explain(ctx, err, fmt.Sprintf("a grid of %d voxels", voxels.Len()), ArraySizes(voxels.Len(), voxels.HasColor())...)
}

// groupCells sorts rows of indices by z, y, x.
func groupCells(ctx context.Context, indices []int32) (cells.GroupsCPU, error) {
	box, err := boxCPU(ctx, indices)
	l, tooWide := box.lattice(len(indices) / 3)
	if err := errors.Join(err, tooWide); err != nil {
		return cells.GroupsCPU{}, err
	}
	points := make([]float64, len(indices))
	if err := parallel.For(ctx, len(indices), blockSize, func(_, start, end int) {
		for i := start; i < end; i++ {
			points[i] = float64(indices[i])
		}
	}); err != nil {
		return cells.GroupsCPU{}, err
	}
	return cells.GroupCPU(ctx, l, points)
}
