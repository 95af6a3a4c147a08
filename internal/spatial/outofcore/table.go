package outofcore

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

const maxVoxels = device.MaxElements / 3

// Table gives each voxel a slot, in the order in which they are met. Columns keep a row for each slot.
type Table struct {
	// Lattice covers all points.
	Lattice cells.Lattice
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
	return place(device.Reinterpret[int32](t.voxels.keys.at(slot)))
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
