package octree

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
)

const (
	// placeBits tell a point's place along an edge of the root.
	placeBits = 31
	// deepestLevel leaves the bits of a grid.
	deepestLevel = placeBits - mostGridBits
)

// place is where a point lies in the root, in units of 2^-placeBits of its edge.
type place [3]uint32

// within returns the cell that holds a place, among 2^bits along each axis of its node at a level. X has the lowest bits.
func (p place) within(level, bits int32) uint32 {
	shift, width := uint(placeBits-level-bits)&31, uint(bits)&31
	mask := uint32(1)<<width - 1
	return p[0]>>shift&mask | (p[1]>>shift&mask|(p[2]>>shift&mask)<<width)<<width
}

// cube has an edge that is a power of two, and a corner that is a whole number of units, so nothing about it is rounded.
type cube struct {
	scale, offset geom.Vec3
	edge, perUnit float64
	// corner is in units.
	corner [3]int64
	// deepest is the level whose nodes are too small to be split.
	deepest int32
}

func newCube(format Format, bounds geom.Box) (cube, error) {
	c := cube{scale: format.Scale, offset: format.Offset}
	needed, finest := 0.0, math.Inf(1)
	for axis, scale := range format.Scale {
		step := math.Abs(scale)
		// The second term keeps every face within the digits of a float64.
		needed = max(needed, (bounds.Max[axis]-bounds.Min[axis]+step)*(1+0x1p-20), max(-bounds.Min[axis], bounds.Max[axis])*0x1p-20)
		finest = min(finest, step)
	}
	if !(needed < 1e300) {
		return c, fmt.Errorf("the points span %g, which is too much for an octree; remove stray points", needed)
	}
	_, exponent := math.Frexp(max(needed, 1e-280))
	c.edge, c.perUnit = math.Ldexp(1, exponent), math.Ldexp(1, placeBits-exponent)
	for axis, scale := range format.Scale {
		// A third of a step keeps the faces away from the points, for readers that round their coordinates in another way.
		c.corner[axis] = int64(math.Floor((bounds.Min[axis] - math.Abs(scale)/3) * c.perUnit))
	}
	for c.deepest < deepestLevel && math.Ldexp(c.edge, -int(c.deepest)) > finest {
		c.deepest++
	}
	return c, nil
}

func (c *cube) placeOf(record []byte) place {
	xyz := (*[12]byte)(record)
	return place{c.along(0, xyz[:4]), c.along(1, xyz[4:8]), c.along(2, xyz[8:])}
}

// along rounds a coordinate as readers do, without a fused multiply-add.
func (c *cube) along(axis int, stored []byte) uint32 {
	value := float64(float64(int32(binary.LittleEndian.Uint32(stored)))*c.scale[axis]) + c.offset[axis]
	return uint32(int64(math.Floor(value*c.perUnit)) - c.corner[axis])
}

func (c *cube) root(gridBits int32) Root {
	root := Root{HalfSize: c.edge / 2, Spacing: math.Ldexp(c.edge, -int(gridBits))}
	for axis, corner := range c.corner {
		root.Center[axis] = float64(corner+1<<(placeBits-1)) / c.perUnit
	}
	return root
}
