package neighbors

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
)

const kdLeafSize = 16

type entry struct {
	place [3]float64
	row   uint32
}

type kdNode struct {
	low, high [3]float64
	leastRow  uint32
}

// kdTree is the index of one item on cpu. Node 1 is the root, and node n is cut in half between 2n and 2n+1.
type kdTree struct {
	entries []entry
	nodes   []kdNode
}

func isFinite(p [3]float64) bool { return !math.IsNaN(p[0]*0 + p[1]*0 + p[2]*0) }

// placesOf returns what reads a row of coordinates of either type.
func placesOf(t record.Type, values []byte) func(row int) [3]float64 {
	if t == record.Float64 {
		xyz := device.Reinterpret[float64](values)
		return func(row int) [3]float64 { return [3]float64(xyz[3*row:]) }
	}
	xyz := device.Reinterpret[float32](values)
	return func(row int) [3]float64 {
		return [3]float64{float64(xyz[3*row]), float64(xyz[3*row+1]), float64(xyz[3*row+2])}
	}
}

func (ix *Index) buildCPU(ctx context.Context) error {
	if err := (memory.Need{Count: ix.Len(), Each: 48, What: "points to index"}).Check(ix.Device().HostMemory); err != nil {
		return err
	}
	entries, at := make([]entry, 0, ix.Len()), placesOf(ix.points.Type, ix.points.Bytes)
	for item, end := range ix.points.splits[1:] {
		first := len(entries)
		for row := ix.points.splits[item]; row < end; row++ {
			if p := at(int(row)); isFinite(p) {
				entries = append(entries, entry{p, row})
			}
		}
		t := &kdTree{entries: entries[first:]}
		t.nodes = make([]kdNode, 2<<bits.Len(uint(max(len(t.entries)-1, 0)/kdLeafSize)))
		t.build(ctx, 1, t.entries)
		ix.kdTrees = append(ix.kdTrees, t)
	}
	ix.NotFinite = ix.Len() - len(entries)
	return ctx.Err()
}

func (t *kdTree) isLeaf(node int) bool { return 2*node >= len(t.nodes) }

func (t *kdTree) build(ctx context.Context, node int, entries []entry) {
	inf := math.Inf(1)
	n := kdNode{[3]float64{inf, inf, inf}, [3]float64{-inf, -inf, -inf}, None}
	for _, e := range entries {
		for axis, x := range e.place {
			n.low[axis], n.high[axis] = min(n.low[axis], x), max(n.high[axis], x)
		}
		n.leastRow = min(n.leastRow, e.row)
	}
	if t.nodes[node] = n; t.isLeaf(node) {
		return
	}
	widths := []float64{n.high[0] - n.low[0], n.high[1] - n.low[1], n.high[2] - n.low[2]}
	half := len(entries) / 2
	partition(entries, half, slices.Index(widths, slices.Max(widths)))
	if len(entries) < 1<<16 {
		t.build(ctx, 2*node, entries[:half])
		t.build(ctx, 2*node+1, entries[half:])
	} else if ctx.Err() == nil {
		parallel.Do(2, func(side int) { t.build(ctx, 2*node+side, [][]entry{entries[:half], entries[half:]}[side]) })
	}
}

// partition puts the so many lowest entries along an axis first. Rows break ties.
func partition(entries []entry, lowest, axis int) {
	isBefore := func(a, b *entry) bool {
		return a.place[axis] < b.place[axis] || a.place[axis] == b.place[axis] && a.row < b.row
	}
	for low, high, seed := 0, len(entries)-1, uint32(1); low < high; seed = seed*1664525 + 1013904223 {
		pivot, i, j := entries[low+int(uint64(seed)*uint64(high-low+1)>>32)], low, high
		for i <= j {
			for isBefore(&entries[i], &pivot) {
				i++
			}
			for isBefore(&pivot, &entries[j]) {
				j--
			}
			if i <= j {
				entries[i], entries[j] = entries[j], entries[i]
				i, j = i+1, j-1
			}
		}
		if lowest <= j {
			high = j
		} else {
			low = max(i, j+1)
			if lowest < i {
				return
			}
		}
	}
}

// neighbor is a point's rank for some query.
type neighbor struct {
	square float64
	row    uint32
}

func (a neighbor) isBefore(b neighbor) bool {
	return a.square < b.square || a.square == b.square && a.row < b.row
}

func (e *entry) rank(q [3]float64) neighbor {
	return neighbor{Square(q[0]-e.place[0], q[1]-e.place[1], q[2]-e.place[2]), e.row}
}

// best returns a rank that none of the node's points comes before, since rounding is monotonic.
func (n *kdNode) best(q [3]float64) neighbor {
	gap := func(axis int) float64 { return max(n.low[axis]-q[axis], q[axis]-n.high[axis], 0) }
	return neighbor{Square(gap(0), gap(1), gap(2)), n.leastRow}
}

func (n *kdNode) farthest(q [3]float64) float64 {
	reach := func(axis int) float64 { return max(q[axis]-n.low[axis], n.high[axis]-q[axis]) }
	return Square(reach(0), reach(1), reach(2))
}

// kdSearch keeps the k best points that rank no later than limit, or all of them if k is 0.
type kdSearch struct {
	*kdTree
	query [3]float64
	k     int
	limit neighbor
	found []neighbor
}

func (s *kdSearch) visit(node int, entries []entry) {
	if s.isLeaf(node) {
		for i := range entries {
			if rank := entries[i].rank(s.query); !s.limit.isBefore(rank) {
				s.keep(rank)
			}
		}
		return
	}
	halves := [2][]entry{entries[:len(entries)/2], entries[len(entries)/2:]}
	best, near := [2]neighbor{s.nodes[2*node].best(s.query), s.nodes[2*node+1].best(s.query)}, 0
	if best[1].isBefore(best[0]) {
		near = 1
	}
	for _, side := range [2]int{near, 1 - near} {
		if !s.limit.isBefore(best[side]) {
			s.visit(2*node+side, halves[side])
		}
	}
}

func (s *kdSearch) keep(rank neighbor) {
	if s.k == 0 || len(s.found) < s.k {
		s.found = append(s.found, rank)
	}
	if s.k == 0 {
		return
	}
	at := len(s.found) - 1
	for ; at > 0 && rank.isBefore(s.found[at-1]); at-- {
		s.found[at] = s.found[at-1]
	}
	if s.found[at] = rank; len(s.found) == s.k {
		s.limit = s.found[s.k-1]
	}
}

// count may stop once it has enough.
func (t *kdTree) count(node int, entries []entry, q [3]float64, mostSquare float64, enough int) (count int) {
	switch n := &t.nodes[node]; {
	case enough <= 0 || n.best(q).square > mostSquare:
		return 0
	case n.farthest(q) <= mostSquare:
		return len(entries)
	case !t.isLeaf(node):
		count = t.count(2*node, entries[:len(entries)/2], q, mostSquare, enough)
		return count + t.count(2*node+1, entries[len(entries)/2:], q, mostSquare, enough-count)
	}
	for i := range entries {
		if entries[i].rank(q).square <= mostSquare {
			count++
		}
	}
	return count
}
