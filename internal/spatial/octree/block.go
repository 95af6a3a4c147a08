package octree

import (
	"context"
	"math/bits"
	"sort"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// NoLevel is that of a point that is in no node, since it is not finite.
const NoLevel = 255

// Block is some consecutive points on their way into a Growing tree. One may be used again for the next.
type Block struct {
	// Strays counts those outside the cube, which the root takes.
	Strays int
	// IsSortedOnGPU says where Sort ran.
	IsSortedOnGPU bool

	// codes are sorted, and rows has the place of each in the block. The first so many are inside the cube.
	codes  []Code
	rows   []uint32
	inside int
	// firsts has the level of the largest cube in which a point comes before all others of the block.
	firsts []uint8
	levels []uint8

	spareCodes []Code
	spareRows  []uint32
}

// Sort starts a block with its points' codes, which it overwrites and keeps. It sorts on the host if the device is nil,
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
	b.inside, b.spareCodes = len(codes)-b.Strays-notFinite, codes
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
	b.rows, b.spareRows, b.codes = parallel.Reuse(b.rows, len(codes)), parallel.Reuse(b.spareRows, len(codes)), parallel.Reuse(b.codes, len(codes))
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
	b.spareRows = parallel.Reuse(b.spareRows, len(b.rows))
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

// Levels fills levels with that of each row, once the block has been added.
func (b *Block) Levels(levels []uint8) {
	for i, row := range b.rows {
		levels[row] = b.levels[i]
	}
}

// Share is the points that a block gives to one node.
type Share struct {
	Key Key
	// Rows are valid until the block is sorted again.
	Rows []uint32
	// Box holds all of them but strays.
	Box geom.Box
}

// Shares lists them from the root down, once the block has been added.
func (b *Block) Shares(s Space) (shares []Share) {
	placed := b.inside + b.Strays
	var ends [256]int
	for _, level := range b.levels[:placed] {
		ends[level+1]++
	}
	for level := range CodeLevels {
		ends[level+1] += ends[level]
	}
	codes, rows := b.spareCodes, b.spareRows
	for i, level := range b.levels[:placed] {
		at := ends[level]
		codes[at], rows[at], ends[level] = b.codes[i], b.rows[i], at+1
	}
	if ends[0] > 0 {
		shares = append(shares, Share{Rows: rows[:ends[0]], Box: geom.EmptyBox()})
		if inside := ends[0] - b.Strays; inside > 0 {
			shares[0].Box = s.boxOf(codes[:inside])
		}
	}
	for level, at := int32(1), ends[0]; at < placed; level++ {
		for at < ends[level] {
			count := countAlike(codes[at:ends[level]], level)
			shares = append(shares, Share{keyOf(codes[at], level), rows[at : at+count], s.boxOf(codes[at : at+count])})
			at += count
		}
	}
	return shares
}

// countAlike returns how many sorted codes lie in the first one's cube at a level.
func countAlike(codes []Code, level int32) int {
	shift := below(level)
	return sort.Search(len(codes), func(i int) bool { return codes[i]>>shift != codes[0]>>shift })
}
