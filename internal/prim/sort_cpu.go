package prim

import (
	"context"

	"github.com/voxcast/voxcast/internal/parallel"
)

const (
	// cpuDigitBits keeps a pass's write positions within a core's own cache.
	cpuDigitBits = 11
	cpuSortBlock = 4 * blockSize
)

// SortCPU is Sort on the host. It overwrites keys.
func SortCPU[K Key](ctx context.Context, keys []K, bits int) (sorted []K, order []uint32, err error) {
	n := len(keys)
	spare := parallel.Unzeroed[K](n)
	var spareOrder []uint32
	places := make([][1 << cpuDigitBits]uint32, parallel.Blocks(n, cpuSortBlock))
	for _, d := range digits(max(bits, 1), cpuDigitBits) {
		if err := parallel.For(ctx, n, cpuSortBlock, func(block, start, end int) {
			countDigits(&places[block], keys[start:end], d)
		}); err != nil {
			return nil, nil, err
		}
		next := uint32(0)
		for value := range 1 << d.bits {
			for block := range places {
				places[block][value], next = next, next+places[block][value]
			}
		}
		if spareOrder == nil {
			spareOrder = parallel.Unzeroed[uint32](n)
		}
		if err := parallel.For(ctx, n, cpuSortBlock, func(block, start, end int) {
			scatterDigits(&places[block], spare, spareOrder, keys[:end], order, start, d)
		}); err != nil {
			return nil, nil, err
		}
		keys, spare, order, spareOrder = spare, keys, spareOrder, order
	}
	return keys, order, nil
}

// shiftAndMask is written so that the compiler needs no range check on the shift or on the digit.
func (d digit) shiftAndMask() (shift uint, mask uint32) {
	return uint(d.shift) & 63, (1<<d.bits - 1) & (1<<cpuDigitBits - 1)
}

func countDigits[K Key](counts *[1 << cpuDigitBits]uint32, keys []K, d digit) {
	clear(counts[:])
	shift, mask := d.shiftAndMask()
	for _, key := range keys {
		counts[uint32(uint64(key)>>shift)&mask]++
	}
}

// scatterDigits moves keys[start:] to their places. A nil order stands for the keys' own positions.
func scatterDigits[K Key](places *[1 << cpuDigitBits]uint32, sorted []K, sortedOrder []uint32, keys []K, order []uint32, start int, d digit) {
	shift, mask := d.shiftAndMask()
	for i := start; i < len(keys); i++ {
		key, position := keys[i], uint32(i)
		if order != nil {
			position = order[i]
		}
		place := &places[uint32(uint64(key)>>shift)&mask]
		at := *place
		*place = at + 1
		sorted[at], sortedOrder[at] = key, position
	}
}
