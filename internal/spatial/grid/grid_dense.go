package grid

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// Dense returns the grid that has round(length / size) cells along each axis, from index 0.
func Dense(ctx context.Context, dev *device.Device, origin, lengths geom.Vec3, size float64) (*Grid, error) {
	cellsAt := func(size float64) float64 {
		return math.Round(lengths[0]/size) * math.Round(lengths[1]/size) * math.Round(lengths[2]/size)
	}
	// A full grid is there to be carved, which holds it, what is left of it, and two words a voxel to select by.
	need := demand{rowsAt: cellsAt, rowBytes: 2*rowBytes + 8}
	if err := need.check(dev, size); err != nil {
		return nil, err
	}
	release, err := need.reserve(dev, size)
	if err != nil {
		return nil, err
	}
	defer release()
	n, width, height := int(cellsAt(size)), int(math.Round(lengths[0]/size)), int(math.Round(lengths[1]/size))
	var cells *device.Array[int32]
	var counts *device.Array[uint32]
	if dev.GPU == nil {
		cells, counts = device.OnCPU(dev, make([]int32, 3*n)), device.OnCPU(dev, make([]uint32, n))
		err = parallel.For(ctx, n, blockSize, func(_, start, end int) {
			for row := start; row < end; row++ {
				copy(cells.Host[3*row:], []int32{int32(row % width), int32(row / width % height), int32(row / width / height)})
				counts.Host[row] = 1
			}
		})
	} else {
		err = dev.GPU.Run(ctx, func(j *gpu.Job) error {
			cells, counts = device.Keep[int32](j, dev, j.Alloc(12*n), 3*n), device.Keep[uint32](j, dev, j.Alloc(4*n), n)
			j.Launch(denseKernel, gpu.Groups(n, gpu.Threads), []uint32{uint32(n), uint32(width), uint32(height)},
				gpu.Arrays{"cells": cells.Buffer, "counts": counts.Buffer})
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	return fromSorted(ctx, origin, size, cells, counts, nil)
}
