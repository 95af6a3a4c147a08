package cells

import (
	"context"
	"math"
	"sort"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
)

const (
	blockSize = 1 << 15
	// keyBatch is how many points stay in the nearest cache while their keys grow by one axis after another.
	keyBatch = 1 << 9
)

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

func keysCPU[K prim.Key, T prim.Float](ctx context.Context, l Lattice, points []T) ([]K, error) {
	dims := len(l.Axes)
	keys := memory.Large[K](l.Points())
	return keys, parallel.For(ctx, len(keys), blockSize, func(_, start, end int) {
		item := sort.Search(l.Items(), func(item int) bool { return int(l.Splits[item+1]) > start })
		for ; start < end; item++ {
			for stop := min(end, int(l.Splits[item+1])); start < stop; start = min(stop, start+keyBatch) {
				writeKeys(&l, keys[start:min(stop, start+keyBatch)], points[start*dims:], K(item))
			}
		}
	})
}

func groupCPU[K prim.Key, T prim.Float](ctx context.Context, l Lattice, points []T) (GroupsCPU, error) {
	keys, err := keysCPU[K](ctx, l, points)
	if err != nil {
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
func writeKeys[K prim.Key, T prim.Float](l *Lattice, keys []K, points []T, item K) {
	for i := range keys {
		keys[i] = item
	}
	dims := len(l.Axes)
	for axis := dims - 1; axis >= 0; axis-- {
		switch l.rule {
		case divided:
			appendDivided(keys, points[axis:], dims, l.Axes[axis])
		case scaled:
			appendScaled(keys, points[axis:], dims, l.Axes[axis])
		case ranged:
			appendRanged(keys, points[axis:], dims, l.Axes[axis])
		}
	}
}

// appendCell returns a key with one more axis. It is void if it was, or if x lies outside the axis.
func appendCell[K prim.Key](key K, cell, cells uint32, x float64, inside prim.Interval) K {
	if key != ^K(0) && x >= inside.Low && x <= inside.High {
		return key*K(cells) + K(cell)
	}
	return ^K(0)
}

func appendDivided[K prim.Key, T prim.Float](keys []K, values []T, stride int, a Axis) {
	origin, size, first, cells, inside := a.Origin, a.Size, a.First, a.Cells, a.Interval
	for i, key := range keys {
		x := float64(values[i*stride])
		keys[i] = appendCell(key, uint32(int32(math.Floor((x-origin)/size))-first), cells, x, inside)
	}
}

func appendScaled[K prim.Key, T prim.Float](keys []K, values []T, stride int, a Axis) {
	factor, first, cells, inside := a.factor, a.First, a.Cells, a.Interval
	for i, key := range keys {
		x := values[i*stride]
		keys[i] = appendCell(key, uint32(int32(scaledCell(x, factor))-first), cells, float64(x), inside)
	}
}

// appendRanged gives the range's upper bound to the last cell.
func appendRanged[K prim.Key, T prim.Float](keys []K, values []T, stride int, a Axis) {
	origin, inverse, cells, inside := T(a.Origin), 1/T(a.Size), a.Cells, a.Interval
	for i, key := range keys {
		x := values[i*stride]
		keys[i] = appendCell(key, min(uint32(T(x-origin)*inverse), cells-1), cells, float64(x), inside)
	}
}

func decodeKeys[K prim.Key](ctx context.Context, axes []Axis, keys []K, starts []uint32) ([]int32, error) {
	cells := memory.Large[int32](len(starts) * len(axes))
	return cells, parallel.For(ctx, len(starts), blockSize, func(_, start, end int) {
		decodeBlock(cells[start*len(axes):], axes, keys, starts[start:end])
	})
}

// decodeBlock divides only for the first voxel in each row along axis 0, since sorted voxels share the other axes.
func decodeBlock[K prim.Key](cells []int32, axes []Axis, keys []K, starts []uint32) {
	dims, rowCells := len(axes), K(axes[0].Cells)
	for voxel := 0; voxel < len(starts); {
		key, first := keys[starts[voxel]], cells[voxel*dims:][:dims]
		rowKey := key - key%rowCells
		for axis := range axes {
			count := K(axes[axis].Cells)
			first[axis], key = int32(key%count)+axes[axis].First, key/count
		}
		voxel++
		voxel += decodeRow(cells[voxel*dims:], first, axes[0].First, keys, starts[voxel:], rowKey, rowCells)
	}
}

// decodeRow decodes the leading voxels that lie in the same row as the cell like, and returns their number.
func decodeRow[K prim.Key](cells, like []int32, firstCell int32, keys []K, starts []uint32, rowKey, rowCells K) int {
	for voxel, start := range starts {
		along := keys[start] - rowKey
		if along >= rowCells {
			return voxel
		}
		cell := cells[voxel*len(like):][:len(like)]
		cell[0] = int32(along) + firstCell
		for axis := 1; axis < len(cell); axis++ {
			cell[axis] = like[axis]
		}
	}
	return len(starts)
}
