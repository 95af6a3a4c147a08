package octree

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// CodeLevels is the depth of a Code, and of a Growing tree.
const CodeLevels = 21

// Code is a point's place in a Space, in Morton order.
type Code = uint64

// The codes of points that have no place. They sort last.
const (
	// Stray is finite, and outside the cube.
	Stray Code = 1<<(3*CodeLevels) + iota
	NotFinite
)

// Space is a cube that is chosen before all points are known, with the grid of its nodes.
type Space struct {
	Root
}

// SpaceAround returns one that holds a box. A sample of the points, as x, y and z, chooses its grid.
func SpaceAround(bounds geom.Box, sample []float64) (Space, error) {
	c, err := newCube(Format{}, bounds)
	if err != nil {
		return Space{}, err
	}
	l := Space{c.root(mostGridBits)}.lattice()
	places := make([]place, 0, probePoints)
	for at, step := 0, 3*(len(sample)/3/probePoints+1); at < len(sample); at += step {
		if p, isInside := l.placeOf(sample[at], sample[at+1], sample[at+2]); isInside {
			places = append(places, p)
		}
	}
	return Space{c.root(gridFor(places))}, nil
}

func (s Space) gridBits() int32 { return int32(math.Ilogb(2 * s.HalfSize / s.Spacing)) }

// lattice has the cube's corner in the units of a place.
type lattice struct {
	perUnit float64
	corner  geom.Vec3
}

func (s Space) lattice() lattice {
	perUnit := 1 << (placeBits - 1) / s.HalfSize
	return lattice{perUnit, s.Cube(Key{}).Min.Scale(perUnit)}
}

func (l *lattice) placeOf(x, y, z float64) (_ place, isInside bool) {
	const end = 1 << placeBits
	x, y, z = math.Floor(x*l.perUnit)-l.corner[0], math.Floor(y*l.perUnit)-l.corner[1], math.Floor(z*l.perUnit)-l.corner[2]
	return place{uint32(x), uint32(y), uint32(z)}, x >= 0 && x < end && y >= 0 && y < end && z >= 0 && z < end
}

// Encode fills codes with those of points, which are x, y and z.
func (s Space) Encode(codes []Code, points []float64) {
	const unused = placeBits - CodeLevels
	l := s.lattice()
	for i := range codes {
		point := geom.Vec3(points[3*i:])
		if p, isInside := l.placeOf(point[0], point[1], point[2]); isInside {
			codes[i] = prim.Morton(p[0]>>unused, p[1]>>unused, p[2]>>unused)
		} else if codes[i] = NotFinite; point.IsFinite() {
			codes[i] = Stray
		}
	}
}

// Holds reports whether a code lies in a node's cube. The root holds all.
func (k Key) Holds(code Code) bool {
	return k.Level == 0 || code>>below(k.Level) == prim.Morton(uint32(k.Cell[0]), uint32(k.Cell[1]), uint32(k.Cell[2]))
}

// below returns the bits of a code that tell its place within a cube of a level.
func below(level int32) uint { return uint(3*(CodeLevels-min(level, CodeLevels))) & 63 }

func keyOf(code Code, level int32) Key {
	k, octants := Key{}, code>>below(level)
	for k.Level < level {
		k = k.Child(int(octants >> (3 * (level - k.Level - 1)) & 7))
	}
	return k
}

// xBits are those of a code that come from x.
const xBits Code = 0x1249249249249249

// boxOf returns a box around some codes, which is exact to their last bit.
func (s Space) boxOf(codes []Code) geom.Box {
	x0, y0, z0, x1, y1, z1 := xBits, xBits<<1, xBits<<2, Code(0), Code(0), Code(0)
	for _, code := range codes {
		x, y, z := code&xBits, code&(xBits<<1), code&(xBits<<2)
		x0, y0, z0, x1, y1, z1 = min(x0, x), min(y0, y), min(z0, z), max(x1, x), max(y1, y), max(z1, z)
	}
	return geom.Box{Min: s.Cube(keyOf(x0|y0|z0, CodeLevels)).Min, Max: s.Cube(keyOf(x1|y1|z1, CodeLevels)).Max}
}
