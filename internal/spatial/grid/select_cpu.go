package grid

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

func selectCPU(ctx context.Context, g *Grid, test Test) (columns, error) {
	n := g.Counts.Len
	marks, places := make([]bool, n), make([]uint32, parallel.Blocks(n, blockSize)+1)
	if err := parallel.For(ctx, n, blockSize, func(block, first, end int) {
		passed := uint32(0)
		for row := first; row < end; row++ {
			if marks[row] = test.CPU(row); marks[row] {
				passed++
			}
		}
		places[block] = passed
	}); err != nil {
		return columns{}, err
	}
	prim.ScanCPU(places)
	kept := hostColumns(g.Cells.Device, int(places[len(places)-1]), g.Colors != nil)
	return kept, parallel.For(ctx, n, blockSize, func(block, first, end int) {
		for row, place := first, int(places[block]); row < end; row++ {
			if marks[row] {
				kept.put(place, Shifted{Grid: g}, row)
				place++
			}
		}
	})
}

func hostColumns(dev *device.Device, n int, colored bool) columns {
	c := columns{cells: device.OnCPU(dev, make([]int32, 3*n)), counts: device.OnCPU(dev, make([]uint32, n))}
	if colored {
		c.colors = device.OnCPU(dev, make([]float32, 3*n))
	}
	return c
}

func (c columns) put(place int, from Shifted, row int) {
	*(*[3]int32)(c.cells.Host[3*place:]) = from.cell(row)
	c.counts.Host[place] = from.Counts.Host[row]
	if from.Colors != nil {
		copy(c.colors.Host[3*place:], from.Colors.Host[3*row:][:3])
	}
}
