package outofcore

import (
	"context"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Spill is the share of the host's memory that one job's Bins fill before they turn to temporary files.
type Spill struct{ left atomic.Int64 }

// NewSpill returns the share of a job that starts now.
func NewSpill(dev *device.Device) *Spill {
	s := &Spill{}
	s.left.Store(spillMemory(dev))
	return s
}

// Bins keeps points in numbered groups, each in the order in which they were added. Its owner closes it.
type Bins struct {
	store *store
	bins  []bin
}

type bin struct {
	rows    int
	extents []extent
}

// NewBins returns bins that are read on dev. If the points come from a source, they are stored as tightly as in its file.
func (s *Spill) NewBins(dev *device.Device, schema *geom.Cloud, source *Cloud, count int) *Bins {
	stored := new(atomic.Pointer[record.Layout])
	if source != nil {
		stored = source.stored
	}
	return &Bins{newStore(dev, schema, stored, &s.left), make([]bin, count)}
}

// BinRows returns how many rows of a schema to add at a time. The writers hold a few blocks, which must fit the host.
func BinRows(dev *device.Device, schema *geom.Cloud) int {
	return max(fewestRows, min(PartRows(dev)/4, int(spillMemory(dev))/(spillFiles+1)/RowBytes(schema)))
}

// Add puts the rows of a block that order lists into the bins, so many into each.
func (b *Bins) Add(ctx context.Context, block *device.Cloud, order *device.Array[uint32], counts []int) error {
	if order.Len == 0 {
		return nil
	}
	sorted, err := block.Select(ctx, order)
	if err != nil {
		return err
	}
	defer sorted.Close()
	kept, err := b.store.add(ctx, sorted)
	if err != nil {
		return err
	}
	first := 0
	for i, rows := range counts {
		if to := &b.bins[i]; rows > 0 {
			to.rows, to.extents = to.rows+rows, append(to.extents, extent{kept, first, rows})
			first += rows
		}
	}
	return nil
}

// Flush must be called once, after the last Add.
func (b *Bins) Flush() error { return b.store.flush() }

// Open returns a bin's points, which its caller closes.
func (b *Bins) Open(bin int) *Cloud { return b.store.open(b.bins[bin].extents, b.bins[bin].rows) }

// Close frees the bins, once the clouds that are open on them are closed too. Nil ones are left alone.
func (b *Bins) Close() {
	if b != nil {
		b.store.close()
	}
}
