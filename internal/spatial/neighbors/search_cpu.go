package neighbors

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sort"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// coreQueries is how many a core takes at a time.
const coreQueries = 256

// orderCPU returns the rows of the queries, with those that lie together side by side where that is known.
func (ix *Index) orderCPU(asking points) []uint32 {
	order := make([]uint32, 0, asking.Len)
	isOwn, at := asking.Column == ix.points.Column, placesOf(asking.Type, asking.Bytes)
	if isOwn {
		for _, t := range ix.kdTrees {
			order = append(order, t.rows[:t.root().end]...)
		}
	}
	for row := range asking.Len {
		if !isOwn || !isFinite(at(row)) {
			order = append(order, uint32(row))
		}
	}
	return order
}

// treeOf returns that of a query's item.
func (ix *Index) treeOf(asking points, row int) *kdTree {
	return ix.kdTrees[sort.Search(len(ix.kdTrees), func(item int) bool { return int(asking.splits[item+1]) > row })]
}

// searchCPU lends use the neighbours of each of some queries, on all cores.
func (ix *Index) searchCPU(ctx context.Context, asking points, asked []uint32, s Search, use func(i int, found []neighbor)) error {
	at := placesOf(asking.Type, asking.Bytes)
	return parallel.For(ctx, len(asked), coreQueries, func(_, start, end int) {
		var search kdSearch
		for i := start; i < end; i++ {
			row := int(asked[i])
			search = kdSearch{ix.treeOf(asking, row), at(row), s.K, neighbor{s.mostSquare(), None}, search.found[:0]}
			if isFinite(search.query) {
				search.visit(search.root())
			}
			if s.K == 0 {
				slices.SortFunc(search.found, func(a, b neighbor) int { return cmp.Or(cmp.Compare(a.square, b.square), cmp.Compare(a.row, b.row)) })
			}
			use(i, search.found)
		}
	})
}

// store fills rows and squares, with None and infinity after what was found.
func store(rows []uint32, squares []float64, found []neighbor) {
	for i := range rows {
		rows[i], squares[i] = None, math.Inf(1)
		if i < len(found) {
			rows[i], squares[i] = found[i].row, found[i].square
		}
	}
}

func (ix *Index) eachTableCPU(ctx context.Context, asking points, s Search, use func(*Table) error) error {
	dev, size := ix.Device(), min(asking.Len, 16*coreQueries*runtime.GOMAXPROCS(0))
	rows, squares := make([]uint32, size*s.K), make([]float64, size*s.K)
	for asked := range slices.Chunk(ix.orderCPU(asking), max(1, size)) {
		if err := ix.searchCPU(ctx, asking, asked, s, func(i int, found []neighbor) {
			store(rows[i*s.K:][:s.K], squares[i*s.K:], found)
		}); err != nil {
			return err
		}
		places := len(asked) * s.K
		if err := use(&Table{s.K, device.OnCPU(dev, asked), device.OnCPU(dev, rows[:places]), device.OnCPU(dev, squares[:places])}); err != nil {
			return err
		}
	}
	return nil
}

func (ix *Index) countCPU(ctx context.Context, asking points, s Search, enough int) (*device.Array[uint32], error) {
	counts, order, at := make([]uint32, asking.Len), ix.orderCPU(asking), placesOf(asking.Type, asking.Bytes)
	return device.OnCPU(ix.Device(), counts), parallel.For(ctx, len(order), coreQueries, func(_, start, end int) {
		for _, row := range order[start:end] {
			if t, q := ix.treeOf(asking, int(row)), at(int(row)); isFinite(q) {
				counts[row] = uint32(min(enough, t.count(t.root(), &q, s.mostSquare(), enough)))
			}
		}
	})
}

func (ix *Index) newListsCPU(starts []uint32, pairs int) (*Lists, error) {
	dev := ix.Device()
	if err := (memory.Need{Count: pairs, Each: 12, What: "neighbours"}).Check(dev.HostMemory); err != nil {
		return nil, err
	}
	return &Lists{device.OnCPU(dev, starts), device.OnCPU(dev, memory.Large[uint32](pairs)), device.OnCPU(dev, memory.Large[float64](pairs))}, nil
}

func (ix *Index) nearestCPU(ctx context.Context, asking points, s Search) (*Lists, error) {
	starts, order := make([]uint32, asking.Len+1), ix.orderCPU(asking)
	lists, err := ix.newListsCPU(starts, asking.Len*s.K)
	if err != nil {
		return nil, err
	}
	rows, squares := lists.Rows.Host, lists.Squares.Host
	if err := ix.searchCPU(ctx, asking, order, s, func(i int, found []neighbor) {
		first := int(order[i]) * s.K
		starts[order[i]] = uint32(len(found))
		store(rows[first:][:len(found)], squares[first:], found)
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
	lists, err := ix.newListsCPU(starts, int(starts[asking.Len]))
	if err != nil {
		return nil, err
	}
	order := ix.orderCPU(asking)
	return lists, ix.searchCPU(ctx, asking, order, s, func(i int, found []neighbor) {
		first := starts[order[i]]
		store(lists.Rows.Host[first:][:len(found)], lists.Squares.Host[first:], found)
	})
}
