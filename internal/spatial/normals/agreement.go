package normals

import "math"

// A guide is a point whose normal is oriented through its links, and which other points then follow. Everything that
// decides a side is in integers, so every device gives the same one. wgsl/lib/guides.wgsl is the twin of this file.
type guide struct {
	normal [3]int8
	// trust falls from 16 for a flat neighbourhood, and is 0 without a normal.
	trust uint8
	// reach is the high word of the squared distance to its last neighbour.
	reach uint32
}

const (
	// A guide has links to its nearest, of which it is one, and to a few farther ones, which join a scanner's lines.
	nearLinks, allLinks = 5, 8
	// A link within a plane weighs about 1,000, and one below leastWeight joins no patch.
	leastWeight = 32
	// A guide whose reach is over some 3 times its neighbour's is a stray, and has no say there.
	strayReach = 3 << 20
)

// linkRank returns which of so many neighbours a link leads to. There may be no such neighbour.
func linkRank(link, found int) int {
	if link < nearLinks || found <= nearLinks {
		return link
	}
	return nearLinks - 1 + (found-nearLinks)*(link-nearLinks+1)/(allLinks-nearLinks)
}

func clampByte(x float64) int32 {
	if x >= 127 {
		return 127
	}
	if x <= -127 {
		return -127
	}
	return int32(x)
}

// steps is a vector in whole steps, of which each axis has up to 127.
type steps struct{ x, y, z int32 }

func stepsOf(v vec, perUnit float64) steps {
	return steps{clampByte(v.x * perUnit), clampByte(v.y * perUnit), clampByte(v.z * perUnit)}
}

func (a steps) dot(b steps) int32 { return a.x*b.x + a.y*b.y + a.z*b.z }

func newGuide(normal vec, curvature float32, square float64) guide {
	n, g := stepsOf(normal, 128), guide{reach: uint32(math.Float64bits(square) >> 32)}
	if n != (steps{}) {
		g.normal, g.trust = [3]int8{int8(n.x), int8(n.y), int8(n.z)}, uint8(1024/(64+int32(curvature*1024)))
	}
	return g
}

func (g guide) facing() steps {
	return steps{int32(g.normal[0]), int32(g.normal[1]), int32(g.normal[2])}
}

func (g *guide) turn() { g.normal = [3]int8{-g.normal[0], -g.normal[1], -g.normal[2]} }

// agreement is above 0 if a normal at some offset from the guide faces the same side of the surface. The normal is first
// mirrored in the plane halfway between them (Xie and others, 2003), which is right around an edge and through a plate.
// An offset that is short for the guide's reach is mostly noise, and mirrors less.
func (g guide) agreement(offset vec, normal steps) int32 {
	exponent := int32(g.reach>>20) - 1023
	o := stepsOf(offset, math.Float64frombits(uint64(1023+5-exponent>>1)<<52))
	noise := int32(g.reach&0xfffff|0x100000) >> (14 - exponent&1)
	own := g.facing()
	cosine := (own.dot(normal) - 2*own.dot(o)*normal.dot(o)/(o.dot(o)+noise)) / 128
	if own.dot(normal)*cosine < 0 {
		cosine /= 2 // A roof's edge above the ground looks like a plate too.
	}
	return cosine * cosine * cosine / 1024 * int32(g.trust)
}

// weight is that of a link from one guide to another.
func (g guide) weight(other guide, agreement int32) int32 {
	if g.reach > other.reach+strayReach || other.reach > g.reach+strayReach {
		return 0
	}
	return agreement * int32(g.trust) / 512
}

// size is what the guide adds to that of its component, whose borders must be the stronger for it.
func (g guide) size() uint32 {
	square := uint32(g.trust) * uint32(g.trust)
	return square * square / 256
}

// scrambled puts rows in an order that has nothing to do with their places.
func scrambled(row uint32) uint32 {
	row = (row ^ row>>16) * 0x7feb352d
	row = (row ^ row>>15) * 0x846ca68b
	return row ^ row>>16
}

func magnitude(weight int32) uint32 { return uint32(max(weight, -weight)) }
