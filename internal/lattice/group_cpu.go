package lattice

import (
	"context"
	"math"
	"sort"

	"github.com/voxcast/voxcast/internal/parallel"
	"github.com/voxcast/voxcast/internal/prim"
)

const blockSize = 1 << 15

// GroupsCPU is Groups on the host.
type GroupsCPU struct {
	// Order lists the points by key, then by index, without those that were dropped.
	Order []uint32
	// Starts holds where each voxel starts in Order, and then its length.
	Starts []uint32
	// Cells returns the cells of the voxels that start at the given positions of Order.
	Cells func(ctx context.Context, starts []uint32) ([]int32, error)
}

// GroupCPU sorts points into the lattice's cells.
func GroupCPU[T prim.Float](ctx context.Context, l Lattice, points []T) (GroupsCPU, error) {
	if l.KeyBits() > 32 {
		return groupCPU[uint64](ctx, l, points)
	}
	return groupCPU[uint32](ctx, l, points)
}

func groupCPU[K prim.Key, T prim.Float](ctx context.Context, l Lattice, points []T) (GroupsCPU, error) {
	dims := len(l.Axes)
	keys := make([]K, l.Points())
	if err := parallel.For(ctx, len(keys), blockSize, func(_, start, end int) {
		item := sort.Search(l.Items(), func(item int) bool { return int(l.Splits[item+1]) > start })
		for ; start < end; item++ {
			stop := min(end, int(l.Splits[item+1]))
			writeKeys(l, keys[start:stop], points[start*dims:], K(item))
			start = stop
		}
	}); err != nil {
		return GroupsCPU{}, err
	}
	keys, order, err := prim.SortCPU(ctx, keys, l.KeyBits())
	if err != nil {
		return GroupsCPU{}, err
	}
	starts, err := prim.FindRunsCPU(ctx, keys, 0)
	if err != nil {
		return GroupsCPU{}, err
	}
	cells := func(ctx context.Context, starts []uint32) ([]int32, error) {
		return decodeKeys(ctx, l.Axes, keys, starts)
	}
	return GroupsCPU{Order: order[:starts[len(starts)-1]], Starts: starts, Cells: cells}, nil
}

// writeKeys gives the keys of points that all belong to one item.
func writeKeys[K prim.Key, T prim.Float](l Lattice, keys []K, points []T, item K) {
	dims := len(l.Axes)
	var inverses [MaxDims]T
	for axis := range dims {
		inverses[axis] = 1 / T(l.Axes[axis].Size)
	}
	for i := range keys {
		key, point := item, points[i*dims:][:dims]
		for axis := dims - 1; axis >= 0; axis-- {
			a, x := &l.Axes[axis], point[axis]
			if !(float64(x) >= a.Low && float64(x) <= a.High) {
				key = ^K(0)
				break
			}
			var cell uint32
			switch l.rule {
			case divided:
				cell = uint32(int32(math.Floor((float64(x)-a.Origin)/a.Size)) - a.First)
			case scaled:
				cell = uint32(int32(scaledCell(x, a.factor)) - a.First)
			case ranged: // the range's upper bound belongs to the last cell
				cell = min(uint32(T(x-T(a.Origin))*inverses[axis]), a.Cells-1)
			}
			key = key*K(a.Cells) + K(cell)
		}
		keys[i] = key
	}
}

func decodeKeys[K prim.Key](ctx context.Context, axes []Axis, keys []K, starts []uint32) ([]int32, error) {
	dims := len(axes)
	cells := make([]int32, len(starts)*dims)
	return cells, parallel.For(ctx, len(starts), blockSize, func(_, start, end int) {
		for voxel := start; voxel < end; voxel++ {
			key, cell := keys[starts[voxel]], cells[voxel*dims:][:dims]
			for axis := range axes {
				count := K(axes[axis].Cells)
				cell[axis], key = int32(key%count)+axes[axis].First, key/count
			}
		}
	})
}
