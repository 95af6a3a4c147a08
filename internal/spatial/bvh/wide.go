package bvh

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/parallel"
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

// isPack reports whether the branch's triangles can be tested at once, which makes it a leaf of the wide tree.
func (b *branch) isPack() bool { return b.len() <= fanOut }

// pack returns the link to a pack. With maxTriangles, it takes all 32 bits.
func (b *branch) pack() uint32 { return leaf | b.first*fanOut | (b.last - b.first) }

func (t *Tree) unpack(link uint32) []Triangle {
	return t.triangles[(link-leaf)/fanOut:][:link%fanOut+1]
}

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
// only if its packs are likely to fit here, since two half-empty nodes are worse than a full one.
func (f *family) gather(nodes []node, top branch) {
	const usualPack, oneNode = 6, 40 // triangles
	f.members[0], f.count = top, 1
	for next := 0; next >= 0; {
		f.open(nodes, next)
		next = -1
		largest := float32(-1)
		for i := 0; i < f.count && f.count < fanOut; i++ {
			if m := &f.members[i]; !m.isPack() && (m.len() > oneNode || m.len() <= usualPack*(fanOut-f.count+1)) {
				if area := m.box.halfArea(); area > largest {
					next, largest = i, area
				}
			}
		}
	}
}

// widen collapses the binary tree. It counts first, so that subtrees can be written side by side into one array.
func (t *Tree) widen(ctx context.Context) {
	root, sizes := branch{last: uint32(len(t.nodes))}, make([]uint32, len(t.nodes))
	if t.mostPending = t.countWide(ctx, root, sizes); root.isPack() {
		t.wideRoot = root.pack()
	} else if ctx.Err() == nil {
		if t.wide = make([]wideNode, sizes[0]); t.Slender {
			t.capsules = make([]capsuleNode, sizes[0])
		}
		t.fillWide(ctx, root, sizes, 0)
	}
}

// countWide notes in sizes how many wide nodes a branch becomes, and returns how many links a walk of it may hold.
func (t *Tree) countWide(ctx context.Context, top branch, sizes []uint32) (mostPending int) {
	if top.isPack() {
		return 1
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
	sizes[top.link] = 1
	for _, member := range f.members[:f.count] {
		if !member.isPack() {
			sizes[top.link] += sizes[member.link]
		}
	}
	return f.count - 1 + mostPending
}

// fillWide writes a branch's wide nodes from the given index on. If the soup is slender, it returns the branch's capsule.
func (t *Tree) fillWide(ctx context.Context, top branch, sizes []uint32, index uint32) (around capsule) {
	if top.isPack() {
		if t.Slender {
			around = capsuleOfTriangles(t.triangles[top.first : top.last+1])
		}
		return around
	}
	var f family
	f.gather(t.nodes, top)
	n, free, inf := &t.wide[index], index+1, float32(math.Inf(1))
	missing := box{{inf, inf, inf}, {-inf, -inf, -inf}}
	for i, member := range f.members {
		switch {
		case i >= f.count:
			member.box = &missing
		case member.isPack():
			n.children[i] = member.pack()
		default:
			n.children[i], free = free, free+sizes[member.link]
		}
		for axis := range 3 {
			n.planes[axis][0][i], n.planes[axis][1][i] = member.box[0][axis], member.box[1][axis]
		}
	}
	var parts [fanOut]capsule
	if top.len() > blockSize {
		members, shared := f.members, parts
		_ = parallel.For(ctx, f.count, 1, func(i, _, _ int) { shared[i] = t.fillWide(ctx, members[i], sizes, n.children[i]) }) // buildCPU asks ctx
		parts = shared
	} else {
		for i, member := range f.members[:f.count] {
			parts[i] = t.fillWide(ctx, member, sizes, n.children[i])
		}
	}
	if t.Slender {
		for i := range f.count {
			t.capsules[index].set(i, &parts[i])
		}
		around = capsuleOfCapsules(parts[:f.count])
	}
	return around
}
