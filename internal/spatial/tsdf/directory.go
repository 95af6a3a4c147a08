package tsdf

import (
	"cmp"
	"slices"
)

// Block is the coordinates of a block, in blocks from the origin.
type Block [3]int32

// Compare gives the canonical order: by z, then y, then x.
func (b Block) Compare(other Block) int {
	switch {
	case b[2] != other[2]:
		return cmp.Compare(b[2], other[2])
	case b[1] != other[1]:
		return cmp.Compare(b[1], other[1])
	}
	return cmp.Compare(b[0], other[0])
}

func (b Block) inRange() bool {
	return min(b[0], b[1], b[2]) > -MaxBlock && max(b[0], b[1], b[2]) < MaxBlock
}

func (b Block) hash() uint32 {
	h := uint32(b[0])*0x9e3779b1 + uint32(b[1])*0x85ebca77 + uint32(b[2])*0xc2b2ae3d
	h = (h ^ h>>15) * 0x2c1b3c6d
	return h ^ h>>13
}

// Directory numbers blocks in the order in which they are added. That number is a block's slot.
type Directory struct {
	// Blocks holds the block in each slot. It is not to be changed.
	Blocks []Block

	table []entry // a power of two of them, at most half of which are in use
}

type entry struct {
	block Block
	next  int32 // the slot plus one, or 0 if the entry is free
}

// Len returns the number of blocks.
func (d *Directory) Len() int { return len(d.Blocks) }

// Find returns a block's slot, or -1.
func (d *Directory) Find(b Block) int {
	if len(d.table) == 0 {
		return -1
	}
	return int(d.entryFor(b).next) - 1
}

// Order returns the slots in the canonical order of their blocks.
func (d *Directory) Order() []uint32 {
	order := make([]uint32, d.Len())
	for slot := range order {
		order[slot] = uint32(slot)
	}
	slices.SortFunc(order, func(a, b uint32) int { return d.Blocks[a].Compare(d.Blocks[b]) })
	return order
}

// empty keeps the memory.
func (d *Directory) empty() {
	clear(d.table)
	d.Blocks = d.Blocks[:0]
}

func (d *Directory) entryFor(b Block) *entry {
	mask := uint32(len(d.table) - 1)
	for at := b.hash(); ; at++ {
		if e := &d.table[at&mask]; e.next == 0 || e.block[0] == b[0] && e.block[1] == b[1] && e.block[2] == b[2] {
			return e
		}
	}
}

// Insert returns a block's slot, which is the next one if the block is new.
func (d *Directory) Insert(b Block) int {
	if 2*d.Len() >= len(d.table) {
		d.table = make([]entry, max(2*len(d.table), 256))
		for slot, known := range d.Blocks {
			*d.entryFor(known) = entry{known, int32(slot + 1)}
		}
	}
	e := d.entryFor(b)
	if e.next == 0 {
		d.Blocks = append(d.Blocks, b)
		*e = entry{b, int32(d.Len())}
	}
	return int(e.next) - 1
}
