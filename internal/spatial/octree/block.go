package octree

import (
	"context"
	"math"
	"math/bits"
	"sort"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// noLevel is that of a point that no node has taken.
const noLevel = 255

// Block is some consecutive points on their way into a Growing tree. One may be used again for the next.
type Block struct {
	// Finite counts those that will be in a node. Of these, Strays lie outside the cube, and the root takes them.
	Finite, Strays int
	// IsSortedOnGPU says where Sort ran.
	IsSortedOnGPU bool

	// codes are sorted, and rows has the place of each in the block. The first so many are inside the cube.
	codes  []Code
	rows   []uint32
	inside int
	// firsts has the level of the largest cube in which a point comes before all others of the block.
	firsts []uint8
	levels []uint8

	spareRows []uint32
}

// Sort starts a block with its points' codes, which it overwrites. It sorts on the host if the device is nil,
// has no room or is lost, with the same result.
func (b *Block) Sort(ctx context.Context, dev *gpu.Device, codes []Code) (err error) {
	// Only the bits that differ are sorted. The two values above them stand for points without a place.
	all, some, notFinite := ^Code(0), Code(0), 0
	b.Strays = 0
	for _, code := range codes {
		switch {
		case code < Stray:
			all, some = all&code, some|code
		case code == Stray:
			b.Strays++
		default:
			notFinite++
		}
	}
	b.Finite, b.inside = len(codes)-notFinite, len(codes)-b.Strays-notFinite
	width := min(max(2, bits.Len64(all^some)), 3*CodeLevels)
	mask := Code(1)<<width - 1
	for i, code := range codes {
		if codes[i] = code & mask; code >= Stray {
			codes[i] += mask + 1
		}
	}
	if b.inside < len(codes) {
		width++
	}
	if b.IsSortedOnGPU = dev != nil && b.sortOnGPU(ctx, dev, codes, width) == nil; !b.IsSortedOnGPU {
		if b.codes, b.rows, err = prim.SortCPU(ctx, codes, width); err != nil {
			return err
		}
	}
	for i := range b.codes[:b.inside] {
		b.codes[i] |= all &^ mask
	}
	b.findFirsts()
	return nil
}

func (b *Block) sortOnGPU(ctx context.Context, dev *gpu.Device, codes []Code, width int) error {
	b.rows, b.spareRows, b.codes = memory.ReuseLarge(b.rows, len(codes)), memory.ReuseLarge(b.spareRows, len(codes)), memory.ReuseLarge(b.codes, len(codes))
	low, high := b.rows, b.spareRows
	for i, code := range codes {
		low[i], high[i] = uint32(code), uint32(code>>32)
	}
	if err := dev.Run(ctx, func(j *gpu.Job) error {
		j.RoundSizes()
		_, order := prim.Sort(j, prim.UploadKeys(j, low, high, width), width)
		return gpu.Download(j, b.rows, order)
	}); err != nil {
		return err
	}
	for i, row := range b.rows {
		b.codes[i] = codes[row]
	}
	return nil
}

// findFirsts needs only each point's nearest earlier one on either side, since those share its smallest cubes.
func (b *Block) findFirsts() {
	b.firsts = parallel.Reuse(b.firsts, b.inside)
	codes, rows, firsts := b.codes[:b.inside], b.rows[:b.inside], b.firsts
	apart := func(a, b Code) uint8 { return uint8(bits.LeadingZeros64(a^b)+2) / 3 }
	b.spareRows = memory.ReuseLarge(b.spareRows, len(b.rows))
	waiting := b.spareRows[:0]
	for i, row := range rows {
		first := uint8(0)
		for ; len(waiting) > 0; waiting = waiting[:len(waiting)-1] {
			other := waiting[len(waiting)-1]
			level := apart(codes[other], codes[i])
			if rows[other] < row {
				first = level
				break
			}
			firsts[other] = max(firsts[other], level)
		}
		firsts[i], waiting = first, append(waiting, uint32(i))
	}
}

// Share is the points that a block gives to one node.
type Share struct {
	Key   Key
	Count int
	// Box holds all of them but strays.
	Box geom.Box
}

// NoShare is that of a point that is not finite.
const NoShare = math.MaxUint32

// Shares lists them once the block has been added. The root's comes first, and it alone may be empty.
// ShareOf has the index of each row's, and is valid until the next Sort.
func (b *Block) Shares(s Space) (shares []Share, shareOf []uint32) {
	shareOf, shares = b.spareRows, []Share{{Box: geom.EmptyBox()}}
	// In the order of their codes, the points of a node follow each other within their level.
	var open [CodeLevels + 1]struct {
		codeBox
		cube         Code
		index, count uint32
	}
	open[0].codeBox = emptyCodeBox
	finish := func(level uint8) {
		if own := &open[level]; own.count > 0 {
			shares[own.index].Count, shares[own.index].Box = int(own.count), s.boxOf(own.codeBox)
		}
	}
	rows, levels := b.rows[:b.inside], b.levels[:b.inside]
	for i, code := range b.codes[:b.inside] {
		level := levels[i]
		own, cube := &open[level], code>>((3*(CodeLevels-level))&63)
		if level > 0 && (cube != own.cube || own.count == 0) {
			finish(level)
			own.codeBox, own.cube, own.index, own.count = emptyCodeBox, cube, uint32(len(shares)), 0
			shares = append(shares, Share{Key: keyOf(code, int32(level))})
		}
		own.extend(code)
		shareOf[rows[i]], own.count = own.index, own.count+1
	}
	for level := range open {
		finish(uint8(level))
	}
	shares[0].Count += b.Strays
	for i, row := range b.rows[b.inside:] {
		if shareOf[row] = 0; i >= b.Strays {
			shareOf[row] = NoShare
		}
	}
	return shares, shareOf
}

// countAlike returns how many sorted codes lie in the first one's cube at a level.
func countAlike(codes []Code, level int32) int {
	shift := below(level)
	return sort.Search(len(codes), func(i int) bool { return codes[i]>>shift != codes[0]>>shift })
}
