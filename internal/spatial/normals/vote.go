package normals

import "math"

// A label is the number of a patch or a component, doubled, plus 1 if the bearer's normals are against that one's.
type label = uint32

// A patch is a few guides that have taken the side of one of them, its root. Its sums are over their shares of the
// surface, in units of the root's reach. The layout is that of wgsl/normals/patches.wgsl.
type patch struct {
	root  [3]float64
	reach float32
	area  float32
	// normal and offset are weighted by area, and flux is the sum of their products.
	normal, offset [3]float32
	flux           float32
	_              uint32
}

// mostShare bounds the area of a guide, for that of its root.
const mostShare = 8

// surface is the sums of a component's patches, with offsets from the first.
type surface struct {
	origin, normal, offset vec
	area, flux, square     float64
}

func (s *surface) add(p *patch, side float64) {
	root, reach := vecOf(p.root), float64(p.reach)
	if s.area == 0 {
		s.origin = root
	}
	scale, from := reach*reach, root.minus(s.origin)
	area, normal := float64(p.area)*scale, vecAt(p.normal[:], 0).times(side*scale)
	s.area += area
	s.normal = s.normal.plus(normal)
	s.offset = s.offset.plus(from.times(area)).plus(vecAt(p.offset[:], 0).times(scale * reach))
	s.flux += from.dot(normal) + float64(p.flux)*side*scale*reach
	s.square += (from.dot(from) + scale) * area
}

// isReversed weighs two signs. The mean normal of an open surface points up, and that of a closed one is near zero.
// Normals that lead away from the centre are outward. The weights keep a bowl or a canyon facing up, and a ball with a
// fifth of its top missing facing out.
func (s *surface) isReversed(up vec) bool {
	const imbalance, outwardWeight, tieWeight = 0.05, 0.3, 1e-3
	mean, centre := s.normal.times(1/s.area), s.offset.times(1/s.area)
	outward := (s.flux/s.area - mean.dot(centre)) / math.Sqrt(s.square/s.area-centre.dot(centre))
	upward := mean.dot(up)
	tie := upward + mean.dot(vec{0.1, 0.07, 0.04})
	return math.Copysign(max(0, math.Abs(upward)-imbalance), upward)+outwardWeight*outward+tieWeight*tie < 0
}

// vote takes the component of each patch, and returns 1 for those that must turn round.
func vote(patches []patch, components []label, up vec) (turns []uint32) {
	numbers, count := make([]uint32, len(patches)), uint32(0)
	for i, component := range components {
		if component/2 == uint32(i) {
			numbers[i] = count
			count++
		}
	}
	surfaces := make([]surface, count)
	for i, component := range components {
		if patches[i].area > 0 {
			surfaces[numbers[component/2]].add(&patches[i], 1-2*float64(component&1))
		}
	}
	verdicts, turns := make([]uint32, count), make([]uint32, len(patches))
	for i := range surfaces {
		if surfaces[i].isReversed(up) {
			verdicts[i] = 1
		}
	}
	for i, component := range components {
		turns[i] = verdicts[numbers[component/2]] ^ component&1
	}
	return turns
}
