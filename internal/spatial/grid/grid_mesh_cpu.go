package grid

import (
	"context"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

func (s *surface) touchCPU(ctx context.Context, dev *device.Device) (*device.Array[int32], *device.Array[uint32], error) {
	const blocksATask = 1 << 10
	blocks, owners := s.blocks, make([]uint32, len(s.blocks)/3)
	for i := range owners {
		owners[i] = uint32(i)
	}
	for level := s.levels - 1; level >= 0; level-- {
		masks, places := make([]uint8, len(owners)), make([]uint32, len(owners)+1)
		if err := parallel.For(ctx, len(owners), blocksATask, func(_, start, end int) {
			for i := start; i < end; i++ {
				masks[i] = touchedOctants(s.corners(owners[i]), [3]int32(blocks[3*i:]), level)
				places[i] = uint32(bits.OnesCount8(masks[i]))
			}
		}); err != nil {
			return nil, nil, err
		}
		prim.ScanCPU(places)
		n := int(places[len(owners)])
		nextBlocks, nextOwners := make([]int32, 3*n), make([]uint32, n)
		if err := parallel.For(ctx, len(owners), blockSize, func(_, start, end int) {
			for i := start; i < end; i++ {
				for mask, at := masks[i], int(places[i]); mask != 0; mask, at = mask&(mask-1), at+1 {
					nextOwners[at] = owners[i]
					*(*[3]int32)(nextBlocks[3*at:]) = octantOf([3]int32(blocks[3*i:]), bits.TrailingZeros8(mask), level)
				}
			}
		}); err != nil {
			return nil, nil, err
		}
		blocks, owners = nextBlocks, nextOwners
	}
	cells, counts, err := addUp(ctx, blocks, nil)
	return device.OnCPU(dev, cells), device.OnCPU(dev, counts), err
}

// octantOf returns the lowest cell of an octant, 2^level cells wide, of a block.
func octantOf(block [3]int32, octant, level int) [3]int32 {
	for axis := range block {
		block[axis] += int32(octant>>axis&1) << level
	}
	return block
}

// touchedOctants is the function of that name in wgsl/grid/mesh_mark.wgsl, which explains it.
func touchedOctants(v [3][3]int64, block [3]int32, level int) uint8 {
	mask, shift := uint8(0xff), level+fractionBits
	for axis, lower := range [3]uint8{0x55, 0x33, 0x0f} {
		for i := range v {
			v[i][axis] -= int64(block[axis]) << fractionBits
		}
		if max(v[0][axis], v[1][axis], v[2][axis])>>shift == 0 {
			mask &= lower
		}
	}
	if mask == 1 {
		return mask
	}
	var normal [3]wide
	var offset wide
	for axis := range 3 {
		a, b := (axis+1)%3, (axis+2)%3
		normal[axis] = widen(v[1][a] - v[0][a]).times(v[2][b] - v[0][b]).plus(widen(v[0][b] - v[1][b]).times(v[2][a] - v[0][a]))
		offset = offset.plus(normal[axis].times(v[0][axis]))
		for i, from := range v {
			to := v[(i+1)%3]
			alongA, alongB := from[b]-to[b], to[a]-from[a]
			if normal[axis].isNegative() {
				alongA, alongB = -alongA, -alongB
			}
			var inward [3]wide
			inward[a], inward[b] = widen(alongA), widen(alongB)
			mask &= reachingOctants(inward, inward[a].times(from[a]).plus(inward[b].times(from[b])), shift)
		}
	}
	opposite := [3]wide{normal[0].times(-1), normal[1].times(-1), normal[2].times(-1)}
	return mask & reachingOctants(normal, offset, shift) & reachingOctants(opposite, offset.times(-1), shift)
}

// reachingOctants returns the octants, 2^shift wide, that hold a point p with dot(normal, p) >= offset.
func reachingOctants(normal [3]wide, offset wide, shift int) (mask uint8) {
	farthest := [8]wide{offset.times(-1)}
	for axis := range normal {
		if normal[axis] = normal[axis].times(1 << shift); !normal[axis].isNegative() {
			farthest[0] = farthest[0].plus(normal[axis])
		}
	}
	for octant := range farthest {
		if octant > 0 {
			farthest[octant] = farthest[octant&(octant-1)].plus(normal[bits.TrailingZeros(uint(octant))])
		}
		if !farthest[octant].isNegative() {
			mask |= 1 << octant
		}
	}
	return mask
}

// wide is a signed integer of 128 bits.
type wide struct{ low, high uint64 }

func widen(x int64) wide { return wide{uint64(x), uint64(x >> 63)} }

func (w wide) isNegative() bool { return int64(w.high) < 0 }

func (w wide) plus(x wide) wide {
	low, carry := bits.Add64(w.low, x.low, 0)
	return wide{low, w.high + x.high + carry}
}

func (w wide) times(x int64) wide {
	high, low := bits.Mul64(w.low, uint64(x))
	return wide{low, high + w.high*uint64(x) + w.low*uint64(x>>63)}
}
