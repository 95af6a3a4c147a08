package visibility

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// patch is the piece of a surface in one cell: what lies both in a slab and in a box. Places are relative to the cell's
// centre, in cells.
type patch struct {
	// The slab lies within thickness of the plane where normal·p is offset.
	normal            geom.Vec3
	offset, thickness float64
	// clearance is the height over the plane at which a ray is safely above the noise of this patch and its neighbours.
	clearance float64
	low, high geom.Vec3
}

// packedPatch is laid out as in wgsl/lib/patches.wgsl. All zeros is no patch.
type packedPatch [patchWords]uint32

const (
	patchWords = 4
	// A box has boxSteps across its cell, with the centre at boxCentre, and so reaches a few past it.
	boxSteps, boxCentre = 250, 127.5
	normalSteps         = 511
	planeSteps          = 1 << 14
	clearanceSteps      = 1 << 8
)

func (p *patch) pack() (words packedPatch) {
	for axis := range 3 {
		words[0] |= uint32(clamp(math.Floor(p.low[axis]*boxSteps+boxCentre-0.5), 1, 255)) << (8 * axis)
		words[1] |= uint32(clamp(math.Ceil(p.high[axis]*boxSteps+boxCentre+0.5), 0, 254)) << (8 * axis)
		words[2] |= uint32(p.normal[axis]*normalSteps+normalSteps+0.5) << (10 * axis)
	}
	words[1] |= uint32(math.Ceil(p.clearance*clearanceSteps)) << 24
	words[3] = uint32(p.offset*planeSteps+2*planeSteps+0.5) | uint32(p.thickness*planeSteps)<<16
	return words
}

func (w *packedPatch) exists() bool { return w[1] != 0 }

func (w *packedPatch) normal() (x, y, z float64) {
	component := func(bits uint32) float64 { return float64(int32(bits&1023)-normalSteps) * (1.0 / normalSteps) }
	return component(w[2]), component(w[2] >> 10), component(w[2] >> 20)
}

func (w *packedPatch) offset() float64    { return float64(w[3]&0xffff)/planeSteps - 2 }
func (w *packedPatch) thickness() float64 { return float64(w[3]>>16) / planeSteps }
func (w *packedPatch) clearance() float64 { return float64(w[1]>>24) / clearanceSteps }

// sides returns the box's along an axis. The low one is the higher if the patch lies outside its cell.
func (w *packedPatch) sides(axis int) (low, high float64) {
	shift := 8 * axis & 31
	return (float64(w[0]>>shift&255) - boxCentre) * (1.0 / boxSteps), (float64(w[1]>>shift&255) - boxCentre) * (1.0 / boxSteps)
}

func (w *packedPatch) hasVolume() bool {
	return w.exists() && uint8(w[0]) <= uint8(w[1]) && uint8(w[0]>>8) <= uint8(w[1]>>8) && uint8(w[0]>>16) <= uint8(w[1]>>16)
}

// clamp is for numbers, and so is faster than min and max.
func clamp(x, low, high float64) float64 {
	if x < low {
		return low
	} else if x > high {
		return high
	}
	return x
}
