package visibility

import (
	"math"
	"math/bits"

	"github.com/voxcast/voxcast/geom"
)

// Lengths are in cells. wgsl/visibility/fit.wgsl has the same numbers.
const (
	// Samples that all lie within flatness of a plane are one surface, and so are fewer than fewestToSplit.
	flatness, fewestToSplit = 0.2, 8
	// trials is how many planes through three samples are tried. Where two surfaces meet, one trial in four finds one.
	trials = 16
	// rounds is how often samples then move to the nearer of the two planes.
	rounds = 2
	// leastStep is how far a second surface must stand out from the first, so that noise is not taken for one.
	leastStep, parallelCosine = 0.3, 0.7
	// Samples that deviate more than mostNoise are a body, and not a noisy surface.
	mostNoise = 0.1
	// overlap is how far one of two surfaces goes on past its own samples, so that it reaches the other.
	overlap = 0.75
	// Fewer samples than fewestToTrust may lie in a plane by chance, however noisy they are.
	fewestToTrust = 10
)

// window is the samples of the eight blocks that meet at a cell's centre. It reaches half a cell past each face, so a
// surface that crosses the cell fills it, and one that ends there ends at its last point.
type window struct {
	count   int
	x, y, z [64]float64
	// footprints are those of the samples' voxels.
	footprints [64]uint32
	// second has a bit for each sample that belongs to the second of two planes.
	second uint64
}

type plane struct {
	normal            geom.Vec3
	offset, deviation float64
	count             int
	low, high         geom.Vec3
}

// symmetric is a 3×3 matrix.
type symmetric struct{ xx, yy, zz, xy, xz, yz float64 }

var (
	identity = symmetric{xx: 1, yy: 1, zz: 1}
	level    = symmetric{xx: 1, yy: 1}
)

func outer(x, y, z float64) symmetric { return symmetric{x * x, y * y, z * z, x * y, x * z, y * z} }

func (m symmetric) trace() float64 { return m.xx + m.yy + m.zz }

// along returns the scatter in a direction.
func (m symmetric) along(n geom.Vec3) float64 {
	x, y, z := n[0], n[1], n[2]
	return m.xx*x*x + m.yy*y*y + m.zz*z*z + 2*(m.xy*x*y+m.xz*x*z+m.yz*y*z)
}

func (m symmetric) plus(s float64, n symmetric) symmetric {
	return symmetric{m.xx + s*n.xx, m.yy + s*n.yy, m.zz + s*n.zz, m.xy + s*n.xy, m.xz + s*n.xz, m.yz + s*n.yz}
}

func (m symmetric) adjugate() symmetric {
	return symmetric{m.yy*m.zz - m.yz*m.yz, m.xx*m.zz - m.xz*m.xz, m.xx*m.yy - m.xy*m.xy, m.xz*m.yz - m.xy*m.zz, m.xy*m.yz - m.xz*m.yy, m.xy*m.xz - m.xx*m.yz}
}

func (m symmetric) squared() symmetric {
	return symmetric{
		m.xx*m.xx + m.xy*m.xy + m.xz*m.xz, m.xy*m.xy + m.yy*m.yy + m.yz*m.yz, m.xz*m.xz + m.yz*m.yz + m.zz*m.zz,
		m.xx*m.xy + m.xy*m.yy + m.xz*m.yz, m.xx*m.xz + m.xy*m.yz + m.xz*m.zz, m.xy*m.xz + m.yy*m.yz + m.yz*m.zz,
	}
}

// leastAxis returns the direction in which samples scatter least, which dominates the powers of the adjugate.
// Samples along a line have no such direction, and get some of the scatter of forALine.
func leastAxis(scatter, forALine symmetric) geom.Vec3 {
	scaled := symmetric{}.plus(1/scatter.trace(), scatter)
	m := scaled.adjugate()
	if m.trace() < 0.03 {
		m = scaled.plus(0.1, forALine).plus(1e-3, identity).adjugate()
	}
	switch m = m.squared().squared().squared(); {
	case m.xx >= m.yy && m.xx >= m.zz:
		return geom.Vec3{m.xx, m.xy, m.xz}.Unit()
	case m.yy >= m.zz:
		return geom.Vec3{m.xy, m.yy, m.yz}.Unit()
	}
	return geom.Vec3{m.xz, m.yz, m.zz}.Unit()
}

