package grid

import (
	"cmp"
	"context"
	"math"
	"sort"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

func (s Shifted) cell(row int) [3]int32 {
	cell := s.Cells.Host[3*row:][:3]
	return [3]int32{cell[0] + s.By[0], cell[1] + s.By[1], cell[2] + s.By[2]}
}

// find returns how many rows come before cell, and whether the next one is it.
func (s Shifted) find(cell [3]int32) (before int, found bool) {
	return sort.Find(s.Counts.Len, func(row int) int {
		at := s.cell(row)
		return cmp.Or(cmp.Compare(cell[2], at[2]), cmp.Compare(cell[1], at[1]), cmp.Compare(cell[0], at[0]))
	})
}

func (s Shifted) holds(cell [3]int32) bool {
	_, found := s.find(cell)
	return found
}

func mergeCPU(ctx context.Context, grids [2]Shifted, n int, colored bool) (columns, error) {
	merged := hostColumns(grids[0].Cells.Device, n, colored)
	for side, grid := range grids {
		if err := parallel.For(ctx, grid.Counts.Len, blockSize, func(_, first, end int) {
			for row := first; row < end; row++ {
				before, _ := grids[1-side].find(grid.cell(row))
				merged.put(row+before, grid, row)
			}
		}); err != nil {
			return columns{}, err
		}
	}
	return merged, nil
}

func containsCPU[T prim.Float](ctx context.Context, g *Grid, points *device.Array[T]) (*device.Array[bool], error) {
	marks := make([]bool, points.Len/3)
	return device.OnCPU(points.Device, marks), parallel.For(ctx, len(marks), blockSize, func(_, first, end int) {
		for point := first; point < end; point++ {
			var cell [3]int32
			near := true
			for axis, coordinate := range points.Host[3*point:][:3] {
				index := math.Floor((float64(coordinate) - g.Origin[axis]) / g.Size)
				cell[axis], near = int32(index), near && math.Abs(index) <= CellLimit
			}
			marks[point] = near && Shifted{Grid: g}.holds(cell)
		}
	})
}
