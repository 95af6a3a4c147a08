package outofcore

import (
	"bytes"
	"context"
	"hash/maphash"
	"math/bits"
)

// index numbers keys of one length in the order in which they first come. A map would take several times the memory.
type index struct {
	keys rows[byte]
	len  int
	// buckets holds each key's number plus one, at or after the place of its hash.
	buckets []uint32
	seed    maphash.Seed
}

func newIndex(keyBytes int) index {
	return index{keys: newRows[byte](keyBytes), buckets: make([]uint32, 16), seed: maphash.MakeSeed()}
}

// find returns a key's number, and adds the key if it is new.
func (x *index) find(key []byte) uint32 {
	bucket := x.bucket(key)
	if *bucket == 0 {
		x.len++
		x.keys.grow(x.len)
		*bucket = uint32(x.len)
		copy(x.keys.at(*bucket-1), key)
	}
	return *bucket - 1
}

func (x *index) bucket(key []byte) *uint32 {
	mask := uint64(len(x.buckets) - 1)
	for at := maphash.Bytes(x.seed, key); ; at++ {
		if bucket := &x.buckets[at&mask]; *bucket == 0 || bytes.Equal(x.keys.at(*bucket-1), key) {
			return bucket
		}
	}
}

// fill calls add for the numbers below n in order, with room for a new key each time.
func (x *index) fill(ctx context.Context, n int, add func(i int)) error {
	for start := 0; start < n; start += blockSize {
		count := min(blockSize, n-start)
		if needed := (x.len + count) / 3 * 4; needed >= len(x.buckets) {
			if err := x.rehash(ctx, 1<<bits.Len(uint(needed))); err != nil {
				return err
			}
		}
		if err := inTurn(ctx, count, func(i int) { add(start + i) }); err != nil {
			return err
		}
	}
	return nil
}

func (x *index) rehash(ctx context.Context, size int) error {
	x.buckets = make([]uint32, size)
	mask := uint64(size - 1)
	return inTurn(ctx, x.len, func(number int) {
		at := maphash.Bytes(x.seed, x.keys.at(uint32(number)))
		for x.buckets[at&mask] != 0 {
			at++
		}
		x.buckets[at&mask] = uint32(number + 1)
	})
}