// fitPlane fits the samples whose bits are set, by least squares.
func (w *window) fitPlane(members uint64, forALine symmetric) (p plane) {
	var sumX, sumY, sumZ float64
	var m symmetric
	lowX, lowY, lowZ, highX, highY, highZ := 1., 1., 1., -1., -1., -1.
	for ; members != 0; members &= members - 1 {
		i := bits.TrailingZeros64(members) & 63
		x, y, z := w.x[i], w.y[i], w.z[i]
		lowX, lowY, lowZ, highX, highY, highZ = min(lowX, x), min(lowY, y), min(lowZ, z), max(highX, x), max(highY, y), max(highZ, z)
		p.count, sumX, sumY, sumZ = p.count+1, sumX+x, sumY+y, sumZ+z
		m.xx, m.yy, m.zz, m.xy, m.xz, m.yz = m.xx+x*x, m.yy+y*y, m.zz+z*z, m.xy+x*y, m.xz+x*z, m.yz+y*z
	}
	if p.count < 2 {
		return p
	}
	n := float64(p.count)
	m = m.plus(-1/n, outer(sumX, sumY, sumZ)).plus(1e-5, identity)
	p.normal, p.low, p.high = leastAxis(m, forALine), geom.Vec3{lowX, lowY, lowZ}, geom.Vec3{highX, highY, highZ}
	x, y, z := p.normal[0], p.normal[1], p.normal[2]
	p.offset = (x*sumX + y*sumY + z*sumZ) / n
	p.deviation = math.Sqrt(max(0, m.along(p.normal)) / max(1, n-3))
	return p
}

func (w *window) all() uint64 { return 1<<w.count - 1 }

func (w *window) at(i int) geom.Vec3 { return geom.Vec3{w.x[i], w.y[i], w.z[i]} }

func (w *window) distance(p *plane, i int) float64 {
	return math.Abs(p.normal[0]*w.x[i&63] + p.normal[1]*w.y[i&63] + p.normal[2]*w.z[i&63] - p.offset)
}

func (w *window) farthestFrom(p *plane, members uint64) (distance float64) {
	for ; members != 0; members &= members - 1 {
		distance = max(distance, w.distance(p, bits.TrailingZeros64(members)))
	}
	return distance
}

// partByConsensus gives the second plane the samples that are off the one on which most lie.
func (w *window) partByConsensus() {
	var best, tried plane
	leastCost, random := math.Inf(1), uint32(1)
	for range trials {
		random = random*1664525 + 1013904223
		pick := func(shift int) geom.Vec3 { return w.at(int(random>>shift&255) * w.count >> 8) }
		origin := pick(8)
		across := pick(16).Sub(origin).Cross(pick(24).Sub(origin))
		if across.Dot(across) < 0.01 {
			continue
		}
		tried.normal = across.Unit()
		tried.offset = tried.normal.Dot(origin)
		cost := 0.
		for i := 0; i < w.count && cost < leastCost; i++ {
			cost += min(w.distance(&tried, i), flatness)
		}
		if cost < leastCost-1e-4 { // Of equals the first wins, however a device rounds.
			best, leastCost = tried, cost
		}
	}
	w.second = 0
	for i := range w.count {
		if w.distance(&best, i) > flatness {
			w.second |= 1 << i
		}
	}
}

// fitPair stands a second surface that is only a row of samples upright on the first.
func (w *window) fitPair() (first, second plane) {
	first = w.fitPlane(w.all()&^w.second, level)
	second = w.fitPlane(w.second, outer(first.normal[0], first.normal[1], first.normal[2]))
	return first, second
}

// partByNearness moves each sample to the nearer plane.
func (w *window) partByNearness(first, second *plane) {
	w.second = 0
	for i := range w.count {
		if w.distance(first, i) > w.distance(second, i)+0.01 {
			w.second |= 1 << i
		}
	}
}

