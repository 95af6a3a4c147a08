package neighbors

import (
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const kdLeafSize = 16

// kdTree is the index of one item on cpu. A slot is a point's place in the tree's order.
type kdTree struct {
	// columns hold x, y and z by slot. Only the last leaf may have slots to spare, and those hold NaN and None.
	columns [3][]float64
	rows    []uint32
	// nodes start with the root, which is there even if the item is empty.
	nodes []kdNode
}

// kdNode fills one cache line.
type kdNode struct {
	box
	// Its points have the slots from first up to end.
	first, end uint32
	leastRow   uint32
	// Its children are the nodes left and left+1. A leaf has 0.
	left uint32
}

func (t *kdTree) root() *kdNode { return &t.nodes[0] }

func (t *kdTree) children(n *kdNode) (left, right *kdNode) {
	return &t.nodes[n.left], &t.nodes[n.left+1]
}

func (t *kdTree) place(slot uint32) [3]float64 {
	return [3]float64{t.columns[0][slot], t.columns[1][slot], t.columns[2][slot]}
}

func (t *kdTree) square(slot uint32, q *[3]float64) float64 {
	return Square(q[0]-t.columns[0][slot], q[1]-t.columns[1][slot], q[2]-t.columns[2][slot])
}

func (n *kdNode) isLeaf() bool { return n.left == 0 }

func (n *kdNode) len() int { return int(n.end - n.first) }

// box bounds some points. Rounding is monotonic, so its measures hold exactly for the Square of each.
type box struct{ low, high [3]float64 }

func emptyBox() box {
	inf := math.Inf(1)
	return box{[3]float64{inf, inf, inf}, [3]float64{-inf, -inf, -inf}}
}

func (b *box) join(other *box) {
	for axis := range b.low {
		b.low[axis], b.high[axis] = min(b.low[axis], other.low[axis]), max(b.high[axis], other.high[axis])
	}
}

// positiveMax is max(a, b, 0) for numbers. It compares their bits, since Go's max is slow on floats.
func positiveMax(a, b float64) float64 {
	return math.Float64frombits(uint64(max(int64(math.Float64bits(a)), int64(math.Float64bits(b)), 0)))
}

// nearest returns the least square from q to the box.
func (b *box) nearest(q *[3]float64) float64 {
	return Square(positiveMax(b.low[0]-q[0], q[0]-b.high[0]), positiveMax(b.low[1]-q[1], q[1]-b.high[1]), positiveMax(b.low[2]-q[2], q[2]-b.high[2]))
}

// farthest returns the greatest square from q to the box.
func (b *box) farthest(q *[3]float64) float64 {
	return Square(positiveMax(q[0]-b.low[0], b.high[0]-q[0]), positiveMax(q[1]-b.low[1], b.high[1]-q[1]), positiveMax(q[2]-b.low[2], b.high[2]-q[2]))
}

// gap returns the least square from one box to another.
func (b *box) gap(other *box) float64 {
	return Square(
		positiveMax(b.low[0]-other.high[0], other.low[0]-b.high[0]),
		positiveMax(b.low[1]-other.high[1], other.low[1]-b.high[1]),
		positiveMax(b.low[2]-other.high[2], other.low[2]-b.high[2]))
}

func isFinite(p [3]float64) bool { return !math.IsNaN(p[0]*0 + p[1]*0 + p[2]*0) }

// placesOf returns what reads a row of coordinates of either type.
func placesOf(t record.Type, values []byte) func(row int) [3]float64 {
	if t == record.Float64 {
		xyz := device.Reinterpret[float64](values)
		return func(row int) [3]float64 { return [3]float64(xyz[3*row:]) }
	}
	xyz := device.Reinterpret[float32](values)
	return func(row int) [3]float64 {
		return [3]float64{float64(xyz[3*row]), float64(xyz[3*row+1]), float64(xyz[3*row+2])}
	}
}

// oneIf compiles without a branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
