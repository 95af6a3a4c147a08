package neighbors

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
)

const (
	// groupQueries is the most that share a list of leaves.
	groupQueries = 64
	// coreGroups is how many a core takes at a time.
	coreGroups = 8
)

// group is a node in a tree of the queries, and the tree that they ask.
type group struct {
	*kdNode
	queries, asked *kdTree
	// before counts the queries of the groups before it.
	before int
}

// groupsOf returns the finite queries in groups, and how many they are.
func (ix *Index) groupsOf(ctx context.Context, asking points) (groups []group, finite int, err error) {
	trees := ix.kdTrees
	if asking.Column != ix.points.Column || !slices.Equal(asking.splits, ix.points.splits) {
		if trees, err = buildKDTrees(ctx, asking); err != nil {
			return nil, 0, err
		}
	}
	var add func(item int, n *kdNode)
	add = func(item int, n *kdNode) {
		if n.len() > groupQueries {
			left, right := trees[item].children(n)
			add(item, left)
			add(item, right)
		} else if n.len() > 0 {
			groups, finite = append(groups, group{n, trees[item], ix.kdTrees[item], finite}), finite+n.len()
		}
	}
	for item, t := range trees {
		add(item, t.root())
	}
	return groups, finite, nil
}

var groupSearches = sync.Pool{New: func() any { return new(groupSearch) }}

// eachQuery calls answer on all cores, with a query's number in the order of the groups, its row and its place.
// It first calls prepare, if that is set, with each row of the group.
func eachQuery(ctx context.Context, groups []group, prepare func(row uint32), answer func(g *groupSearch, number int, row uint32, q *[3]float64)) error {
	return parallel.For(ctx, len(groups), coreGroups, func(_, start, end int) {
		g := groupSearches.Get().(*groupSearch)
		g.usual = 0
		var q [3]float64
		for _, group := range groups[start:end] {
			g.start(group.asked, &group.box)
			for slot := group.first; slot < group.end && prepare != nil; slot++ {
				prepare(group.queries.rows[slot])
			}
			for slot := group.first; slot < group.end; slot++ {
				q = group.queries.place(slot)
				answer(g, group.before+int(slot-group.first), group.queries.rows[slot], &q)
			}
		}
		// The pool must not keep an index alive.
		g.start(nil, nil)
		g.walk = kdSearch{}
		groupSearches.Put(g)
	})
}

func markMissing(rows []uint32, squares []float64) {
	for i := range rows {
		rows[i], squares[i] = None, math.Inf(1)
	}
}

func (ix *Index) eachTableCPU(ctx context.Context, asking points, s Search, use func(*Table) error) error {
	groups, finite, err := ix.groupsOf(ctx, asking)
	if err != nil {
		return err
	}
	dev, k, limit, tableGroups := ix.Device(), s.K, s.mostSquare(), 16*coreGroups*runtime.GOMAXPROCS(0)
	size := min(asking.Len, tableGroups*groupQueries)
	asked, rows, squares := make([]uint32, size), make([]uint32, size*k), make([]float64, size*k)
	lend := func(n int) error {
		return use(&Table{k, device.OnCPU(dev, asked[:n]), device.OnCPU(dev, rows[:n*k]), device.OnCPU(dev, squares[:n*k])})
	}
	for groups := range slices.Chunk(groups, tableGroups) {
		first, last := groups[0].before, groups[len(groups)-1]
		if err := eachQuery(ctx, groups, nil, func(g *groupSearch, number int, row uint32, q *[3]float64) {
			i := number - first
			rows, squares := rows[i*k:][:k], squares[i*k:][:k]
			found := g.nearest(q, limit, rows, squares)
			asked[i] = row
			markMissing(rows[found:], squares[found:])
		}); err != nil {
			return err
		}
		if err := lend(last.before + last.len() - first); err != nil {
			return err
		}
	}
	// The queries that are not finite come last.
	for at, row, left := placesOf(asking.Type, asking.Bytes), 0, asking.Len-finite; left > 0; {
		n := min(left, size)
		for i := 0; i < n; row++ {
			asked[i] = uint32(row)
			i += oneIf(!isFinite(at(row)))
		}
		markMissing(rows[:n*k], squares)
		if err := lend(n); err != nil {
			return err
		}
		left -= n
	}
	return nil
}

