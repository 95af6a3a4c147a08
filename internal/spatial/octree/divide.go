package octree

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/compute/parallel"
)

const (
	// batchBytes are sorted by one core at a time.
	batchBytes = 2 << 20
	// One pass goes down by up to passLevels, but splits no node with under a leastShare of its points. That keeps the runs long.
	passLevels, leastShare = 4, 128
	passCells              = 1 << (3 * passLevels)
)

// part is all the points in a node's cube, in their first order.
type part struct {
	key   Key
	count int
	runs  []run
	// isCrowded has it split, though it is small.
	isCrowded bool
}

// batch is some consecutive points of a part.
type batch struct {
	part
	// shares counts those that go to each smaller part.
	shares []int32
}

// splitBuffers are one worker's.
type splitBuffers struct {
	records, sorted []byte
	cells           []uint16
	counts          [passCells]int
	occupied        cellSet
}

// divide finds the leaves of a part, depth first. Each batch is sorted in its own place, so the store never grows.
func (t *tree) divide(whole part) error {
	if (whole.count <= t.mostLeaf && !whole.isCrowded) || whole.key.Level == t.deepest {
		return t.addLeaf(whole)
	}
	var batches []batch
	for left, size := whole.count, max(1, batchBytes/t.format.Stride); left > 0; left -= size {
		count := min(left, size)
		batches = append(batches, batch{part: part{key: whole.key, count: count, runs: cut(&whole.runs, count, nil)}})
	}
	counts, err := t.countCells(batches)
	if err != nil {
		return err
	}
	s := split{top: whole.key, counts: counts, most: max(t.mostLeaf, whole.count/leastShare), deepest: min(t.deepest, whole.key.Level+passLevels)}
	s.addChildren(whole.key)
	if err := t.eachBatch(batches, func(b *batch, own *splitBuffers) error { return t.sortBatch(b, &s, own) }); err != nil {
		return err
	}
	for _, b := range batches {
		for i, share := range b.shares {
			s.parts[i].runs = cut(&b.runs, int(share), s.parts[i].runs)
		}
	}
	if err := t.markCrowded(s.parts); err != nil {
		return err
	}
	for i, smaller := range s.parts {
		s.parts[i] = part{}
		if err := t.divide(smaller); err != nil {
			return err
		}
	}
	return nil
}

// onWorkers calls use for each index below n, with the buffers of the worker that it runs on.
func (t *tree) onWorkers(n int, use func(i int, own *splitBuffers) error) error {
	if t.spares == nil {
		t.spares = make([]splitBuffers, t.workers)
	}
	var next atomic.Int64
	return parallel.Try(t.ctx, min(t.workers, n), 1, func(worker, _, _ int) (err error) {
		for i := int(next.Add(1) - 1); i < n && err == nil; i = int(next.Add(1) - 1) {
			err = cmp.Or(use(i, &t.spares[worker]), t.ctx.Err())
		}
		return err
	})
}

// eachBatch reads each batch and finds its points' cells, and then calls use.
func (t *tree) eachBatch(batches []batch, use func(*batch, *splitBuffers) error) error {
	stride := t.format.Stride
	return t.onWorkers(len(batches), func(i int, own *splitBuffers) error {
		b := &batches[i]
		own.records, own.cells = parallel.Reuse(own.records, b.count*stride), parallel.Reuse(own.cells, b.count)
		if err := t.store.read(own.records, b.runs); err != nil {
			return err
		}
		for row := range own.cells {
			own.cells[row] = uint16(t.placeOf(own.records[row*stride:]).within(b.key.Level, passLevels))
		}
		return use(b, own)
	})
}

func (t *tree) countCells(batches []batch) (*[passCells]int, error) {
	err := t.eachBatch(batches, func(_ *batch, own *splitBuffers) error {
		for _, cell := range own.cells {
			own.counts[cell]++
		}
		return nil
	})
	counts := new([passCells]int)
	for i := range t.spares {
		for cell, count := range &t.spares[i].counts {
			counts[cell] += count
		}
		clear(t.spares[i].counts[:])
	}
	return counts, err
}

// sortBatch is stable.
func (t *tree) sortBatch(b *batch, s *split, own *splitBuffers) error {
	b.shares = make([]int32, len(s.parts))
	for _, cell := range own.cells {
		b.shares[s.partOf[cell]]++
	}
	if slices.Contains(b.shares, int32(b.count)) {
		return nil
	}
	stride, starts := t.format.Stride, make([]int, len(s.parts))
	for i := 1; i < len(starts); i++ {
		starts[i] = starts[i-1] + int(b.shares[i-1])*stride
	}
	own.sorted = parallel.Reuse(own.sorted, len(own.records))
	for row, cell := range own.cells {
		at := &starts[s.partOf[cell]]
		*at += copy(own.sorted[*at:], own.records[row*stride:][:stride])
	}
	return t.store.write(own.sorted, b.runs)
}

// split shares the cells of one pass among smaller parts.
type split struct {
	top    Key
	counts *[passCells]int
	// A node is split if it has more than most points, and is above the deepest level.
	most    int
	deepest int32

	parts  []part
	partOf [passCells]uint16
}

func (s *split) addChildren(key Key) {
	for octant := range 8 {
		s.add(key.Child(octant))
	}
}

func (s *split) add(key Key) {
	count := 0
	s.eachCell(key, func(cell int) { count += s.counts[cell] })
	if count > s.most && key.Level < s.deepest {
		s.addChildren(key)
	} else if count > 0 {
		s.eachCell(key, func(cell int) { s.partOf[cell] = uint16(len(s.parts)) })
		s.parts = append(s.parts, part{key: key, count: count})
	}
}

func (s *split) eachCell(key Key, use func(cell int)) {
	bits, first := s.top.Level+passLevels-key.Level, 0
	for axis, cell := range key.Cell {
		first |= int(cell) << bits % (1 << passLevels) << (axis * passLevels)
	}
	for z := range 1 << bits {
		for y := range 1 << bits {
			for x := range 1 << bits {
				use(first + x + y<<passLevels + z<<(2*passLevels))
			}
		}
	}
}
