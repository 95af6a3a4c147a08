package outofcore

import (
	"context"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// Piece is some of a source's points, in order.
type Piece struct {
	*geom.Cloud
	Lattice cells.Lattice

	table     *Table
	firstItem int
	// slots has one for each of the piece's voxels. Those from known on are new.
	slots []uint32
	known uint32
}

// Place enters the piece's voxels in the table, before any column is merged. ItemSplits says where each item starts
// among them, and is nil for one item.
func (p *Piece) Place(ctx context.Context, cells *device.Array[int32], groups reduce.Groups, itemSplits []uint32) error {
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
		p.slots[voxel] = t.voxels.find(device.Reinterpret[byte](key[:]))
		count := t.counts.at(p.slots[voxel])
		count[0] += starts[voxel+1] - starts[voxel]
		t.overflowed = t.overflowed || count[0] > reduce.MaxCount
	})
	if t.overflowed = t.overflowed || t.Len() > maxVoxels; t.overflowed {
		return fmt.Errorf("%w: the points pass the limit of %d voxels, or of %d in one voxel; split the input", gpu.ErrTooLarge, maxVoxels, reduce.MaxCount)
	}
	return err
}

// cutItems returns the row splits of a piece. Splits that make no sense are left for the caller of Merge to refuse.
func (p *Piece) cutItems() []uint32 {
	all, first, own := p.table.InputSplits, int64(p.table.Points), []uint32{0}
	if len(all) > 2 {
		inner := all[1 : len(all)-1]
		p.firstItem, _ = slices.BinarySearch(inner, first+1)
		for _, split := range inner[p.firstItem:] {
			if split -= first; split < int64(own[len(own)-1]) || split >= int64(p.Len()) {
				break
			}
			own = append(own, uint32(split))
		}
	}
	return append(own, uint32(p.Len()))
}
