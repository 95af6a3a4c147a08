package grid

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

func (p *Pyramid) buildCPU(ctx context.Context, grid *Grid, depth int) error {
	dev := grid.Cells.Device
	keys, rows, err := grid.sortCellsCPU(ctx, 3*depth, prim.Morton)
	if err != nil {
		return err
	}
	p.rows, p.levels[0] = device.OnCPU(dev, rows), pyramidLevel{keys: keys, len: len(keys)}
	for level := range p.Top() {
		parents, starts, err := parentsOfCPU(ctx, keys, 3)
		if err != nil {
			return err
		}
		keys, p.levels[level+1] = parents, pyramidLevel{keys: parents, children: device.OnCPU(dev, starts), len: len(parents)}
	}
	return nil
}

func (p *Pyramid) spreadCPU(ctx context.Context, below *device.Array[uint32], merge Merge) (above Levels, err error) {
	mergeChildren := [...]func([]uint32) uint32{Blend: blend, Vote: vote}[merge]
	for _, level := range p.levels[1:] {
		words, starts := make([]uint32, level.len), level.children.Host
		if err := parallel.For(ctx, level.len, blockSize, func(_, first, end int) {
			for cell := first; cell < end; cell++ {
				words[cell] = mergeChildren(below.Host[starts[cell]:starts[cell+1]])
			}
		}); err != nil {
			return nil, err
		}
		below = device.OnCPU(below.Device, words)
		above = append(above, below)
	}
	return above, nil
}

func blend(children []uint32) (mean uint32) {
	var sums [4]uint32
	var count uint32
	for _, word := range children {
		count += min(word, 1)
		for i := range sums {
			sums[i] += word >> (8 * i) & 0xff
		}
	}
	for i, sum := range sums {
		mean |= (sum + count/2) / max(count, 1) << (8 * i)
	}
	return mean
}

func vote(children []uint32) (winner uint32) {
	most := 0
	for i, word := range children {
		votes := 0
		for _, other := range children[i:] {
			if other == word {
				votes++
			}
		}
		if word != 0 && votes > most {
			winner, most = word, votes
		}
	}
	return winner
}

func (p *Pyramid) tileCPU(ctx context.Context, words *device.Array[uint32], level int, prefix uint64) (rows tileRows, err error) {
	find := func(level, octantBits int) (starts octantStarts) {
		for octant := range starts {
			start, _ := slices.BinarySearch(p.levels[level].keys, (prefix<<3+uint64(octant))<<octantBits)
			starts[octant] = uint32(start)
		}
		return starts
	}
	own := find(level, 3*(tileBits-1))
	if level > 0 {
		rows.below = find(level-1, 3*tileBits)
	}
	rows.keys, rows.words = make([]uint32, own[8]-own[0]), slices.Clone(words.Host[own[0]:own[8]])
	for i, key := range p.levels[level].keys[own[0]:own[8]] {
		rows.keys[i] = uint32(key)
	}
	return rows, ctx.Err()
}
