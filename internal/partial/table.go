package partial

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/lattice"
	"github.com/voxcast/voxcast/internal/pool"
	"github.com/voxcast/voxcast/internal/prim"
	"github.com/voxcast/voxcast/internal/resident"
)

const maxVoxels = resident.MaxElements / 3

// Table gives each voxel a slot, in the order in which they are met. Columns keep a row for each slot.
type Table struct {
	// Lattice covers all points.
	Lattice lattice.Lattice
	// Points counts those of the source, and Dropped those in no voxel.
	Points, Dropped int
	// InputSplits are the source's row splits, unchecked.
	InputSplits []int64

	voxels     index // of a place's bytes
	counts     rows[uint32]
	order      []uint32 // the slots by item, z, y, x
	overflowed bool
}

// place is a voxel's x, y, z and item.
type place [4]int32

func newTable() *Table { return &Table{voxels: newIndex(16), counts: newRows[uint32](1)} }

// Len returns the number of voxels.
func (t *Table) Len() int { return t.voxels.len }

func (t *Table) place(slot uint32) place {
	return place(resident.Reinterpret[int32](t.voxels.keys.at(slot)))
}

// Piece is some of a source's points, in order.
type Piece struct {
	*geom.Cloud
	Lattice lattice.Lattice

	table     *Table
	firstItem int
	// slots has one for each of the piece's voxels. Those from known on are new.
	slots []uint32
	known uint32
}

// Place enters the piece's voxels in the table, before any column is merged. ItemSplits says where each item starts
// among them, and is nil for one item.
func (p *Piece) Place(ctx context.Context, cells *resident.Array[int32], groups pool.Groups, itemSplits []uint32) error {
	xyz, err := cells.Read(ctx)
	if err != nil {
		return err
	}
	starts, err := groups.Splits.Read(ctx)
	if err != nil {
		return err
	}
	t, item := p.table, 0
	p.slots, p.known = make([]uint32, groups.Len()), uint32(t.Len())
	t.Dropped += p.Len() - groups.Order.Len
	t.counts.grow(t.Len() + len(p.slots))
	var key place
	err = t.voxels.fill(ctx, len(p.slots), func(voxel int) {
		for item+1 < len(itemSplits) && int(itemSplits[item+1]) <= voxel {
			item++
		}
		key = place{xyz[3*voxel], xyz[3*voxel+1], xyz[3*voxel+2], int32(p.firstItem + item)}
		p.slots[voxel] = t.voxels.find(resident.Reinterpret[byte](key[:]))
		count := t.counts.at(p.slots[voxel])
		count[0] += starts[voxel+1] - starts[voxel]
		t.overflowed = t.overflowed || count[0] > pool.MaxCount
	})
	if t.overflowed = t.overflowed || t.Len() > maxVoxels; t.overflowed {
		return fmt.Errorf("%w: the points pass the limit of %d voxels, or of %d in one voxel; split the input", gpu.ErrTooLarge, maxVoxels, pool.MaxCount)
	}
	return err
}

func (t *Table) sort(ctx context.Context) (err error) {
	t.voxels.buckets = nil
	keys := make([]uint64, t.Len())
	if err := inTurn(ctx, len(keys), func(slot int) {
		at := t.place(uint32(slot))
		keys[slot] = t.Lattice.Key(int(at[3]), at[:3])
	}); err != nil {
		return err
	}
	_, t.order, err = prim.SortCPU(ctx, keys, t.Lattice.KeyBits())
	return err
}

// Voxels returns each voxel's cell and number of points, sorted by item, z, y, x, as all of a table's results are.
func (t *Table) Voxels(ctx context.Context) (cells []int32, counts []uint32, err error) {
	cells, counts = make([]int32, 3*t.Len()), make([]uint32, t.Len())
	return cells, counts, each(ctx, t.order, func(i int, slot uint32) {
		at := t.place(slot)
		copy(cells[3*i:], at[:3])
		counts[i] = t.counts.at(slot)[0]
	})
}

// ItemSplits returns where each item starts among the voxels, and then their number.
func (t *Table) ItemSplits(ctx context.Context) ([]int64, error) {
	splits := make([]int64, len(t.InputSplits))
	err := inTurn(ctx, t.Len(), func(slot int) { splits[t.place(uint32(slot))[3]+1]++ })
	for item := range splits[1:] {
		splits[item+1] += splits[item]
	}
	return splits, err
}
