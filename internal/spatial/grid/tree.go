package grid

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

const (
	// MaxLevels is the height at which a path from the root, six bits a level, fills a key.
	MaxLevels = 10
	// NodeWords is the length of a node: the low and high word of its mask, its first child, and a spare word.
	NodeWords = 4

	levelBits = 6
	// MostAcross is the most voxels along an axis that rays can cross.
	MostAcross = 1 << (2 * MaxLevels)
	// treeBytes is what a voxel takes of the host while the tree is built there.
	treeBytes = 40
)

// Tree is the 64-tree of a grid, laid out as wgsl/lib/tree.wgsl describes. Its cell (0,0,0) is the grid's First.
type Tree struct {
	// Nodes holds the leaves, then each level above them, and last the root.
	Nodes *device.Array[uint32]
	// Rows holds, for each child of a leaf, that voxel's row in the grid.
	Rows   *device.Array[uint32]
	Levels int
}

// Root returns the index of the root node.
func (t *Tree) Root() int { return t.Nodes.Len/NodeWords - 1 }

// ChildBit returns the bit of the child that holds a cell, in a node whose children are 2^shift cells wide.
func ChildBit(x, y, z int32, shift uint) uint {
	return uint(x>>shift&3 | y>>shift&3<<2 | z>>shift&3<<4)
}

// LeastCastable returns the smallest size at which rays can cross the grid of points that span a length.
func LeastCastable(length float64) float64 { return length / (MostAcross - 2) }

// TooWide is the error for a grid of a smaller size.
func TooWide(across float64, remedy string) error {
	return fmt.Errorf("%w: the grid is %.10g voxels wide, but rays can cross at most %d; %s", gpu.ErrTooLarge, across, MostAcross, remedy)
}

// Tree returns the tree of a grid that is not empty, building it the first time. The grid owns it.
func (g *Grid) Tree(ctx context.Context) (*Tree, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if err := g.Cells.Check(); err != nil || g.tree != nil {
		return g.tree, err
	}
	widest := slices.Max(g.Extent[:])
	tree := &Tree{Levels: max(1, (bits.Len32(uint32(widest-1))+1)/2)}
	if tree.Levels > MaxLevels {
		return nil, TooWide(float64(widest), fmt.Sprintf("use a size of at least %g", cells.SizeAbove(LeastCastable(g.Size*float64(widest)))))
	}
	build := buildTreeGPU
	if dev := g.Cells.Device; dev.GPU == nil {
		if err := (memory.Need{Count: g.Cells.Len / 3, Each: treeBytes, What: "voxels' tree", Remedy: memory.Say("use a larger size")}).Check(dev.HostMemory); err != nil {
			return nil, err
		}
		build = buildTreeCPU
	}
	if err := build(ctx, g, tree); err != nil {
		return nil, err
	}
	g.tree = tree
	return tree, nil
}
