package neighbors

import "math"

const (
	// lanes is how many values the assembly takes at a time. It may touch as many past the end of a list.
	lanes = 8
	// A key is a point's square, in steps of the sieve's bound, above its index in the sieve.
	indexBits, stepBits = 12, 18
	indexMask           = 1<<indexBits - 1
	mostLeaves          = 1 << indexBits / kdLeafSize
	// mostSorted is where counting the lesser keys, which is quadratic, stops being quick.
	mostSorted = 512
	// sortedAtOnce is how many keys the assembly ranks in one pass.
	sortedAtOnce = 3 * lanes
)

// sieve finds the points within a bound of one query after another, among the leaves near them all. It takes no branch
// that depends on a single point. Its three steps have twins in assembly.
type sieve struct {
	// The listed leaves' boxes and first slots.
	low, high [3][mostLeaves + lanes]float64
	listed    [mostLeaves + lanes]uint32
	leaves    int

	query [3]float64
	// most is the greatest square that passes, and perStep turns one into steps.
	most, perStep float64
	// touched are the first slots of the leaves in reach, and squares those of all their points.
	touched [mostLeaves + lanes]uint32
	squares [mostLeaves * kdLeafSize]float64
	// keys are those of the points that passed.
	keys   [mostLeaves*kdLeafSize + sortedAtOnce]uint32
	sorted [mostSorted]uint32
}

// canSift reports whether squares up to a bound can be counted in steps.
func canSift(most float64) bool { return most > 1e-290 && most < 1e290 }

// list adds the leaves under a node that are in reach of a box. It reports whether there was room for them.
func (s *sieve) list(t *kdTree, n *kdNode, around *box, reach float64) bool {
	for !n.isLeaf() {
		left, right := t.children(n)
		switch isLeftNear, isRightNear := left.gap(around) <= reach, right.gap(around) <= reach; {
		case !isLeftNear && !isRightNear:
			return true
		case !isRightNear:
			n = left
		case isLeftNear && !s.list(t, left, around, reach):
			return false
		default:
			n = right
		}
	}
	i := s.leaves
	if i == mostLeaves {
		return false
	}
	s.low[0][i], s.low[1][i], s.low[2][i] = n.low[0], n.low[1], n.low[2]
	s.high[0][i], s.high[1][i], s.high[2][i] = n.high[0], n.high[1], n.high[2]
	s.listed[i], s.leaves = n.first, i+1
	return true
}

// aim readies the sieve for a query, and returns how many leaves it touches.
func (s *sieve) aim(q *[3]float64, most float64) int {
	s.query, s.most, s.perStep = *q, most, (1<<stepBits)/most
	return s.touchFast()
}

// touch fills touched, and returns its length.
func (s *sieve) touch() (touched int) {
	x, y, z, most := s.query[0], s.query[1], s.query[2], s.most
	for i, first := range s.listed[:s.leaves] {
		square := Square(positiveMax(s.low[0][i]-x, x-s.high[0][i]), positiveMax(s.low[1][i]-y, y-s.high[1][i]), positiveMax(s.low[2][i]-z, z-s.high[2][i]))
		s.touched[touched] = first
		touched += oneIf(square <= most)
	}
	return touched
}

// sift fills squares and keys, in any order, from some of the touched leaves. It returns how many points passed.
func (s *sieve) sift(t *kdTree, leaves []uint32) (passed int) {
	x, y, z, most, perStep := s.query[0], s.query[1], s.query[2], s.most, s.perStep
	for leaf, first := range leaves {
		xs, ys, zs := t.columns[0][first:][:kdLeafSize], t.columns[1][first:][:kdLeafSize], t.columns[2][first:][:kdLeafSize]
		for i := range kdLeafSize {
			index, square := leaf*kdLeafSize+i, Square(x-xs[i], y-ys[i], z-zs[i])
			// Adding 2^52 leaves the nearest whole number in the low bits.
			steps := uint32(math.Float64bits(float64(square*perStep) + 0x1p52))
			s.squares[index], s.keys[passed] = square, steps<<indexBits|uint32(index)
			passed += oneIf(square <= most)
		}
	}
	return passed
}

// sort fills sorted with so many keys, which are no more than mostSorted. Squares spread evenly, so placing the keys by
// their highest bits leaves little to insert.
func (s *sieve) sort(passed int) {
	const bucketBits = 6
	const shift = indexBits + stepBits - bucketBits
	var places [1<<bucketBits + 2]uint16
	keys, sorted := s.keys[:passed], s.sorted[:passed]
	for _, key := range keys {
		places[key>>shift+1]++
	}
	before := uint16(0)
	for bucket, count := range places {
		before += count
		places[bucket] = before
	}
	for _, key := range keys {
		sorted[places[key>>shift]] = key
		places[key>>shift]++
	}
	for i, key := range sorted {
		for ; i > 0 && sorted[i-1] > key; i-- {
			sorted[i] = sorted[i-1]
		}
		sorted[i] = key
	}
}

// take fills rows and squares with the best of the points that passed, which are no fewer.
func (s *sieve) take(t *kdTree, passed int, rows []uint32, squares []float64) {
	s.sortFast(passed)
	treeRows, squares, previous := t.rows, squares[:len(rows)], uint32(math.MaxUint32)
	for at, key := range s.sorted[:passed] {
		index, isTied := key&indexMask, key^previous <= indexMask
		if !isTied && at >= len(rows) {
			return
		}
		rank := neighbor{s.squares[index], treeRows[s.touched[index/kdLeafSize]+index%kdLeafSize]}
		// Keys of one step are in no true order.
		if previous = key; isTied {
			for at = min(at, len(rows)); at > 0 && rank.isBefore(neighbor{squares[at-1], rows[at-1]}); at-- {
				if at < len(rows) {
					rows[at], squares[at] = rows[at-1], squares[at-1]
				}
			}
		}
		if at < len(rows) {
			rows[at], squares[at] = rank.row, rank.square
		}
	}
}
