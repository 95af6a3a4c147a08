package bvh

import "math"

// beam is rays that run side by side. It walks the tree as one wide ray, which on each axis enters a box as the fastest
// of them would from the foremost origin, and leaves as the slowest would from the hindmost.
type beam struct {
	walk
	rays uint64 // a bit for each place in the packet
	// By place: each ray's origin, in the order of the axes, its shear, and its far with the margin, or -Inf without a ray.
	origins [3][PacketSize]float32
	shears  [2][PacketSize]float32
	ends    [PacketSize]float32
	// margin covers how far a crossing may lie before the depth of its triangle.
	margin float32
	// sense is the rays' direction along their last axis, 1 or -1.
	sense float32
	// candidates are what sift leaves of a pack to each ray.
	candidates [PacketSize]uint32
}

// span is the range of some numbers, none of them NaN.
type span struct{ low, high float32 }

func (s span) with(x float32) span { return span{earlier(s.low, x), later(s.high, x)} }

// surround makes the beam of some aimed rays. It reports whether they all go the same way on each axis, are fastest on
// the same one, and look only ahead.
func (b *beam) surround(walks []*walk) bool {
	axes, inf := walks[0].axes, float32(math.Inf(1))
	i, j, k := axes[0], axes[1], axes[2]
	sense, none := walks[0].direction[k], span{inf, -inf}
	x, y, z, shearX, shearY, window, rays := none, none, none, none, none, none, uint64(0)
	for _, w := range walks {
		if w.axes[2] != k || w.direction[k] != sense {
			return false
		}
		place := uint(w.place) % PacketSize
		b.origins[0][place], b.origins[1][place], b.origins[2][place] = w.origin[i], w.origin[j], w.origin[k]
		b.shears[0][place], b.shears[1][place], b.ends[place] = w.shear[0], w.shear[1], w.far
		x, y, z, shearX, shearY = x.with(w.origin[i]), y.with(w.origin[j]), z.with(w.origin[k]), shearX.with(w.shear[0]), shearY.with(w.shear[1])
		window, rays = span{earlier(window.low, w.near), later(window.high, w.far)}, rays|1<<place
	}
	reach := max(-x.low, x.high, -y.low, y.high, -z.low, z.high)
	b.rays, b.axes, b.sense, b.near, b.far = rays, axes, float32(sense), window.low, window.high
	b.margin, b.capsuleMargin = padding*(reach+halfWidth), inf
	for place := range b.ends {
		if b.ends[place] += b.margin; rays>>place&1 == 0 {
			b.ends[place] = -inf
		}
	}
	return b.near >= 0 && b.spread(i, x, shearX, reach) && b.spread(j, y, shearY, reach) && b.spread(k, z, span{1, 1}, reach)
}

// spread is aimAtBoxes for one axis. It reports whether the rays go the same way on that.
func (b *beam) spread(axis uint32, origins, shears span, reach float32) bool {
	one, other, grow := shears.low*b.sense, shears.high*b.sense, padding*reach
	slow, fast, hindmost, foremost, way := min(one, other), max(one, other), origins.low-grow, origins.high+grow, float32(1)
	if b.entry[axis] = 0; slow < 0 {
		b.entry[axis], slow, fast, hindmost, foremost, way = 1, -fast, -slow, foremost, hindmost, -1
	}
	b.entryInverse[axis], b.exitInverse[axis] = way/max(fast, slowest), way/max(slow, slowest)
	b.entryOffset[axis], b.exitOffset[axis] = -foremost*b.entryInverse[axis], -hindmost*b.exitInverse[axis]
	return slow >= 0
}

// shorten ends the beam with its longest ray.
func (b *beam) shorten() {
	far := b.ends[0]
	for _, end := range &b.ends {
		far = later(far, end)
	}
	b.endAt(far)
}

// sift sets the candidates of the rays for which cull leaves any, and returns their bits. It passes over those that end
// before the pack's box or go by it. Rounding keeps the order of numbers, so project puts no corner outside that box's.
func (b *beam) sift(walks *[PacketSize]walk, pack []Triangle) (rays uint64) {
	i, j, k, inf := b.axes[0], b.axes[1], b.axes[2], float32(math.Inf(1))
	x, y, z := span{inf, -inf}, span{inf, -inf}, span{inf, -inf}
	for t := range pack {
		p, q, r := &pack[t].corners[0], &pack[t].corners[1], &pack[t].corners[2]
		x = span{min(x.low, p[i], q[i], r[i]), max(x.high, p[i], q[i], r[i])}
		y = span{min(y.low, p[j], q[j], r[j]), max(y.high, p[j], q[j], r[j])}
		z = span{min(z.low, p[k], q[k], r[k]), max(z.high, p[k], q[k], r[k])}
	}
	// Each is the z at which that value is the least, and then the greatest.
	forX, forY, forDepth := z.turnedIf(b.entry[i] != b.entry[k]), z.turnedIf(b.entry[j] != b.entry[k]), z.turnedIf(b.sense < 0)
	for place := range PacketSize {
		ox, oy, oz, shearX, shearY := b.origins[0][place], b.origins[1][place], b.origins[2][place], b.shears[0][place], b.shears[1][place]
		if x.low-ox <= shearX*(forX.high-oz) && x.high-ox >= shearX*(forX.low-oz) &&
			y.low-oy <= shearY*(forY.high-oz) && y.high-oy >= shearY*(forY.low-oz) && b.sense*(forDepth.low-oz) <= b.ends[place] {
			b.candidates[place] = walks[place].cull(pack)
			rays |= uint64(oneIf(b.candidates[place] != 0)) << place
		}
	}
	return rays
}

func (s span) turnedIf(condition bool) span {
	if condition {
		return span{s.high, s.low}
	}
	return s
}
