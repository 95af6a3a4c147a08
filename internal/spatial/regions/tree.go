package regions

import (
	"cmp"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// A node is some whole items, or a region of one. Its points are in the leaves below it.
type node struct {
	firstItem, endItem int
	// The item's other points lie outside the region, or on its faces.
	region geom.Box
	// sets are by source.
	sets [2]set

	low, high *node
	// The low side has the points below a plane, and those on it that come before a row of their source. So copies of
	// one point can be parted. Between items only the row counts.
	axis  int
	plane float64
	rows  [2]int64
	// bin is a leaf's number in the bins of its sets.
	bin int
}

// set is the points of one source in a node.
type set struct {
	count    int
	box      geom.Box
	leastRow uint32
	bins     *outofcore.Bins
}

var emptySet = set{box: geom.EmptyBox(), leastRow: math.MaxUint32}

func newNode(firstItem, endItem int, region geom.Box) *node {
	return &node{firstItem: firstItem, endItem: endItem, region: region, sets: [2]set{emptySet, emptySet}}
}

func newRoot(items int) *node { return newNode(0, items, record.Everywhere) }

func (s *set) add(place *geom.Vec3, row uint32) {
	s.count, s.leastRow = s.count+1, min(s.leastRow, row)
	for axis, x := range place {
		if x < s.box.Min[axis] {
			s.box.Min[axis] = x
		}
		if x > s.box.Max[axis] {
			s.box.Max[axis] = x
		}
	}
}

func (s *set) join(other set) {
	s.count, s.leastRow = s.count+other.count, min(s.leastRow, other.leastRow)
	s.box = joined(s.box, other.box)
}

func (n *node) count() int { return n.sets[0].count + n.sets[1].count }

func (n *node) hasItems() bool { return n.endItem-n.firstItem > 1 }

func (n *node) isLow(place *geom.Vec3, row uint32, source int) bool {
	if n.hasItems() || place[n.axis] == n.plane {
		return int64(row) < n.rows[source]
	}
	return place[n.axis] < n.plane
}

func (n *node) leafOf(place *geom.Vec3, row uint32, source int) *node {
	for n.low != nil {
		if n.isLow(place, row, source) {
			n = n.low
		} else {
			n = n.high
		}
	}
	return n
}

func (n *node) appendLeaves(leaves []*node) []*node {
	if n.low == nil {
		return append(leaves, n)
	}
	return n.high.appendLeaves(n.low.appendLeaves(leaves))
}

// total sums the sets of the leaves into the nodes above them.
func (n *node) total() {
	if n.low == nil {
		return
	}
	n.low.total()
	n.high.total()
	for source := range n.sets {
		n.sets[source] = n.low.sets[source]
		n.sets[source].join(n.high.sets[source])
	}
}

// sampled is a point of a sample.
type sampled struct {
	place  geom.Vec3
	row    uint32
	source int
}

// divide halves a leaf until each new one has at most so many points of a sample. Splits are those of the sources.
func (n *node) divide(sample []sampled, most int, splits [2][]int64) {
	if len(sample) <= most {
		return
	}
	if n.hasItems() {
		middle := (n.firstItem + n.endItem) / 2
		n.low, n.high = newNode(n.firstItem, middle, n.region), newNode(middle, n.endItem, n.region)
		n.rows = [2]int64{splits[0][middle], splits[1][middle]}
	} else {
		n.axis = widestAxis(sample)
		slices.SortFunc(sample, func(a, b sampled) int {
			return cmp.Or(cmp.Compare(a.place[n.axis], b.place[n.axis]), cmp.Compare(a.row, b.row))
		})
		median := sample[len(sample)/2]
		n.plane, n.rows = median.place[n.axis], [2]int64{int64(median.row), int64(median.row)}
		n.low, n.high = newNode(n.firstItem, n.endItem, n.region), newNode(n.firstItem, n.endItem, n.region)
		n.low.region.Max[n.axis], n.high.region.Min[n.axis] = n.plane, n.plane
	}
	low := 0
	for i := range sample {
		if s := sample[i]; n.isLow(&s.place, s.row, s.source) {
			sample[i], sample[low] = sample[low], s
			low++
		}
	}
	n.low.divide(sample[:low], most, splits)
	n.high.divide(sample[low:], most, splits)
}

func widestAxis(sample []sampled) (widest int) {
	size := bulkOf(len(sample), func(i int) geom.Vec3 { return sample[i].place }).Size()
	for axis := range size {
		if size[axis] > size[widest] {
			widest = axis
		}
	}
	return widest
}
