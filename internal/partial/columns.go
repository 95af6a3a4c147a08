package partial

import (
	"context"
	"encoding/binary"
	"math"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/parallel"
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

// Means is a column of sums of T. For each channel it has a field for each place that T uses, and one for the sum's Top
// with its Infinities above that.
type Means[T gpu.Word] struct {
	sums         packed
	width        int
	first, count int // of the places
}

const topBits = 6

// NewMeans returns an empty column.
func NewMeans[T gpu.Word](width int) *Means[T] {
	first, end := pool.PlacesOf[T]()
	return &Means[T]{newPacked(width * (end - first + 1)), width, first, end - first}
}

func (m *Means[T]) sumIn(fields []int64, channel int) (sum pool.Sum) {
	fields = fields[channel*(m.count+1):]
	for i, place := range fields[:m.count] {
		sum.Places[m.first+i] = place
	}
	sum.Top, sum.Infinities = uint32(fields[m.count]&(1<<topBits-1)), uint32(fields[m.count]>>topBits)
	return sum
}

func (m *Means[T]) setFields(fields []int64, sums []pool.Sum) {
	for channel := range sums {
		own, sum := fields[channel*(m.count+1):], &sums[channel]
		for i := range m.count {
			own[i] = sum.Places[m.first+i]
		}
		own[m.count] = int64(sum.Top | sum.Infinities<<topBits)
	}
}

// inBlocks visits a list of slots on all cores, and lends each block a row of fields.
func (m *Means[T]) inBlocks(ctx context.Context, slots []uint32, visit func(start, end int, fields []int64)) error {
	return parallel.For(ctx, len(slots), blockSize, func(_, start, end int) { visit(start, end, make([]int64, len(m.sums.sizes))) })
}

// Merge adds the sums of a piece's voxels, and overwrites them.
func (m *Means[T]) Merge(ctx context.Context, p *Piece, sums []pool.Sum) error {
	magnitudes := make([]uint64, len(m.sums.sizes))
	if err := m.inBlocks(ctx, p.slots, func(start, end int, fields []int64) {
		largest := make([]uint64, len(fields))
		for voxel := start; voxel < end; voxel++ {
			own := sums[voxel*m.width:][:m.width]
			if slot := p.slots[voxel]; slot < p.known {
				m.sums.load(slot, fields)
				for channel := range own {
					own[channel] = m.sumIn(fields, channel).Plus(own[channel])
				}
			}
			m.setFields(fields, own)
			for i, field := range fields {
				largest[i] |= magnitude(field)
			}
		}
		for i, bits := range largest {
			atomic.OrUint64(&magnitudes[i], bits)
		}
	}); err != nil {
		return err
	}
	if err := m.sums.widen(ctx, magnitudes); err != nil {
		return err
	}
	m.sums.rows.grow(p.table.Len())
	return m.inBlocks(ctx, p.slots, func(start, end int, fields []int64) {
		for voxel := start; voxel < end; voxel++ {
			m.setFields(fields, sums[voxel*m.width:][:m.width])
			m.sums.store(p.slots[voxel], fields)
		}
	})
}

// Finish returns the means, and frees the column.
func (m *Means[T]) Finish(ctx context.Context, t *Table) ([]T, error) {
	means := make([]T, t.Len()*m.width)
	err := m.inBlocks(ctx, t.order, func(start, end int, fields []int64) {
		for i := start; i < end; i++ {
			m.sums.load(t.order[i], fields)
			for channel := range m.width {
				sum := m.sumIn(fields, channel)
				means[i*m.width+channel] = pool.MeanOf[T](&sum, t.counts.at(t.order[i])[0])
			}
		}
	})
	*m = Means[T]{}
	return means, err
}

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
	labelBytes := len(resident.Reinterpret[byte](make([]T, width)))
	y := &Tally[T]{firsts: newRows[T](width), rivals: newIndex(4 + labelBytes), votes: newRows[uint32](1)}
	for i := range y.early {
		y.early[i] = rank{newRows[byte](labelBytes), newRows[uint8](1), map[uint32]uint32{}}
	}
	return y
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
