package visibility

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// frame turns coordinates into blocks, or into cells. It mirrors Frame in wgsl/lib/cell_place.wgsl.
type frame [3]struct{ Origin, Size, InverseSize, _ float64 }

// farthest keeps products finite in float32. Nothing so many cells away can be aimed at anyway.
const farthest = 1e12

func newFrame(origin geom.Vec3, width, stretch float64) (f frame) {
	for axis, size := range [3]float64{width, width, width * stretch} {
		f[axis].Origin, f[axis].Size, f[axis].InverseSize = origin[axis], size, 1/size
	}
	return f
}

// ofCorners returns the frame of the cells whose centres are the corners of f's.
func (f frame) ofCorners() frame {
	for axis := range f {
		f[axis].Origin -= f[axis].Size / 2
	}
	return f
}

func (f *frame) along(axis int, x float64) float64 {
	return clamp((x-f[axis].Origin)/f[axis].Size, -farthest, farthest)
}

func (f *frame) place(p geom.Vec3) geom.Vec3 {
	return geom.Vec3{f.along(0, p[0]), f.along(1, p[1]), f.along(2, p[2])}
}

// split gives a place as a CellPlace has it.
func split(place geom.Vec3) (cell [3]int32, offset [3]float32) {
	for axis, x := range place {
		if offset[axis] = float32(x); math.Abs(x) <= 5e8 {
			cell[axis], offset[axis] = int32(math.Floor(x)), float32(x-math.Floor(x))
		}
	}
	return cell, offset
}
