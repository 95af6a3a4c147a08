package grid

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// tileBits gives the width of a tile: 2^tileBits cells.
const tileBits = 6

// Pyramid is a grid's levels of detail. A cell of level n is 2^n voxels wide, and cell (0,0,0) starts at the grid's
// First. Each level is sorted by Morton code, so the cells of a tile, and those of each of its octants, are adjacent.
type Pyramid struct {
	// rows holds the grid's row of each cell of level 0.
	rows *device.Array[uint32]
	// levels ends with the first that fits one tile.
	levels []pyramidLevel
}

type pyramidLevel struct {
	// The Morton codes are in keys on cpu. On a GPU they are in low and, if they need more than 32 bits, high.
	keys      []uint64
	low, high *device.Array[uint32]
	// children holds where each cell's children start in the level below, and then their number. Level 0 has none.
	children *device.Array[uint32]
	len      int
}

// NewPyramid builds the pyramid of a grid that is not empty, and no wider than a tree allows.
func NewPyramid(ctx context.Context, grid *Grid) (*Pyramid, error) {
	if err := grid.Cells.Check(); err != nil {
		return nil, err
	}
	depth := bits.Len32(uint32(slices.Max(grid.Extent[:]) - 1))
	p := &Pyramid{levels: make([]pyramidLevel, 1+max(0, depth-tileBits))}
	build := p.buildGPU
	if grid.Cells.Device.GPU == nil {
		build = p.buildCPU
	}
	if err := build(ctx, grid, depth); err != nil {
		return nil, err
	}
	return p, nil
}

// Top returns the level of the root tile.
func (p *Pyramid) Top() int { return len(p.levels) - 1 }

// Close frees the pyramid.
func (p *Pyramid) Close() {
	p.rows.Close()
	for _, level := range p.levels {
		level.low.Close()
		level.high.Close()
		level.children.Close()
	}
}

// Merge says how a cell's word follows from those of its children. Words of 0 take no part, unless all are 0.
// wgsl/grid/pyramid_merge.wgsl has the same numbers.
type Merge uint32

const (
	// Blend takes the rounded mean of each of the four bytes.
	Blend Merge = iota
	// Vote takes the most common word; of equally common ones, the first.
	Vote
)

// Levels holds a word for each cell of each level of a pyramid.
type Levels []*device.Array[uint32]

// Close frees the words.
func (l Levels) Close() {
	for _, words := range l {
		words.Close()
	}
}

// Spread carries a word for each of the grid's rows up through the levels.
func (p *Pyramid) Spread(ctx context.Context, words *device.Array[uint32], merge Merge) (Levels, error) {
	base, err := reduce.Take(ctx, reduce.Column[uint32]{Array: words, Width: 1}, p.rows)
	if err != nil {
		return nil, err
	}
	spread := p.spreadGPU
	if words.Device.GPU == nil {
		spread = p.spreadCPU
	}
	above, err := spread(ctx, base, merge)
	if err != nil {
		base.Close()
		return nil, err
	}
	return append(Levels{base}, above...), nil
}

// Tile is a cube of cells of one level.
type Tile struct {
	Level int
	// Corner is its lowest voxel, counted from the grid's First.
	Corner [3]int
	// Cells holds i, j, k and 0 for each cell, counted from the corner.
	Cells []uint8
	Words []uint32
	// Children counts the cells of the tile in each octant, one level down.
	Children [8]int
}

// octantStarts holds where each of a tile's octants starts in a level, and then where the last ends.
type octantStarts [9]uint32

// tileRows is what a device finds of a tile.
type tileRows struct {
	// keys holds at least the low 3*tileBits bits of each cell's Morton code.
	keys, words []uint32
	below       octantStarts
}

// Tile reads the tile that a path of octants leads to from the root. It may have no cells.
func (p *Pyramid) Tile(ctx context.Context, levels Levels, path []uint8) (Tile, error) {
	tile := Tile{Level: p.Top() - len(path)}
	if tile.Level < 0 {
		return Tile{}, fmt.Errorf("the tile lies %d levels below the root, but there are only %d", len(path), p.Top())
	}
	var prefix uint64
	for step, octant := range path {
		prefix = prefix<<3 | uint64(octant)
		for axis := range tile.Corner {
			tile.Corner[axis] |= int(octant>>axis&1) << (tileBits + p.Top() - 1 - step)
		}
	}
	find := p.tileGPU
	if p.rows.Device.GPU == nil {
		find = p.tileCPU
	}
	rows, err := find(ctx, levels[tile.Level], tile.Level, prefix)
	if err != nil {
		return Tile{}, err
	}
	tile.Cells, tile.Words = make([]uint8, 4*len(rows.keys)), rows.words
	for i, key := range rows.keys {
		tile.Cells[4*i], tile.Cells[4*i+1], tile.Cells[4*i+2] = everyThirdBit(key), everyThirdBit(key>>1), everyThirdBit(key>>2)
	}
	for octant := range tile.Children {
		tile.Children[octant] = int(rows.below[octant+1] - rows.below[octant])
	}
	return tile, nil
}

// everyThirdBit packs bits 0, 3, ... 15.
func everyThirdBit(key uint32) uint8 {
	key &= 0o111111
	key = (key | key>>2 | key>>4) & 0o7007
	return uint8(key|key>>6) & 0o77
}
