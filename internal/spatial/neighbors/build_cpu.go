package neighbors

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
)

const (
	// kdBytes is a slot's share of the columns, the rows and the nodes, and 8 more while the tree is built.
	kdBytes = 28 + 128/kdLeafSize + 8
	// corePoints is the most that one core builds alone.
	corePoints = 1 << 13
)

func (ix *Index) buildCPU(ctx context.Context) (err error) {
	if ix.kdTrees, err = buildKDTrees(ctx, ix.points); err != nil {
		return err
	}
	ix.NotFinite = ix.Len()
	for _, t := range ix.kdTrees {
		ix.NotFinite -= t.root().len()
	}
	return nil
}

func leavesFor(points int) int { return max(1, parallel.Blocks(points, kdLeafSize)) }

// buildKDTrees returns a tree for each item.
func buildKDTrees(ctx context.Context, p points) ([]*kdTree, error) {
	trees, slots := make([]*kdTree, len(p.splits)-1), 0
	for item := range trees {
		slots += leavesFor(int(p.splits[item+1]-p.splits[item])) * kdLeafSize
	}
	if err := (memory.Need{Count: slots, Each: kdBytes, What: "points to index"}).Check(p.Device.HostMemory); err != nil {
		return nil, err
	}
	if err := parallel.For(ctx, len(trees), 1, func(item, _, _ int) {
		trees[item] = buildKDTree(ctx, p, int(p.splits[item]), int(p.splits[item+1]))
	}); err != nil {
		return nil, err
	}
	return trees, ctx.Err()
}

// kdBuilder cuts each node across its widest axis, between two halves of whole leaves.
type kdBuilder struct {
	*kdTree
	// scratch has a place for each slot, so that nodes do not share any.
	scratch []float64
}

func buildKDTree(ctx context.Context, p points, firstRow, endRow int) *kdTree {
	slots := leavesFor(endRow-firstRow) * kdLeafSize
	b := kdBuilder{&kdTree{rows: memory.Large[uint32](slots)}, memory.Large[float64](slots)}
	for axis := range b.columns {
		b.columns[axis] = memory.Large[float64](slots)
	}
	var n int
	if p.Type == record.Float64 {
		n = fillColumns(b.kdTree, device.Reinterpret[float64](p.Bytes), firstRow, endRow)
	} else {
		n = fillColumns(b.kdTree, device.Reinterpret[float32](p.Bytes), firstRow, endRow)
	}
	for slot := n; slot < leavesFor(n)*kdLeafSize; slot++ {
		b.columns[0][slot], b.columns[1][slot], b.columns[2][slot], b.rows[slot] = math.NaN(), math.NaN(), math.NaN(), None
	}
	b.nodes = make([]kdNode, 2*leavesFor(n)-1)
	b.root().end = uint32(n)
	b.build(ctx, b.root(), 1)
	return b.kdTree
}

// fillColumns gives the first slots to the finite points of some rows, and returns how many they are.
func fillColumns[T float32 | float64](t *kdTree, xyz []T, firstRow, endRow int) (n int) {
	const blockRows = 8 * corePoints
	filled := make([]int, parallel.Blocks(endRow-firstRow, blockRows))
	parallel.Do(len(filled), func(block int) {
		xs, ys, zs, slot := t.columns[0], t.columns[1], t.columns[2], block*blockRows
		for row, end := firstRow+slot, min(endRow, firstRow+slot+blockRows); row < end; row++ {
			if x, y, z := float64(xyz[3*row]), float64(xyz[3*row+1]), float64(xyz[3*row+2]); !math.IsNaN(x*0 + y*0 + z*0) {
				xs[slot], ys[slot], zs[slot], t.rows[slot] = x, y, z, uint32(row)
				slot++
			}
		}
		filled[block] = slot - block*blockRows
	})
	for block, count := range filled {
		if first := block * blockRows; first != n {
			for _, column := range t.columns {
				copy(column[n:], column[first:][:count])
			}
			copy(t.rows[n:], t.rows[first:][:count])
		}
		n += count
	}
	return n
}

// build completes a node that has its slots. Its descendants take the nodes from free on.
func (b kdBuilder) build(ctx context.Context, n *kdNode, free uint32) {
	if n.len() <= kdLeafSize {
		n.box, n.leastRow = b.boxOf(n, 1), slices.Min(b.rows[n.first:][:kdLeafSize])
		return
	}
	leftLeaves := uint32(leavesFor(n.len())+1) / 2
	middle := n.first + leftLeaves*kdLeafSize
	b.cut(n, middle, b.widestAxis(n))
	n.left = free
	left, right := b.children(n)
	left.first, left.end, right.first, right.end = n.first, middle, middle, n.end
	if n.len() <= corePoints {
		b.build(ctx, left, free+2)
		b.build(ctx, right, free+2*leftLeaves)
	} else if ctx.Err() == nil {
		parallel.Do(2, func(side int) { b.build(ctx, &b.nodes[int(free)+side], free+[2]uint32{2, 2 * leftLeaves}[side]) })
	}
	n.box, n.leastRow = left.box, min(left.leastRow, right.leastRow)
	n.join(&right.box)
}

