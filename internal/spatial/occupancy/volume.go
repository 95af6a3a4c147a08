// Package occupancy walks beams through a dense volume, and keeps the evidence that each cell is free or occupied.
// The host cuts beams to the volume and rounds them to fixed point; a device does the rest, in integers.
package occupancy

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

const (
	cellBits = 30
	// maxSide keeps a fixed-point coordinate within 30 bits.
	maxSide = 1 << (30 - fractionBits)
	// budgetPerCell covers a cell's 4.5 bytes, the pool's rounding, the beams and the staging buffers.
	budgetPerCell = 8
	// hostPerCell covers the same on cpu, and a cell's state, label and masks. Advice also allows for its index.
	hostPerCell, advisedPerCell = 12, 20
)

// Volume is a box of cells. They are numbered with z varying fastest and x slowest.
type Volume struct {
	Origin geom.Vec3
	Size   float64
	Shape  [3]int
}

// Cells returns the number of cells.
func (v Volume) Cells() int { return v.Shape[0] * v.Shape[1] * v.Shape[2] }

func (v Volume) strides() [3]int32 {
	return [3]int32{int32(v.Shape[1] * v.Shape[2]), int32(v.Shape[2]), 1}
}

// Over returns the volume that starts at the lowest corner of box and covers it.
func Over(dev *device.Device, box geom.Box, size float64) (Volume, error) {
	return fit(dev, size, func(axis int, size float64) (origin, cells float64) {
		const rounding = 1e-6 // so that 2.1 / 0.3 is 7 cells
		return box.Min[axis], max(1, math.Ceil(box.Size()[axis]/size-rounding))
	})
}

// Around returns the volume that holds all of box, and whose faces lie at multiples of size.
func Around(dev *device.Device, box geom.Box, size float64) (Volume, error) {
	return fit(dev, size, func(axis int, size float64) (origin, cells float64) {
		if origin = float64(math.Floor(box.Min[axis]/size) * size); origin > box.Min[axis] {
			origin -= size
		}
		return origin, math.Floor((box.Max[axis]-origin)/size) + 1
	})
}

// fit lays out a volume, or refuses it with the smallest size that the device can hold.
func fit(dev *device.Device, size float64, layOut func(axis int, size float64) (origin, count float64)) (Volume, error) {
	limit := 1 << cellBits
	if dev.GPU != nil {
		limit = maxCells(dev.GPU, dev.GPU.Budget())
	}
	build := func(size float64) (v Volume, ok bool) {
		v.Size = size
		for axis := range 3 {
			origin, count := layOut(axis, size)
			if !(count >= 1 && count <= maxSide) {
				return v, false
			}
			v.Origin[axis], v.Shape[axis] = origin, int(count)
		}
		return v, v.Cells() <= limit
	}
	v, ok := build(size)
	bytes := int64(v.Cells()) * hostPerCell
	room := memory.Room(dev.HostMemory, bytes)
	if ok && bytes <= room {
		return v, nil
	}
	remedy := "narrow the range"
	if count := v.Cells(); !ok && bytes <= room && dev.GPU != nil && count > 0 && count <= maxCells(dev.GPU, math.MaxInt64) {
		remedy = fmt.Sprintf("give it %d MiB of device memory (--memory), %s", (count*budgetPerCell-1)>>20+1, remedy)
	}
	for candidate := size; cells.CheckSize(candidate) == nil; candidate = cells.SizeAbove(candidate) {
		if v, ok := build(candidate); ok && int64(v.Cells())*advisedPerCell <= memory.Spare(room) {
			remedy += fmt.Sprintf(", or use a size of at least %g", candidate)
			break
		}
	}
	if ok {
		return Volume{}, fmt.Errorf("%w: at voxel size %g the volume %s; %s", gpu.ErrTooLarge, size, memory.Shortfall(bytes, room, "needs"),
			memory.OrMore(remedy, dev.HostMemory, int64(v.Cells())*advisedPerCell, room))
	}
	return Volume{}, fmt.Errorf("%w: at voxel size %g the volume passes this device's limit of %d voxels, and %d an axis; %s",
		gpu.ErrTooLarge, size, limit, maxSide, remedy)
}

func maxCells(dev *gpu.Device, budget int64) int {
	// The update binds the log-odds, and two arrays of a sixteenth of their size.
	limits := dev.Limits
	segment := int64(1) << (bits.Len64(uint64(limits.BindingBytes)) - 1)
	segments := int64(limits.StorageBindings - 2*gpu.Groups(limits.StorageBindings, cellsPerWord+2))
	return int(min(1<<cellBits, budget/budgetPerCell, segments*segment/4))
}
