package bvh

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/voxcast/voxcast/internal/compute/prim"
)

// narrowDown returns a few points, in lanes, that have the box of most of xyz, and the rest of xyz.
func narrowDown[T prim.Float](lanes *[laneRoom]T, xyz []T) (extremes, rest []T) {
	size := int(unsafe.Sizeof(lanes[0]))
	step := 3 * 32 / size
	steps := len(xyz) / step
	switch {
	case !cpu.X86.HasAVX2 || steps == 0:
		return nil, xyz
	case size == 4:
		extremesOfSinglesAVX2(unsafe.Pointer(lanes), unsafe.Pointer(&xyz[0]), steps)
	default:
		extremesOfDoublesAVX2(unsafe.Pointer(lanes), unsafe.Pointer(&xyz[0]), steps)
	}
	return lanes[:2*step], xyz[steps*step:]
}

// moveMost begins MoveToFrame, with the origin given twice over, and returns how many coordinates it has done.
func moveMost[T prim.Float](local []float32, xyz []T, origin *[6]float64, scale float64) (done int) {
	const step = 12
	steps := len(xyz) / step
	switch {
	case !cpu.X86.HasAVX2 || steps == 0:
		return 0
	case unsafe.Sizeof(xyz[0]) == 4:
		moveSinglesAVX2(&local[0], unsafe.Pointer(&xyz[0]), steps, origin, scale)
	default:
		moveDoublesAVX2(&local[0], unsafe.Pointer(&xyz[0]), steps, origin, scale)
	}
	return steps * step
}

//go:noescape
func extremesOfSinglesAVX2(lanes, xyz unsafe.Pointer, steps int)

//go:noescape
func extremesOfDoublesAVX2(lanes, xyz unsafe.Pointer, steps int)

//go:noescape
func moveSinglesAVX2(local *float32, xyz unsafe.Pointer, steps int, origin *[6]float64, scale float64)

//go:noescape
func moveDoublesAVX2(local *float32, xyz unsafe.Pointer, steps int, origin *[6]float64, scale float64)