// boxOf bounds every step-th point of a node.
func (b kdBuilder) boxOf(n *kdNode, step int) box {
	bounds := emptyBox()
	if n.len() == 0 {
		return bounds
	}
	for axis, column := range b.columns {
		values, low, high := column[n.first:n.end], int64(math.MaxInt64), int64(math.MinInt64)
		for i := 0; i < len(values); i += step {
			key := flipNegative(int64(math.Float64bits(values[i])))
			low, high = min(low, key), max(high, key)
		}
		bounds.low[axis], bounds.high[axis] = math.Float64frombits(uint64(flipNegative(low))), math.Float64frombits(uint64(flipNegative(high)))
	}
	return bounds
}

// flipNegative turns a float's bits into an integer of the same order, and back.
func flipNegative(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }

// widestAxis goes by a sample, unless that is all one point.
func (b kdBuilder) widestAxis(n *kdNode) (widest int) {
	const sampled = 24
	bounds := b.boxOf(n, n.len()/sampled|1)
	if bounds.low == bounds.high {
		bounds = b.boxOf(n, 1)
	}
	for axis := range bounds.low {
		if bounds.high[axis]-bounds.low[axis] > bounds.high[widest]-bounds.low[widest] {
			widest = axis
		}
	}
	return widest
}

// cut puts a node's lowest points along an axis before the slot middle. Rows break ties, so that a search among
// copies of one point finds the first ones together.
func (b kdBuilder) cut(n *kdNode, middle uint32, axis int) {
	keys, rows, scratch, lowest := b.columns[axis][n.first:n.end], b.rows[n.first:n.end], b.scratch[n.first:n.end], int(middle-n.first)
	copy(scratch, keys)
	firstKey, below := selectRank(scratch, lowest)
	firstRow := uint32(0)
	if below < lowest {
		tied := scratch[:0]
		for i, key := range keys {
			if key == firstKey {
				tied = append(tied, float64(rows[i]))
			}
		}
		row, _ := selectRank(tied, lowest-below)
		firstRow = uint32(row)
	}
	// Each side lists its misplaced points a block at a time, which takes no branches, and then they change places.
	var lists [2][misplacedBlock]uint32
	var misplaced [2][]uint32
	next, end := [2]int{0, lowest}, [2]int{lowest, len(keys)}
	for {
		for side := range misplaced {
			for len(misplaced[side]) == 0 {
				first := next[side]
				if first == end[side] {
					return
				}
				next[side] = min(first+misplacedBlock, end[side])
				misplaced[side] = listMisplaced(&lists[side], keys[first:next[side]], rows[first:], n.first+uint32(first), firstKey, firstRow, side)
			}
		}
		pairs := min(len(misplaced[0]), len(misplaced[1]))
		b.swap(misplaced[0][:pairs], misplaced[1])
		misplaced[0], misplaced[1] = misplaced[0][pairs:], misplaced[1][pairs:]
	}
}

const misplacedBlock = 64

// listMisplaced returns the slots of the points that belong to the other side, where side 1 starts with firstKey and firstRow.
//
//go:noinline
func listMisplaced(list *[misplacedBlock]uint32, keys []float64, rows []uint32, slot uint32, firstKey float64, firstRow uint32, side int) []uint32 {
	n, rows := 0, rows[:len(keys)]
	for i, key := range keys {
		list[n&(misplacedBlock-1)] = slot + uint32(i)
		goesRight := oneIf(key >= firstKey)
		if firstRow > 0 && key == firstKey {
			goesRight = oneIf(rows[i] >= firstRow)
		}
		n += goesRight ^ side
	}
	return list[:n]
}

func (t *kdTree) swap(these, those []uint32) {
	rows, those := t.rows, those[:len(these)]
	xs, ys, zs := t.columns[0][:len(rows)], t.columns[1][:len(rows)], t.columns[2][:len(rows)]
	for pair, i := range these {
		j := those[pair]
		rows[i], rows[j] = rows[j], rows[i]
		xs[i], xs[j] = xs[j], xs[i]
		ys[i], ys[j] = ys[j], ys[i]
		zs[i], zs[j] = zs[j], zs[i]
	}
}
