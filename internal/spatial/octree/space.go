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
	cube, places := c.root(0).Cube(Key{}), make([]place, 0, probePoints)
	for at, step := 0, 3*(len(sample)/3/probePoints+1); at < len(sample); at += step {
		if p := geom.Vec3(sample[at:]); isInside(p, cube) {
			p = p.Sub(cube.Min).Scale(c.perUnit)
			places = append(places, place{uint32(p[0]), uint32(p[1]), uint32(p[2])})
		}
	}
	return Space{c.root(gridFor(places))}, nil
}

func (s Space) gridBits() int32 { return int32(math.Ilogb(2 * s.HalfSize / s.Spacing)) }

func isInside(p geom.Vec3, cube geom.Box) bool {
	return p[0] >= cube.Min[0] && p[0] < cube.Max[0] && p[1] >= cube.Min[1] && p[1] < cube.Max[1] && p[2] >= cube.Min[2] && p[2] < cube.Max[2]
}

// Encoder gives points their codes, and measures them on the way. It is for one goroutine.
type Encoder struct {
	cube    geom.Box
	perUnit float64
	// corner is in the units of a place.
	corner [3]int64
	// Inside and Strays are the boxes around the points so far that lie in the cube, and outside it.
	Inside, Strays geom.Box
}

// Encoder returns one that has seen no points.
func (s Space) Encoder() *Encoder {
	e := &Encoder{cube: s.Cube(Key{}), perUnit: 1 << (placeBits - 1) / s.HalfSize, Inside: geom.EmptyBox(), Strays: geom.EmptyBox()}
	for axis, corner := range e.cube.Min {
		e.corner[axis] = int64(corner * e.perUnit)
	}
	return e
}

// spreadBits of a coordinate are looked up at once.
const spreadBits = 11

var spreads = func() (table [1 << spreadBits]Code) {
	for i := range table {
		table[i] = prim.Morton(uint32(i), 0, 0)
	}
	return table
}()

// Encode fills codes with those of points, which are x, y and z.
func (e *Encoder) Encode(codes []Code, points []float64) {
	along := func(value float64, corner int64) Code {
		cell := (int64(math.Floor(value*e.perUnit)) - corner) >> (placeBits - CodeLevels)
		return spreads[cell&(1<<spreadBits-1)] | spreads[cell>>spreadBits&(1<<spreadBits-1)]<<(3*spreadBits)
	}
	low, high := &e.Inside.Min, &e.Inside.Max
	for i := range codes {
		p := (*geom.Vec3)(points[3*i:])
		x, y, z := p[0], p[1], p[2]
		if isSeen := x >= low[0] && x <= high[0] && y >= low[1] && y <= high[1] && z >= low[2] && z <= high[2]; !isSeen {
			if !isInside(*p, e.cube) {
				if codes[i] = NotFinite; p.IsFinite() {
					codes[i], e.Strays = Stray, e.Strays.Extend(*p)
				}
				continue
			}
			for axis, value := range p { // Box.Extend would take as long as all the rest, where points come in order.
				if value < low[axis] {
					low[axis] = value
				}
				if value > high[axis] {
					high[axis] = value
				}
			}
		}
		codes[i] = along(x, e.corner[0]) | along(y, e.corner[1])<<1 | along(z, e.corner[2])<<2
	}
}

// Holds reports whether a code lies in a node's cube. The root holds all.
func (k Key) Holds(code Code) bool {
	return k.Level == 0 || code>>below(k.Level) == prim.Morton(uint32(k.Cell[0]), uint32(k.Cell[1]), uint32(k.Cell[2]))
}

// below returns the bits of a code that tell its place within a cube of a level.
func below(level int32) uint { return uint(3*(CodeLevels-min(level, CodeLevels))) & 63 }

func keyOf(code Code, level int32) Key {
	code >>= below(level)
	return Key{level, [3]int32{packed(code), packed(code >> 1), packed(code >> 2)}}
}

// packed returns the x of a code.
func packed(v Code) int32 {
	v &= xBits
	v = (v | v>>2) & 0x10c30c30c30c30c3
	v = (v | v>>4) & 0x100f00f00f00f00f
	v = (v | v>>8) & 0x1f0000ff0000ff
	v = (v | v>>16) & 0x1f00000000ffff
	return int32((v | v>>32) & (1<<CodeLevels - 1))
}

// xBits are those of a code that come from x.
const xBits Code = 0x1249249249249249

// codeBox has the least and the greatest of each axis's bits, which sort as the coordinates do.
type codeBox struct{ x0, y0, z0, x1, y1, z1 Code }

var emptyCodeBox = codeBox{x0: xBits, y0: xBits << 1, z0: xBits << 2}

func (b *codeBox) extend(code Code) {
	x, y, z := code&xBits, code&(xBits<<1), code&(xBits<<2)
	b.x0, b.y0, b.z0, b.x1, b.y1, b.z1 = min(b.x0, x), min(b.y0, y), min(b.z0, z), max(b.x1, x), max(b.y1, y), max(b.z1, z)
}

func (s Space) boxOf(b codeBox) geom.Box {
	return geom.Box{Min: s.Cube(keyOf(b.x0|b.y0|b.z0, CodeLevels)).Min, Max: s.Cube(keyOf(b.x1|b.y1|b.z1, CodeLevels)).Max}
}
