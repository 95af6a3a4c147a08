package outofcore

import (
	"context"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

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
	first, end := reduce.PlacesOf[T]()
	return &Means[T]{newPacked(width * (end - first + 1)), width, first, end - first}
}

func (m *Means[T]) sumIn(fields []int64, channel int) (sum reduce.Sum) {
	fields = fields[channel*(m.count+1):]
	for i, place := range fields[:m.count] {
		sum.Places[m.first+i] = place
	}
	sum.Top, sum.Infinities = uint32(fields[m.count]&(1<<topBits-1)), uint32(fields[m.count]>>topBits)
	return sum
}

func (m *Means[T]) setFields(fields []int64, sums []reduce.Sum) {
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
func (m *Means[T]) Merge(ctx context.Context, p *Piece, sums []reduce.Sum) error {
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
				means[i*m.width+channel] = reduce.MeanOf[T](&sum, t.counts.at(t.order[i])[0])
			}
		}
	})
	*m = Means[T]{}
	return means, err
}
