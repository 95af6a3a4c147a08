package neighbors

import (
	"context"
	"math/bits"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// mixed stands for a node whose core points are not known to be in one set.
const mixed = None - 1

// kdSets is a union-find over a tree's core points. Each node connects its halves, and then joins one to the other. So
// cores work on slots of their own, and two nodes that are each all in one set need only one close pair.
type kdSets struct {
	*kdTree
	mostSquare float64
	// parents has None for a slot that is no core point. A parent never comes after its child.
	parents []uint32
	// members has for each node one of its core points if all are in one set, else mixed, or None if it has none.
	members []uint32
	// cores has a bit for each slot of each leaf.
	cores  []uint32
	isCore func(row uint32) bool
}

// labelCPU returns a label for each row, which label sets for those that are in a tree.
func (ix *Index) labelCPU(ctx context.Context, label func(t *kdTree, labels []uint32)) (*device.Array[uint32], error) {
	if err := (memory.Need{Count: ix.Len(), Each: 13, What: "points to label"}).Check(ix.Device().HostMemory); err != nil {
		return nil, err
	}
	labels := memory.Large[uint32](ix.Len())
	if ix.NotFinite > 0 {
		for row := range labels {
			labels[row] = None
		}
	}
	if err := parallel.For(ctx, len(ix.kdTrees), 1, func(item, _, _ int) { label(ix.kdTrees[item], labels) }); err != nil {
		return nil, err
	}
	return device.OnCPU(ix.Device(), labels), ctx.Err()
}

func (ix *Index) connectCPU(ctx context.Context, mostSquare float64, counts *device.Array[uint32], minPoints uint32) (*device.Array[uint32], error) {
	return ix.labelCPU(ctx, func(t *kdTree, firsts []uint32) {
		s := &kdSets{t, mostSquare, memory.Large[uint32](t.root().len()), make([]uint32, len(t.nodes)), make([]uint32, leavesFor(t.root().len())),
			func(row uint32) bool { return counts == nil || counts.Host[row] >= minPoints }}
		s.connect(ctx, 0)
		if ctx.Err() == nil {
			s.writeFirsts(firsts)
		}
	})
}

// writeFirsts gives each row the least one of its set.
func (s *kdSets) writeFirsts(firsts []uint32) {
	leastRows := memory.Large[uint32](len(s.parents))
	for slot, parent := range s.parents {
		if leastRows[slot] = s.rows[slot]; parent != None {
			root := s.parents[parent]
			s.parents[slot], leastRows[root] = root, min(leastRows[root], s.rows[slot])
		}
	}
	s.eachBlock(func(first, end uint32) {
		for slot := first; slot < end; slot++ {
			least := s.parents[slot]
			if least != None {
				least = leastRows[least]
			}
			firsts[s.rows[slot]] = least
		}
	})
}

// eachBlock shares the slots among all cores.
func (t *kdTree) eachBlock(work func(first, end uint32)) {
	n := t.root().len()
	parallel.Do(parallel.Blocks(n, corePoints), func(block int) { work(uint32(block*corePoints), uint32(min(n, (block+1)*corePoints))) })
}

func (s *kdSets) find(slot uint32) uint32 {
	for parents := s.parents; parents[slot] != slot; slot = parents[slot] {
		parents[slot] = parents[parents[slot]]
	}
	return slot
}

func (s *kdSets) unite(a, b uint32) {
	if a, b = s.find(a), s.find(b); a != b {
		s.parents[max(a, b)] = min(a, b)
	}
}

// within returns those of a leaf's slots, as bits, that are in reach of q.
func (t *kdTree) within(leaf *kdNode, slots uint32, q *[3]float64, mostSquare float64) (near uint32) {
	const size = kdLeafSize
	xs, ys, zs := (*[size]float64)(t.columns[0][leaf.first:]), (*[size]float64)(t.columns[1][leaf.first:]), (*[size]float64)(t.columns[2][leaf.first:])
	for ; slots != 0; slots &= slots - 1 {
		i := bits.TrailingZeros32(slots) % size
		near |= uint32(oneIf(Square(q[0]-xs[i], q[1]-ys[i], q[2]-zs[i]) <= mostSquare)) << i
	}
	return near
}

func lowestSlot(leaf *kdNode, slots uint32) uint32 {
	return leaf.first + uint32(bits.TrailingZeros32(slots))
}

func (b *box) girth() float64 {
	return (b.high[0] - b.low[0]) + (b.high[1] - b.low[1]) + (b.high[2] - b.low[2])
}

// connect joins all of a node's core points that are in reach of each other.
func (s *kdSets) connect(ctx context.Context, node uint32) {
	n := &s.nodes[node]
	switch {
	case n.isLeaf():
		s.members[node] = s.connectLeaf(n)
		return
	case n.len() <= corePoints:
		s.connect(ctx, n.left)
		s.connect(ctx, n.left+1)
	default:
		if ctx.Err() == nil {
			parallel.Do(2, func(side int) { s.connect(ctx, n.left+uint32(side)) })
		}
		if ctx.Err() != nil {
			return
		}
	}
	s.joinNodes(n.left, n.left+1)
	s.members[node] = s.common(s.members[n.left], s.members[n.left+1])
}

func (s *kdSets) connectLeaf(leaf *kdNode) (member uint32) {
	var cores uint32
	for slot := leaf.first; slot < leaf.end; slot++ {
		s.parents[slot] = None
		cores |= uint32(oneIf(s.isCore(s.rows[slot]))) << (slot - leaf.first)
	}
	s.cores[leaf.first/kdLeafSize], member = cores, None
	for unreached := cores; unreached != 0; {
		root, reached := lowestSlot(leaf, unreached), unreached&-unreached
		for unreached ^= reached; reached != 0; {
			slot := lowestSlot(leaf, reached)
			s.parents[slot], reached = root, reached&(reached-1)
			if unreached != 0 {
				q := s.place(slot)
				near := s.within(leaf, unreached, &q, s.mostSquare)
				reached, unreached = reached|near, unreached^near
			}
		}
		if member != None {
			root = mixed
		}
		member = root
	}
	return member
}

// common returns what members holds for the points of two nodes together.
func (s *kdSets) common(a, b uint32) uint32 {
	if a == None || b == None || s.areOneSet(a, b) {
		return min(a, b)
	}
	return mixed
}

func (s *kdSets) areOneSet(a, b uint32) bool { return max(a, b) < mixed && s.find(a) == s.find(b) }

// review notices that a node's sets have become one.
func (s *kdSets) review(node uint32) {
	if s.members[node] != mixed {
		return
	}
	n := &s.nodes[node]
	if !n.isLeaf() {
		s.members[node] = s.common(s.members[n.left], s.members[n.left+1])
		return
	}
	cores := s.cores[n.first/kdLeafSize]
	member := lowestSlot(n, cores)
	for root := s.find(member); cores != 0; cores &= cores - 1 {
		if s.find(lowestSlot(n, cores)) != root {
			return
		}
	}
	s.members[node] = member
}

// joinNodes joins the core points of one node to those of another that are in reach.
func (s *kdSets) joinNodes(larger, smaller uint32) {
	a, b := &s.nodes[larger], &s.nodes[smaller]
	if max(s.members[larger], s.members[smaller]) == None || a.gap(&b.box) > s.mostSquare || s.areOneSet(s.members[larger], s.members[smaller]) {
		return
	}
	if a.girth() < b.girth() {
		a, b, larger, smaller = b, a, smaller, larger
	}
	if a.isLeaf() {
		for cores := s.cores[a.first/kdLeafSize]; cores != 0 && !s.areOneSet(s.members[larger], s.members[smaller]); cores &= cores - 1 {
			slot := lowestSlot(a, cores)
			if q := s.place(slot); b.nearest(&q) <= s.mostSquare {
				s.joinPoint(slot, &q, smaller)
			}
		}
		s.review(smaller)
	} else {
		left, right := s.children(a)
		nearer := uint32(oneIf(right.gap(&b.box) < left.gap(&b.box)))
		s.joinNodes(a.left+nearer, smaller)
		s.joinNodes(a.left+1-nearer, smaller)
	}
	s.review(larger)
}

// joinPoint joins the core point at q to those of a node whose box it reaches.
func (s *kdSets) joinPoint(slot uint32, q *[3]float64, node uint32) {
	n, member := &s.nodes[node], s.members[node]
	if member == None || s.areOneSet(slot, member) {
		return
	}
	if n.isLeaf() {
		for near := s.within(n, s.cores[n.first/kdLeafSize], q, s.mostSquare); near != 0; near &= near - 1 {
			if s.unite(slot, lowestSlot(n, near)); member != mixed {
				break
			}
		}
		return
	}
	for child := n.left; child <= n.left+1; child++ {
		if s.nodes[child].nearest(q) <= s.mostSquare {
			s.joinPoint(slot, q, child)
			s.review(child)
		}
	}
}
