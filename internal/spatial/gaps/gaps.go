// Package gaps fills the empty cells of a dense raster.
//
// An empty cell lies within the data if there is a measured cell to its north-west, north-east, south-west and south-east,
// where a cell of its own row or column counts for both sides. It is interpolated linearly between the nearest of each, and then
// smoothed a few times, over a distance that follows its own from the data.
//
// So a plane is reproduced, no value passes those around its gap, and the raster's extent plays no part. Each step is
// rounded as float64, and every device gives the same bits.
package gaps

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// MaxSide is the most rows, and the most columns.
const MaxSide = 1 << 24

// Everywhere is the Options.Extend that leaves no cell empty, unless all are.
const Everywhere = math.MaxInt32

// Options describe a raster, and how far it is filled.
type Options struct {
	Columns int
	// Extend gives the value of the nearest cell within the data to those that are at most so many steps outside it, along rows and columns.
	Extend int
}

// smoothingRadii are those of a cell's steps, in 64ths of its distance from the data. The wide ones remove streaks, and the
// narrow ones the traces of the wide. A cell takes no more steps than that distance, and ends on the last pass.
var smoothingRadii = [...]int{48, 40, 28, 19, 11, 6, 3, 1}

const maxDistance = math.MaxUint16

// BytesPerCell returns what Fill takes on a device, with its result, for values of the given size.
func BytesPerCell(dev *device.Device, size int) int {
	if dev.GPU != nil {
		return size + 20
	}
	return 2*size + 2
}

// Fill returns a raster with its gaps filled. A cell is empty if it is not finite, and is NaN if it stays so.
func Fill[T prim.Float](ctx context.Context, cells *device.Array[T], o Options) (filled *device.Array[T], err error) {
	if err := cmp.Or(cells.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	if cells.Len == 0 {
		return device.Copy[T](ctx, cells.Device, nil)
	}
	if o.Columns < 1 || o.Columns > MaxSide || cells.Len%o.Columns != 0 || cells.Len/o.Columns > MaxSide {
		return nil, fmt.Errorf("the gaps of %d cells in %d columns cannot be filled; a raster has whole rows, and at most %d cells a side", cells.Len, o.Columns, MaxSide)
	}
	dev := cells.Device
	if dev.GPU == nil {
		values, err := fillCPU(ctx, dev, cells.Host, o)
		if err != nil {
			return nil, err
		}
		return device.OnCPU(dev, values), nil
	}
	if err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		filled = device.Keep[T](j, dev, FillInJob[T](j, cells.Buffer, cells.Len/o.Columns, o), cells.Len)
		return nil
	}); err != nil {
		return nil, err
	}
	return filled, nil
}
