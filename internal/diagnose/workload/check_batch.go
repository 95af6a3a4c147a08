package workload

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

// outside is the key of a point or cell that lies outside the range.
const outside = -1

// lattice restates voxelize's rule for cells in the precision T, sharing no code with the engine.
type lattice[T float32 | float64] struct {
	low, high, inverse [3]T
	extent             [3]int32
}

func (j voxelizeJob[T]) lattice() (l lattice[T]) {
	for axis := range 3 {
		l.low[axis], l.high[axis], l.inverse[axis] = T(j.box.Min[axis]), T(j.box.Max[axis]), 1/T(j.size[axis])
		l.extent[axis] = max(1, int32(math.Ceil(float64((l.high[axis]-l.low[axis])*l.inverse[axis]))))
		if cells := j.box.Size()[axis] / j.size[axis]; math.Abs(cells-math.Round(cells)) < 1e-9 {
			l.extent[axis] = max(1, int32(math.Round(cells)))
		}
	}
	return l
}

func (l *lattice[T]) pointKey(p []T) int64 {
	var cell [3]int32
	for axis := range cell {
		if inside := l.low[axis] <= p[axis] && p[axis] <= l.high[axis]; !inside {
			return outside
		}
		cell[axis] = min(int32((p[axis]-l.low[axis])*l.inverse[axis]), l.extent[axis]-1)
	}
	return l.cellKey(cell[:])
}

func (l *lattice[T]) cellKey(cell []int32) (key int64) {
	for axis := 2; axis >= 0; axis-- {
		if cell[axis] < 0 || cell[axis] >= l.extent[axis] {
			return outside
		}
		key = key*int64(l.extent[axis]) + int64(cell[axis])
	}
	return key
}

// orderedKeys returns the keys of cells, which must lie in the range and rise strictly.
func (l *lattice[T]) orderedKeys(cells []int32) ([]int64, error) {
	keys := make([]int64, len(cells)/3)
	previous := int64(outside)
	for v := range keys {
		if keys[v] = l.cellKey(cells[3*v:]); keys[v] <= previous {
			return nil, fmt.Errorf("voxel %v is out of range, repeated or out of order", cells[3*v:3*v+3])
		}
		previous = keys[v]
	}
	return keys, nil
}

// check proves, without sorting anything, that batch is the one right answer for input.
func (j voxelizeJob[T]) check(input *geom.Cloud, batch *voxel.Batch) error {
	items := input.RowSplits
	if items == nil {
		items = []int64{0, int64(input.Len())}
	}
	voxels := len(batch.Coords) / 3
	if !splitsInto(batch.BatchSplits, len(items)-1, voxels) || !splitsInto(batch.PointRowSplits, voxels, len(batch.PointIndices)) {
		return errors.New("the splits do not fit the other arrays")
	}
	for item := range len(items) - 1 {
		if err := j.checkItem(input.Points.Data.([]T), items[item], items[item+1], batch, item); err != nil {
			return fmt.Errorf("item %d: %w", item, err)
		}
	}
	return nil
}

func splitsInto(splits []int64, parts, total int) bool {
	return len(splits) == parts+1 && splits[0] == 0 && splits[parts] == int64(total) && slices.IsSorted(splits)
}

// checkItem requires each listed point to lie in its voxel, and a range or a cap to explain each unlisted one.
func (j voxelizeJob[T]) checkItem(xyz []T, start, end int64, batch *voxel.Batch, item int) error {
	lattice, maxPoints, maxVoxels := j.lattice(), capOrNone(j.maxPoints), capOrNone(j.maxVoxels)
	first, last := batch.BatchSplits[item], batch.BatchSplits[item+1]
	keys, err := lattice.orderedKeys(batch.Coords[3*first : 3*last])
	if err != nil {
		return err
	}
	if len(keys) > maxVoxels {
		return fmt.Errorf("%d voxels exceed the cap", len(keys))
	}
	splits := batch.PointRowSplits[first:]
	members := func(v int) []int64 { return batch.PointIndices[splits[v]:splits[v+1]] }

	// A point has one key and the keys differ, so no two voxels mark the same point.
	listed := make([]bool, end-start)
	err = checkEach(len(keys), func(v int) error {
		if count := len(members(v)); count == 0 || count > maxPoints {
			return fmt.Errorf("voxel %d has %d points", v, count)
		}
		previous := start - 1
		for _, i := range members(v) {
			if i <= previous || i >= end || lattice.pointKey(xyz[3*i:]) != keys[v] {
				return fmt.Errorf("point %d is out of order or does not belong in voxel %d", i, v)
			}
			listed[i-start], previous = true, i
		}
		return nil
	})
	if err != nil {
		return err
	}
	return checkEach(len(listed), func(offset int) error {
		i := start + int64(offset)
		key := lattice.pointKey(xyz[3*i:])
		if listed[offset] || key == outside {
			return nil
		}
		v, found := slices.BinarySearch(keys, key)
		voxelIsFull := found && len(members(v)) == maxPoints && members(v)[maxPoints-1] < i
		if itemIsFull := v == maxVoxels; !voxelIsFull && !itemIsFull {
			return fmt.Errorf("point %d is missing", i)
		}
		return nil
	})
}

func capOrNone(limit *int) int {
	if limit == nil {
		return math.MaxInt
	}
	return *limit
}

// checksum is FNV-1a over whole values, not bytes, so that a peer with narrower indices gets the same sum.
func checksum(batch *voxel.Batch) string {
	hash := addValues(0xcbf29ce484222325, batch.Coords)
	for _, values := range [][]int64{batch.PointIndices, batch.PointRowSplits, batch.BatchSplits} {
		hash = addValues(hash, values)
	}
	return fmt.Sprintf("%016x", hash)
}

func addValues[T int32 | int64](hash uint64, values []T) uint64 {
	for _, value := range values {
		hash = (hash ^ uint64(value)) * 0x100000001b3
	}
	return hash
}