func (ix *Index) countCPU(ctx context.Context, asking points, mostSquare float64, enough int) (*device.Array[uint32], error) {
	groups, _, err := ix.groupsOf(ctx, asking)
	if err != nil {
		return nil, err
	}
	counts := memory.Large[uint32](asking.Len)
	return device.OnCPU(ix.Device(), counts), eachQuery(ctx, groups, nil, func(g *groupSearch, _ int, row uint32, q *[3]float64) {
		counts[row] = uint32(g.count(q, mostSquare, enough))
	})
}

func (ix *Index) newListsCPU(starts []uint32, pairs int) (*Lists, error) {
	dev := ix.Device()
	if err := (memory.Need{Count: pairs, Each: 12, What: "neighbours"}).Check(dev.HostMemory); err != nil {
		return nil, err
	}
	return &Lists{device.OnCPU(dev, starts), device.OnCPU(dev, memory.Large[uint32](pairs)), device.OnCPU(dev, memory.Large[float64](pairs))}, nil
}

// warm brings the room for an answer into the cache. Done for a whole group in one go, the waits for memory overlap.
func warm(rows []uint32, squares []float64) {
	const lineSquares = 8
	for i := len(rows) - 1; i >= 0; i -= lineSquares {
		rows[i], squares[i] = 0, 0
	}
}

func (ix *Index) nearestCPU(ctx context.Context, asking points, s Search) (*Lists, error) {
	groups, _, err := ix.groupsOf(ctx, asking)
	if err != nil {
		return nil, err
	}
	starts := memory.Large[uint32](asking.Len + 1)
	lists, err := ix.newListsCPU(starts, asking.Len*s.K)
	if err != nil {
		return nil, err
	}
	rows, squares, limit := lists.Rows.Host, lists.Squares.Host, s.mostSquare()
	prepare := func(row uint32) { warm(rows[int(row)*s.K:][:s.K], squares[int(row)*s.K:]) }
	if err := eachQuery(ctx, groups, prepare, func(g *groupSearch, _ int, row uint32, q *[3]float64) {
		first := int(row) * s.K
		starts[row] = uint32(g.nearest(q, limit, rows[first:][:s.K], squares[first:]))
	}); err != nil {
		return nil, err
	}
	prim.ScanCPU(starts)
	for row, start := range starts[:asking.Len] {
		if first, end := row*s.K, starts[row+1]; int(start) != first {
			copy(rows[start:end], rows[first:])
			copy(squares[start:end], squares[first:])
		}
	}
	pairs := starts[asking.Len]
	lists.Rows, lists.Squares = device.OnCPU(ix.Device(), rows[:pairs]), device.OnCPU(ix.Device(), squares[:pairs])
	return lists, nil
}

func (ix *Index) withinCPU(ctx context.Context, asking points, s Search, starts []uint32) (*Lists, error) {
	groups, _, err := ix.groupsOf(ctx, asking)
	if err != nil {
		return nil, err
	}
	lists, err := ix.newListsCPU(starts, int(starts[asking.Len]))
	if err != nil {
		return nil, err
	}
	rows, squares, most := lists.Rows.Host, lists.Squares.Host, s.mostSquare()
	prepare := func(row uint32) { warm(rows[starts[row]:starts[row+1]], squares[starts[row]:]) }
	return lists, eachQuery(ctx, groups, prepare, func(g *groupSearch, _ int, row uint32, q *[3]float64) {
		g.within(q, most, rows[starts[row]:starts[row+1]], squares[starts[row]:])
	})
}
