package grid

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
)

// Solid gathers the cells whose centres are inside a mesh. It numbers those in the mesh's bounds in the order of a grid's rows.
type Solid struct {
	device      *device.Device
	origin      geom.Vec3
	size, nudge float64
	first       [3]int32
	extent      [3]int
	inside      []int32
}

// NewSolid refuses a mesh whose grid might not fit on the device.
func NewSolid(ctx context.Context, dev *device.Device, mesh *geom.Mesh, size float64, origin *geom.Vec3) (*Solid, error) {
	_, need, err := meshDemand(ctx, mesh, origin)
	if err != nil {
		return nil, err
	}
	// Every cell may be inside, and the scene and the upload need room beside the rows.
	need.rowBytes, need.rowsAt = rowBytes+4, func(size float64) float64 {
		cells := 1.0
		for _, bounds := range need.bounds {
			cells *= math.Ceil((bounds.High-bounds.Low)/size) + 1
		}
		return cells
	}
	// The list of cells is copied as it grows, and the grid as it is read.
	need.hostAt = func(size float64) float64 { return need.rowsAt(size) * (2*rowBytes + 4) }
	corner, box, err := need.place(dev, size)
	if err != nil {
		return nil, err
	}
	// The default origin puts centres right on a box's faces. Moved by a few roundings of float32, they fall inside
	// on the lower faces and outside on the upper ones, and not at random.
	var nudge float64
	for _, bounds := range need.bounds {
		nudge = max(nudge, (bounds.High-bounds.Low)*0x1p-22)
	}
	return &Solid{device: dev, origin: corner, size: size, nudge: nudge, first: box.first, extent: box.extent()}, nil
}

// Cells returns how many there are in the mesh's bounds.
func (s *Solid) Cells() int { return s.extent[0] * s.extent[1] * s.extent[2] }

func (s *Solid) cell(i int) [3]int32 {
	width, height := s.extent[0], s.extent[1]
	return [3]int32{s.first[0] + int32(i%width), s.first[1] + int32(i/width%height), s.first[2] + int32(i/width/height)}
}

// Center returns the point that decides whether cell i is inside.
func (s *Solid) Center(i int) (center geom.Vec3) {
	for axis, index := range s.cell(i) {
		center[axis] = s.origin[axis] + float64((float64(index)+0.5)*s.size) + s.nudge
	}
	return center
}

// Add notes that cell i is inside. Cells must come in order.
func (s *Solid) Add(i int) {
	cell := s.cell(i)
	s.inside = append(s.inside, cell[:]...)
}

// Grid returns the cells that were added, each with a count of 1.
func (s *Solid) Grid(ctx context.Context) (*Grid, error) {
	counts := slices.Repeat([]uint32{1}, len(s.inside)/3)
	return fromHostRows(ctx, s.device, &geom.Voxels{Origin: s.origin, Size: s.size, Index: s.inside, Counts: counts})
}
