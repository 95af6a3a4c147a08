package bvh

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/parallel"
)

// fanOut is how many float32 an AVX2 register holds.
const fanOut = 8

// wideNode is a node of the tree that rays walk on the host. It stands for a few levels of the binary one.
type wideNode struct {
	// planes holds each axis's low and high side of each child. A missing child's box is inside out.
	planes   [3][2][fanOut]float32
	children [fanOut]uint32
}

// branch is a subtree of the binary tree, over the triangles from first to last.
type branch struct {
	box               *box
	link, first, last uint32
}

func (b *branch) len() int { return int(b.last-b.first) + 1 }

// family is the branches that become the children of one wide node.
type family struct {
	members [fanOut]branch
	count   int
}

// open puts the two halves of a member in its place.
func (f *family) open(nodes []node, member int) {
	whole := f.members[member]
	n := &nodes[whole.link]
	middle := n.children[0] &^ leaf // see split
	f.members[member] = branch{&n.boxes[0], n.children[0], whole.first, middle}
	f.members[f.count] = branch{&n.boxes[1], n.children[1], middle + 1, whole.last}
	f.count++
}

// gather opens a branch, and then its largest parts while there is room. A part that would fit in one node is opened
// only if all its triangles fit here, since two half-empty nodes are worse than a full one.
func (f *family) gather(nodes []node, top branch) {
	f.members[0], f.count = top, 1
	for next := 0; next >= 0; {
		f.open(nodes, next)
		next = -1
		largest, room := float32(-1), fanOut-f.count
		for i := 0; i < f.count && room > 0; i++ {
			if m := &f.members[i]; m.link < leaf && (m.len() > fanOut || m.len()-1 <= room) {
				if area := m.box.halfArea(); area > largest {
					next, largest = i, area
				}
			}
		}
	}
}

// widen collapses the binary tree. It counts first, so that subtrees can be written side by side into one array.
func (t *Tree) widen(ctx context.Context) {
	if len(t.nodes) == 0 {
		t.mostPending = 1
		return
	}
	root, sizes := branch{last: uint32(len(t.nodes))}, make([]uint32, len(t.nodes))
	if t.mostPending = t.countWide(ctx, root, sizes); ctx.Err() == nil {
		t.wide = make([]wideNode, sizes[0])
		t.fillWide(ctx, root, sizes, 0)
	}
}

// countWide notes in sizes how many wide nodes a branch becomes, and returns how many links a walk of it may hold.
func (t *Tree) countWide(ctx context.Context, top branch, sizes []uint32) (mostPending int) {
	if top.link >= leaf {
		return 1
	}
	if sizes[top.link] = 1; top.len() <= fanOut {
		return top.len()
	}
	var f family
	f.gather(t.nodes, top)
	if top.len() > blockSize {
		members, pending := f.members, [fanOut]int{}
		_ = parallel.For(ctx, f.count, 1, func(i, _, _ int) { pending[i] = t.countWide(ctx, members[i], sizes) }) // widen asks ctx
		mostPending = slices.Max(pending[:])
	} else {
		for _, member := range f.members[:f.count] {
			mostPending = max(mostPending, t.countWide(ctx, member, sizes))
		}
	}
	for _, member := range f.members[:f.count] {
		if member.link < leaf {
			sizes[top.link] += sizes[member.link]
		}
	}
	return f.count - 1 + mostPending
}

// fillWide writes a branch's wide nodes from the given index on.
func (t *Tree) fillWide(ctx context.Context, top branch, sizes []uint32, index uint32) {
	if top.link >= leaf {
		return
	}
	var f family
	f.gather(t.nodes, top)
	n, free, inf := &t.wide[index], index+1, float32(math.Inf(1))
	missing := box{{inf, inf, inf}, {-inf, -inf, -inf}}
	for i := range fanOut {
		b, link := f.members[i].box, f.members[i].link
		if i >= f.count {
			b = &missing
		} else if link < leaf {
			link, free = free, free+sizes[link]
		}
		n.children[i] = link
		for axis := range 3 {
			n.planes[axis][0][i], n.planes[axis][1][i] = b[0][axis], b[1][axis]
		}
	}
	if top.len() > blockSize {
		members := f.members
		_ = parallel.For(ctx, f.count, 1, func(i, _, _ int) { t.fillWide(ctx, members[i], sizes, n.children[i]) }) // buildCPU asks ctx
	} else if top.len() > fanOut {
		for i, member := range f.members[:f.count] {
			t.fillWide(ctx, member, sizes, n.children[i])
		}
	}
}
