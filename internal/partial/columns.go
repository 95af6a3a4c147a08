package partial

import (
	"context"
	"encoding/binary"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/pool"
	"github.com/voxcast/voxcast/internal/resident"
)

// Column holds a row of values for each voxel of a table.
type Column[T any] struct{ rows rows[T] }

// NewColumn returns an empty column.
func NewColumn[T any](width int) *Column[T] { return &Column[T]{newRows[T](width)} }

// Merge takes a row for each voxel of a piece. That of a new voxel is kept, and any other is given to merge, which is
// called from many goroutines.
func (c *Column[T]) Merge(ctx context.Context, p *Piece, values []T, merge func(voxel int, kept, next []T)) error {
	c.rows.grow(p.table.Len())
	return each(ctx, p.slots, func(voxel int, slot uint32) {
		if kept, next := c.rows.at(slot), values[voxel*c.rows.width:][:c.rows.width]; slot < p.known {
			merge(voxel, kept, next)
		} else {
			copy(kept, next)
		}
	})
}

// Finish returns the rows, and frees the column.
func (c *Column[T]) Finish(ctx context.Context, t *Table) ([]T, error) {
	return c.rows.inOrder(ctx, t.order)
}

// Means is a column of sums of T, of which it stores only the places that T uses.
type Means[T gpu.Word] struct {
	places rows[int64]
	// heads holds each sum's Top, and above that its Infinities.
	heads rows[uint8]
}

const topBits = 6

// NewMeans returns an empty column.
func NewMeans[T gpu.Word](width int) *Means[T] {
	first, end := pool.PlacesOf[T]()
	return &Means[T]{newRows[int64](width * (end - first)), newRows[uint8](width)}
}

func (m *Means[T]) load(slot uint32, channel int) (sum pool.Sum, places []int64, head *uint8) {
	first, end := pool.PlacesOf[T]()
	places, head = m.places.at(slot)[channel*(end-first):][:end-first], &m.heads.at(slot)[channel]
	sum.Top, sum.Infinities = uint32(*head&(1<<topBits-1)), uint32(*head>>topBits)
	copy(sum.Places[first:], places)
	return sum, places, head
}

// Merge adds the sums of a piece's voxels.
func (m *Means[T]) Merge(ctx context.Context, p *Piece, sums []pool.Sum) error {
	m.places.grow(p.table.Len())
	m.heads.grow(p.table.Len())
	first, _ := pool.PlacesOf[T]()
	return each(ctx, p.slots, func(voxel int, slot uint32) {
		for channel := range m.heads.width {
			sum, places, head := m.load(slot, channel)
			sum = sum.Plus(sums[voxel*m.heads.width+channel])
			copy(places, sum.Places[first:])
			*head = uint8(sum.Top | sum.Infinities<<topBits)
		}
	})
}

// Finish returns the means, and frees the column.
func (m *Means[T]) Finish(ctx context.Context, t *Table) ([]T, error) {
	width := m.heads.width
	means := make([]T, t.Len()*width)
	err := each(ctx, t.order, func(i int, slot uint32) {
		for channel := range width {
			sum, _, _ := m.load(slot, channel)
			means[i*width+channel] = pool.MeanOf[T](&sum, t.counts.at(slot)[0])
		}
	})
	*m = Means[T]{}
	return means, err
}

// Tally is a column of votes for labels. Most voxels have only one, so a voxel's first label has a row of its own, and
// all the votes that no rival has. Rivals are numbered in the order of their first points, which settles ties.
type Tally[T any] struct {
	firsts rows[T]
	rivals index // of a slot and a label
	votes  rows[uint32]
}

// NewTally returns an empty column.
func NewTally[T any](width int) *Tally[T] {
	labelBytes := len(resident.Reinterpret[byte](make([]T, width)))
	return &Tally[T]{newRows[T](width), newIndex(4 + labelBytes), newRows[uint32](1)}
}

func (y *Tally[T]) first(slot uint32) []byte { return resident.Reinterpret[byte](y.firsts.at(slot)) }

// Merge counts a piece's votes. Each point has a label, its voxel in the piece or -1, and its share of pool.Votes.
func (y *Tally[T]) Merge(ctx context.Context, p *Piece, labels []T, voxels []int32, votes []uint32) error {
	y.firsts.grow(p.table.Len())
	all, width := resident.Reinterpret[byte](labels), y.rivals.keys.width-4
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
