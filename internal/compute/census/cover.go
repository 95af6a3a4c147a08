package census

import (
	"iter"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

const (
	// The finest cells are 2^-fineBits wide, so those of coordinates below farthest have an int64 index.
	fineBits, farthest = 24, 1 << 38
	// A cover has 2^slotBits slots, and keeps half of them empty.
	slotBits   = 14
	mostBlocks = 1 << slotBits / 2
	// With pointsPerCell on average, hardly a cell of covered ground is empty by chance.
	pointsPerCell = 10
)

// block is 8 by 8 cells, with a bit for each that holds a point.
type block struct {
	x, y  int64
	cells uint64
}

// cover is the set of square cells that hold points, as a hash table of blocks. The cells double in width whenever it is full.
type cover struct {
	// level is how often they have doubled.
	level          uint
	points, blocks int
	slots          *[1 << slotBits]block
}

func newCover() *cover { return &cover{slots: new([1 << slotBits]block)} }

func addToCover[T float32 | float64](c *cover, values []T, dims int) {
	if dims < 2 {
		return
	}
	last := &block{x: math.MaxInt64}
	for at := 0; at+1 < len(values); at += dims {
		x, y, z := float64(values[at]), float64(values[at+1]), float64(values[at+dims-1])
		if !(x < farthest && x > -farthest && y < farthest && y > -farthest && z*0 == 0) {
			continue
		}
		c.points++
		column, row := int64(x*(1<<fineBits))>>(c.level&63), int64(y*(1<<fineBits))>>(c.level&63)
		if last.x == column>>3 && last.y == row>>3 {
			last.cells |= bitOf(column, row)
		} else if last = c.set(column, row); c.blocks > mostBlocks {
			c.fit()
			last = &block{x: math.MaxInt64}
		}
	}
}

func bitOf(column, row int64) uint64 { return 1 << (row&7<<3 | column&7) }

// set marks a cell, and returns its block.
func (c *cover) set(column, row int64) *block {
	x, y := column>>3, row>>3
	for slot := (uint64(x)*0x9e3779b97f4a7c15 + uint64(y)*0xc2b2ae3d27d4eb4f) >> (64 - slotBits); ; slot++ {
		b := &c.slots[slot%(1<<slotBits)]
		if b.cells == 0 {
			b.x, b.y = x, y
			c.blocks++
		}
		if b.x == x && b.y == y {
			b.cells |= bitOf(column, row)
			return b
		}
	}
}

// cells yields the column and row of each that holds a point.
func (c *cover) cells() iter.Seq2[int64, int64] {
	slots := c.slots
	return func(yield func(int64, int64) bool) {
		for _, b := range slots {
			for rest := b.cells; rest != 0; rest &= rest - 1 {
				if bit := int64(bits.TrailingZeros64(rest)); !yield(b.x<<3|bit&7, b.y<<3|bit>>3) {
					return
				}
			}
		}
	}
}

func (c *cover) coarsen(levels uint) {
	cells := c.cells()
	c.level, c.blocks, c.slots = c.level+levels, 0, new([1 << slotBits]block)
	for column, row := range cells {
		c.set(column>>levels, row>>levels)
	}
}

func (c *cover) fit() {
	for c.blocks > mostBlocks {
		c.coarsen(1)
	}
}

func (c *cover) merge(other *cover) {
	if c.points += other.points; c.level < other.level {
		c.coarsen(other.level - c.level)
	}
	for column, row := range other.cells() {
		c.set(column>>(c.level-other.level), row>>(c.level-other.level))
		c.fit()
	}
}

func (c *cover) count() (cells int) {
	for _, b := range c.slots {
		cells += bits.OnesCount64(b.cells)
	}
	return cells
}

// isScattered reports whether most cells have no neighbour, as when points are stacked on a lattice of wider cells.
func (c *cover) isScattered() bool {
	doubled := 0
	for _, b := range c.slots {
		pairs := b.cells | b.cells>>1
		doubled += bits.OnesCount64((pairs | pairs>>8) & 0x0055005500550055)
	}
	return 2*c.count() < 3*doubled
}

// area coarsens the cells until they are well filled, and adds up their parts within the points' box.
func (c *cover) area(box geom.Box) float64 {
	const aroundZero = 4 // Cells that meet there never merge.
	for c.count() > max(aroundZero, c.points/pointsPerCell) {
		c.coarsen(1)
	}
	for wasScattered := c.isScattered(); wasScattered && c.count() > aroundZero; c.coarsen(1) {
		wasScattered = c.isScattered() // One more step closes the last gaps.
	}
	width := math.Ldexp(1, int(c.level)-fineBits)
	inside := func(index int64, axis int) float64 {
		return max(0, min(float64(index+1)*width, box.Max[axis])-max(float64(index)*width, box.Min[axis]))
	}
	// Cells are counted by their shape, since a sum in the table's order would round differently from run to run.
	shapes := map[float64]int{}
	for column, row := range c.cells() {
		shapes[inside(column, 0)*inside(row, 1)]++
	}
	area := 0.
	for _, each := range slices.Sorted(maps.Keys(shapes)) {
		area += each * float64(shapes[each])
	}
	return area
}
