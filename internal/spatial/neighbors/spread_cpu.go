package neighbors

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// kdLabels is a tree with a label for each slot, and the least of those for each node.
type kdLabels struct {
	*kdTree
	mostSquare    float64
	labels, least []uint32
}

func (ix *Index) spreadCPU(ctx context.Context, mostSquare float64, labels *device.Array[uint32]) (*device.Array[uint32], error) {
	return ix.labelCPU(ctx, func(t *kdTree, spread []uint32) {
		l := &kdLabels{t, mostSquare, memory.Large[uint32](t.root().len()), make([]uint32, len(t.nodes))}
		t.eachBlock(func(first, end uint32) {
			for slot := first; slot < end; slot++ {
				l.labels[slot] = labels.Host[t.rows[slot]]
			}
		})
		l.findLeast(0)
		_ = parallel.For(ctx, len(t.nodes), corePoints/kdLeafSize, func(_, start, end int) { // labelCPU reports a cancellation
			for node := start; node < end; node++ {
				if leaf := &t.nodes[node]; leaf.isLeaf() {
					l.spreadToLeaf(leaf, spread)
				}
			}
		})
	})
}

func (l *kdLabels) findLeast(node uint32) uint32 {
	n, least := &l.nodes[node], uint32(None)
	if n.isLeaf() {
		for _, label := range l.labels[n.first:n.end] {
			least = min(least, label)
		}
	} else {
		least = min(l.findLeast(n.left), l.findLeast(n.left+1))
	}
	l.least[node] = least
	return least
}

func (l *kdLabels) spreadToLeaf(leaf *kdNode, spread []uint32) {
	var found [kdLeafSize]uint32
	var asking uint32
	for i, label := range l.labels[leaf.first:leaf.end] {
		found[i], asking = label, asking|uint32(oneIf(label == None))<<i
	}
	if asking != 0 {
		l.visit(0, leaf, asking, &found)
	}
	for i, row := range l.rows[leaf.first:leaf.end] {
		spread[row] = found[i]
	}
}

// visit takes the asking points of a leaf down the tree together, as far as nodes are larger than that leaf.
func (l *kdLabels) visit(node uint32, leaf *kdNode, asking uint32, found *[kdLeafSize]uint32) {
	switch n := &l.nodes[node]; {
	case l.least[node] == None || n.gap(&leaf.box) > l.mostSquare:
	case !n.isLeaf() && n.girth() > leaf.girth() && n.farthest(&leaf.low) > l.mostSquare:
		l.visit(n.left, leaf, asking, found)
		l.visit(n.left+1, leaf, asking, found)
	default:
		for ; asking != 0; asking &= asking - 1 {
			slot := lowestSlot(leaf, asking)
			q := l.place(slot)
			found[slot-leaf.first] = l.leastNear(node, &q, found[slot-leaf.first])
		}
	}
}

// leastNear returns the least of a label and those of a node's points that are in reach of q.
func (l *kdLabels) leastNear(node uint32, q *[3]float64, least uint32) uint32 {
	n := &l.nodes[node]
	if l.least[node] >= least || n.nearest(q) > l.mostSquare {
		return least
	}
	if !n.isLeaf() {
		return l.leastNear(n.left+1, q, l.leastNear(n.left, q, least))
	}
	for slot := n.first; slot < n.end; slot++ {
		if l.labels[slot] < least && l.square(slot, q) <= l.mostSquare {
			least = l.labels[slot]
		}
	}
	return least
}
