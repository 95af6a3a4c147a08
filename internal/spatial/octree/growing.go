package octree

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

const (
	// A node takes fewPoints however dense they are, and no more at all once it has mostPoints.
	fewPoints, mostPoints = leafPoints / 64, 4 * leafPoints
	// A set of occupied cells has 2^setBits bits. A larger grid is hashed, so a few of its points go down a level early.
	setBits = 18
	// mostSets bounds the memory. Those that have long been unused are forgotten, which can only make a node denser.
	mostSets = 4096
)

// Growing is an octree that takes its points a block at a time. It keeps no points, only what its nodes have taken.
//
// A node takes all that reaches it until that would make it too large, or too dense for its grid.
// From then on it takes the first point of each empty cell, and hands the others down.
type Growing struct {
	// IsSample lets a node be of any density. A sample is often clumps, each of which would get a chain of small nodes.
	IsSample bool

	gridBits int32
	nodes    map[Key]*growingNode
	// withSets are the nodes that know their occupied cells.
	withSets         []*growingNode
	blocks, mostSets int
}

type growingNode struct {
	count    int
	isSplit  bool
	occupied cellSet
	// lastBlock is the number of the latest that reached it.
	lastBlock int
}

var unplaced = bytes.Repeat([]byte{noLevel}, 4096)

// NewGrowing returns a tree without points.
func NewGrowing(s Space) *Growing {
	return &Growing{gridBits: s.gridBits(), nodes: map[Key]*growingNode{}, mostSets: mostSets}
}

// Add gives each point of a sorted block its node. The tree follows from the blocks and their order alone.
func (g *Growing) Add(b *Block) {
	g.blocks++
	g.forget()
	b.levels = parallel.Reuse(b.levels, b.inside)
	for stretch := range slices.Chunk(b.levels, len(unplaced)) {
		copy(stretch, unplaced)
	}
	g.place(Key{}, b.codes[:b.inside], b.firsts, b.levels)
}

func (g *Growing) forget() {
	if len(g.withSets) < g.mostSets*3/4 {
		return
	}
	slices.SortStableFunc(g.withSets, func(a, b *growingNode) int { return b.lastBlock - a.lastBlock })
	for n := len(g.withSets); n > g.mostSets/2 && g.withSets[n-1].lastBlock < g.blocks-2; n-- {
		g.withSets[n-1].occupied, g.withSets = nil, g.withSets[:n-1]
	}
}

// place is given all of a block's points in a node's cube. Those that have a level already still occupy their cells.
func (g *Growing) place(key Key, codes []Code, firsts, levels []uint8) {
	arriving := bytes.Count(levels, []byte{noLevel})
	if arriving == 0 {
		return
	}
	n := g.nodes[key]
	if n == nil {
		n = new(growingNode)
		g.nodes[key] = n
	}
	n.lastBlock = g.blocks
	own, cellLevel := uint8(key.Level), min(key.Level+g.gridBits, CodeLevels)
	if after := n.count + arriving; key.Level == CodeLevels ||
		!n.isSplit && (after <= fewPoints || after <= leafPoints && (g.IsSample || arriving <= mostPerCell*countCells(firsts, cellLevel))) {
		takeAll(levels, own)
		n.count = after
		return
	}
	if n.isSplit = true; n.occupied == nil && len(g.withSets) < g.mostSets {
		n.occupied, g.withSets = make(cellSet, 1<<setBits/64), append(g.withSets, n)
	}
	if n.count < leafPoints || n.occupied != nil && n.count < mostPoints {
		shift, cells, spread, unused := below(cellLevel), uint32(1)<<(3*g.gridBits)-1, uint32(1), 0
		if 3*g.gridBits > setBits {
			spread, unused = 0x9e3779b1, 32-setBits
		}
		for start := 0; start < len(firsts); start += 64 {
			for marks := markUpTo(firsts[start:], cellLevel); marks != 0; marks &= marks - 1 {
				i := start + bits.TrailingZeros64(marks)
				if n.occupied == nil || n.occupied.add(uint32(codes[i]>>shift)&cells*spread>>unused) {
					n.count, levels[i] = n.count+int(levels[i]>>7), min(levels[i], own)
				}
			}
		}
	}
	for len(codes) > 0 {
		count := countAlike(codes, key.Level+1)
		g.place(key.Child(int(codes[0]>>below(key.Level+1)&7)), codes[:count], firsts[:count], levels[:count])
		codes, firsts, levels = codes[count:], firsts[count:], levels[count:]
	}
}
