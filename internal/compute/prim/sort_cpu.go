package prim

import (
	"context"
	"math/bits"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

const (
	// cpuDigitBits keeps a pass's write positions within a core's own cache.
	cpuDigitBits = 11
	cpuSortBlock = 4 * blockSize
	// A partition aims at buckets of bucketKeys. One core sorts a bucket of up to mostBucketKeys, in its caches.
	bucketKeys, mostBucketKeys = 1 << 12, 1 << 18
	// Up to fewKeys, inserting is faster than counting.
	fewKeys = 32
)

// pairs are keys and their former positions. A nil order stands for the keys' own positions.
type pairs[K Key] struct {
	keys  []K
	order []uint32
}

func newPairs[K Key](n int) pairs[K] {
	return pairs[K]{memory.Large[K](n), memory.Large[uint32](n)}
}

func (p pairs[K]) slice(start, end uint32) pairs[K] {
	return pairs[K]{p.keys[start:end], p.order[start:end]}
}

// digitTable holds a count, or a place, for each value of a digit.
type digitTable [1 << cpuDigitBits]uint32

// SortCPU is Sort on the host. It overwrites keys.
//
// Only one pass goes through main memory: it partitions the keys by their highest digit, into buckets that fit a cache.
func SortCPU[K Key](ctx context.Context, keys []K, bits int) (sorted []K, order []uint32, err error) {
	result := newPairs[K](len(keys))
	if err := sortInto(ctx, result, pairs[K]{keys: keys}, bits); err != nil {
		return nil, nil, err
	}
	return result.keys, result.order, nil
}

// sortInto overwrites from. It can fail only because ctx has ended.
func sortInto[K Key](ctx context.Context, to, from pairs[K], keyBits int) error {
	width := min(keyBits, cpuDigitBits, bits.Len(uint(len(from.keys)/bucketKeys)))
	top := digit{shift: keyBits - width, bits: width}
	starts, err := partition(ctx, to, from, top)
	if err != nil || top.shift == 0 {
		return err
	}
	var spares Spares[pairs[K]]
	return parallel.For(ctx, 1<<width, 1, func(value, _, _ int) {
		start, end := starts[value], starts[value+1]
		bucket, n := to.slice(start, end), int(end-start)
		switch {
		case n <= fewKeys:
			sortFew(bucket, top.shift)
		case n <= mostBucketKeys:
			spares.With(func(spare *pairs[K]) {
				if len(spare.keys) < n {
					*spare = newPairs[K](n + n/2)
				}
				sortInCache(bucket, spare.slice(0, end-start), top.shift)
			})
		default:
			spare := pairs[K]{keys: from.keys[start:end]}
			if from.order != nil {
				spare.order = from.order[start:end]
			}
			sortCrowded(ctx, bucket, spare, top.shift)
		}
	})
}

// sortCrowded shares a bucket among all cores. It leaves it to its caller to see that ctx has ended.
func sortCrowded[K Key](ctx context.Context, bucket, spare pairs[K], keyBits int) {
	var differing atomic.Uint64
	if parallel.For(ctx, len(bucket.keys), blockSize, func(_, start, end int) {
		differing.Or(differingBits(bucket.keys[start:end], bucket.keys[0], keyBits))
	}) != nil || differing.Load() == 0 {
		return
	}
	if spare.order == nil {
		spare.order = make([]uint32, len(spare.keys))
	}
	if sortInto(ctx, spare, bucket, bits.Len64(differing.Load())) == nil {
		parallel.Copy(bucket.keys, spare.keys)
		parallel.Copy(bucket.order, spare.order)
	}
}

// differingBits returns those of the lowest keyBits in which some key differs from one.
func differingBits[K Key](keys []K, one K, keyBits int) uint64 {
	var differing K
	for _, key := range keys {
		differing |= key ^ one
	}
	return uint64(differing) & (1<<keyBits - 1)
}

// partition orders pairs by one digit, on all cores. It returns where each value of the digit starts, and then their end.
func partition[K Key](ctx context.Context, to, from pairs[K], d digit) ([]uint32, error) {
	n := len(from.keys)
	places := make([]digitTable, parallel.Blocks(n, cpuSortBlock))
	if err := parallel.For(ctx, n, cpuSortBlock, func(block, start, end int) {
		countDigits(&places[block], from.keys[start:end], d)
	}); err != nil {
		return nil, err
	}
	starts, next := make([]uint32, 1<<d.bits+1), uint32(0)
	for value := range 1 << d.bits {
		for block := range places {
			places[block][value], next = next, next+places[block][value]
		}
		starts[value+1] = next
	}
	return starts, parallel.For(ctx, n, cpuSortBlock, func(block, start, end int) {
		if from.order == nil {
			scatterPositions(&places[block], to, from.keys[start:end], uint32(start), d)
		} else {
			scatterPairs(&places[block], to, from.slice(uint32(start), uint32(end)), d)
		}
	})
}

// sortInCache sorts a bucket from its lowest digit up. A digit has no more values than it is worth counting.
func sortInCache[K Key](bucket, spare pairs[K], keyBits int) {
	var places digitTable
	from, to := bucket, spare
	passes := digits(bits.Len64(differingBits(bucket.keys, bucket.keys[0], keyBits)), min(cpuDigitBits, bits.Len(uint(len(bucket.keys)))))
	for _, d := range passes {
		countDigits(&places, from.keys, d)
		next := uint32(0)
		for value, count := range places[:1<<d.bits] {
			places[value], next = next, next+count
		}
		scatterPairs(&places, to, from, d)
		from, to = to, from
	}
	if len(passes)%2 == 1 {
		copy(bucket.keys, spare.keys)
		copy(bucket.order, spare.order)
	}
}

func sortFew[K Key](p pairs[K], keyBits int) {
	mask := K(1)<<keyBits - 1
	for i, key := range p.keys {
		position := p.order[i]
		for ; i > 0 && p.keys[i-1]&mask > key&mask; i-- {
			p.keys[i], p.order[i] = p.keys[i-1], p.order[i-1]
		}
		p.keys[i], p.order[i] = key, position
	}
}

// shiftAndMask is written so that the compiler needs no range check on the shift or on the digit.
func (d digit) shiftAndMask() (shift uint, mask uint32) {
	return uint(d.shift) & 63, (1<<d.bits - 1) & (1<<cpuDigitBits - 1)
}

// The loops below stay functions of their own, since inlined they run out of registers.

//go:noinline
func countDigits[K Key](counts *digitTable, keys []K, d digit) {
	clear(counts[:1<<d.bits])
	shift, mask := d.shiftAndMask()
	for _, key := range keys {
		counts[uint32(uint64(key)>>shift)&mask]++
	}
}

//go:noinline
func scatterPairs[K Key](places *digitTable, to, from pairs[K], d digit) {
	shift, mask := d.shiftAndMask()
	keys, order, positions := to.keys, to.order[:len(to.keys)], from.order[:len(from.keys)]
	for i, key := range from.keys {
		place := &places[uint32(uint64(key)>>shift)&mask]
		at := *place
		*place = at + 1
		keys[at], order[at] = key, positions[i]
	}
}

// scatterPositions is scatterPairs for keys whose positions count up from first.
//
//go:noinline
func scatterPositions[K Key](places *digitTable, to pairs[K], from []K, first uint32, d digit) {
	shift, mask := d.shiftAndMask()
	keys, order := to.keys, to.order[:len(to.keys)]
	for i, key := range from {
		place := &places[uint32(uint64(key)>>shift)&mask]
		at := *place
		*place = at + 1
		keys[at], order[at] = key, first+uint32(i)
	}
}
