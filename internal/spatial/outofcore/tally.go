package outofcore

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
)

// Tally is a column of votes for labels. Most voxels have only one, so a voxel's first label has a row of its own, and
// all the votes that no rival has. Rivals are numbered in the order of their first points, which settles ties.
type Tally[T any] struct {
	firsts rows[T]
	// early holds each voxel's first few rivals, in an eighth of the memory that they would take among the others.
	early  [3]rank
	rivals index // of a slot and a label
	votes  rows[uint32]
}

// rank holds at most one rival for each voxel. It takes no memory until some voxel has one.
type rank struct {
	labels rows[byte]
	// votes is 0 without a rival, and excess holds what a byte does not.
	votes  rows[uint8]
	excess map[uint32]uint32
}

// add counts votes, unless the voxel's place is taken by another label.
func (r *rank) add(slot uint32, label []byte, votes uint32) bool {
	r.labels.grow(int(slot) + 1)
	r.votes.grow(int(slot) + 1)
	count := &r.votes.at(slot)[0]
	if *count == 0 {
		copy(r.labels.at(slot), label)
	} else if string(r.labels.at(slot)) != string(label) {
		return false
	}
	if votes += uint32(*count); votes > math.MaxUint8 {
		r.excess[slot] += votes - 1
		votes = 1
	}
	*count = uint8(votes)
	return true
}

func (r *rank) each(ctx context.Context, visit func(slot, votes uint32, label []byte)) error {
	return inTurn(ctx, len(r.votes.pages)<<r.votes.shift, func(i int) {
		if slot := uint32(i); r.votes.at(slot)[0] > 0 {
			visit(slot, uint32(r.votes.at(slot)[0])+r.excess[slot], r.labels.at(slot))
		}
	})
}

// NewTally returns an empty column.
func NewTally[T any](width int) *Tally[T] {
	labelBytes := len(device.Reinterpret[byte](make([]T, width)))
	y := &Tally[T]{firsts: newRows[T](width), rivals: newIndex(4 + labelBytes), votes: newRows[uint32](1)}
	for i := range y.early {
		y.early[i] = rank{newRows[byte](labelBytes), newRows[uint8](1), map[uint32]uint32{}}
	}
	return y
}

func (y *Tally[T]) first(slot uint32) []byte { return device.Reinterpret[byte](y.firsts.at(slot)) }

// Merge counts a piece's votes. Each point has a label, its voxel in the piece or -1, and its share of pool.Votes.
func (y *Tally[T]) Merge(ctx context.Context, p *Piece, labels []T, voxels []int32, votes []uint32) error {
	y.firsts.grow(p.table.Len())
	all, width := device.Reinterpret[byte](labels), y.rivals.keys.width-4
	key, met := make([]byte, 4+width), make([]bool, len(p.slots))
	return y.rivals.fill(ctx, len(voxels), func(point int) {
		voxel := voxels[point]
		if voxel < 0 || votes[point] == 0 {
			return
		}
		slot, label := p.slots[voxel], all[point*width:][:width]
		if first := y.first(slot); slot >= p.known && !met[voxel] {
			met[voxel] = true
			copy(first, label)
		} else if string(first) != string(label) {
			for i := range y.early {
				if y.early[i].add(slot, label, votes[point]) {
					return
				}
			}
			binary.LittleEndian.PutUint32(key, slot)
			copy(key[4:], label)
			rival := y.rivals.find(key)
			y.votes.grow(y.rivals.len)
			y.votes.at(rival)[0] += votes[point]
		}
	})
}

// Finish returns each voxel's most common label, and frees the column.
func (y *Tally[T]) Finish(ctx context.Context, t *Table) ([]T, error) {
	defer func() { *y = Tally[T]{} }()
	eachRival := func(visit func(slot, votes uint32, label []byte)) error {
		for i := range y.early {
			if err := y.early[i].each(ctx, visit); err != nil {
				return err
			}
		}
		return inTurn(ctx, y.rivals.len, func(rival int) {
			key := y.rivals.keys.at(uint32(rival))
			visit(binary.LittleEndian.Uint32(key), y.votes.at(uint32(rival))[0], key[4:])
		})
	}
	// The fewer votes go against a label, the more it has.
	against := make([]uint32, t.Len())
	if err := eachRival(func(slot, votes uint32, _ []byte) { against[slot] += votes }); err != nil {
		return nil, err
	}
	if err := eachRival(func(slot, votes uint32, label []byte) {
		if others := t.counts.at(slot)[0] - votes; others < against[slot] {
			against[slot] = others
			copy(y.first(slot), label)
		}
	}); err != nil {
		return nil, err
	}
	return y.firsts.inOrder(ctx, t.order)
}