// extendTo widens a plane's box by its samples near another plane, each moved within its own to where the two meet.
func (w *window) extendTo(p *plane, members uint64, other *plane) {
	towards := other.normal.Sub(p.normal.Scale(p.normal.Dot(other.normal)))
	squared := towards.Dot(towards)
	for ; members != 0; members &= members - 1 {
		sample := w.at(bits.TrailingZeros64(members))
		if height := other.normal.Dot(sample) - other.offset; height*height < overlap*overlap*squared {
			for axis, x := range sample {
				x -= height / squared * towards[axis]
				p.low[axis], p.high[axis] = min(p.low[axis], x), max(p.high[axis], x)
			}
		}
	}
}

// widen takes a plane's box, and the window's, from its samples out to the other points of their voxels. It leaves out the
// voxels that another plane may cross, if there is one, since their points may be that one's.
func (w *window) widen(p, whole *plane, members uint64, other *plane) {
	if p.deviation > mostNoise {
		return
	}
	for ; members != 0; members &= members - 1 {
		i := bits.TrailingZeros64(members) & 63
		if other != nil && w.distance(other, i) < (math.Abs(other.normal[0])+math.Abs(other.normal[1])+math.Abs(other.normal[2]))/2 {
			continue
		}
		for axis, x := range [2]float64{w.x[i], w.y[i]} {
			side, taken := math.Floor(2*x)/2, uint16(w.footprints[i]>>(stripes*axis))
			low, high := side+float64(bits.TrailingZeros16(taken)+1)/(2*stripes), side+float64(bits.Len16(taken)-1)/(2*stripes)
			p.low[axis], p.high[axis] = min(p.low[axis], low), max(p.high[axis], high)
			whole.low[axis], whole.high[axis] = min(whole.low[axis], low), max(whole.high[axis], high)
		}
	}
}

// patch makes the slab thick enough to close the cracks between noisy neighbours, and around all of what is no plane,
// such as leaves.
func (w *window) patch(p *plane, members uint64, whole *plane) packedPatch {
	thickness := p.deviation
	if thickness > mostNoise {
		thickness = w.farthestFrom(p, members)
	}
	leastClearance := 1. / 32
	if whole.count < fewestToTrust {
		leastClearance = 0.25
	}
	made := patch{
		normal: p.normal, offset: p.offset,
		thickness: 1./256 + thickness,
		clearance: clamp(6*p.deviation, leastClearance, 0.75),
	}
	for axis := range 3 {
		made.low[axis], made.high[axis] = max(p.low[axis], whole.low[axis]), min(p.high[axis], whole.high[axis])
	}
	return made.pack()
}

// patches fits two planes where surfaces meet, since one would fill the corner between a wall and the ground.
func (w *window) patches() (fitted [2]packedPatch) {
	if w.count < 3 {
		return fitted
	}
	whole := w.fitPlane(w.all(), level)
	bulge := w.farthestFrom(&whole, w.all())
	if bulge <= flatness {
		w.widen(&whole, &whole, w.all(), nil)
	}
	if w.count < fewestToSplit || bulge <= flatness {
		return [2]packedPatch{w.patch(&whole, w.all(), &whole)}
	}
	w.partByConsensus()
	first, second := w.fitPair()
	for round := 0; round < rounds && min(first.count, second.count) >= 2; round++ {
		w.partByNearness(&first, &second)
		first, second = w.fitPair()
	}
	switch {
	case first.count < 3 || w.farthestFrom(&first, w.second) <= leastStep:
		return [2]packedPatch{w.patch(&whole, w.all(), &whole)}
	case second.count == 1: // One sample is no surface.
		return [2]packedPatch{w.patch(&first, w.all()&^w.second, &whole)}
	case bulge <= leastStep && math.Abs(first.normal.Dot(second.normal)) > parallelCosine: // a thin wall's faces, which may get mixed up
		return [2]packedPatch{w.patch(&whole, w.all(), &whole)}
	}
	w.extendTo(&first, w.all()&^w.second, &second)
	w.extendTo(&second, w.second, &first)
	w.widen(&first, &whole, w.all()&^w.second, &second)
	w.widen(&second, &whole, w.second, &first)
	return [2]packedPatch{w.patch(&first, w.all()&^w.second, &whole), w.patch(&second, w.second, &whole)}
}
