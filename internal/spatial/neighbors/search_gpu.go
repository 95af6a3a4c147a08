package neighbors

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

const (
	queryBytes, pairBytes = 48, 16
	// So many queries fill the largest GPU many times over.
	mostRound = 1 << 22
)

// A round is the queries that one launch answers, which follow each other on the curve.
type round struct {
	count int
	// queries are their records, for load_query in wgsl/lib/neighbor_walk.wgsl, and asked their rows.
	queries, asked *gpu.Buffer
}

func (r round) groups() int { return gpu.Groups(r.count, gpu.Threads) }

// roundSize returns how many queries to take at once, if each has so many bytes of results.
func (t *Tree) roundSize(resultBytes int) int {
	g := t.points.Device.GPU
	room := min(int(g.Usable()/8), int(g.Limits.BindingBytes))
	return max(gpu.Threads, min(mostRound, room/(queryBytes+resultBytes)))
}

// orderOf returns the rows of the queries, with those that lie together side by side.
func (t *Tree) orderOf(j *gpu.Job, asking points) *gpu.Buffer {
	if asking.Column == t.points.Column {
		return t.order
	}
	keys, order := t.sort(j, asking, j.Zeros(4))
	keys.Free(j)
	return order
}

func (t *Tree) newRound(j *gpu.Job, asking points, order *gpu.Buffer, first, count int) round {
	j.Stage("queries")
	r := round{count, j.Alloc(count * queryBytes), j.Alloc(4 * count)}
	j.Launch(asking.kernel(queriesKernel), r.groups(), struct {
		Shape
		Curve                 curve
		First, Count, Indexed uint32
	}{t.Shape, t.curve, uint32(first), uint32(count), uint32(max(1, t.points.Len))}, gpu.Arrays{
		"points": asking.Buffer, "order": order, "splits": gpu.Upload(j, asking.splits, t.points.splits),
		"low": t.keys.Low, "high": t.keys.High, "queries": r.queries, "asked": r.asked,
	})
	j.Stage("search")
	return r
}

func (t *Tree) eachRound(j *gpu.Job, asking points, launch func(round)) {
	order, size := t.orderOf(j, asking), t.roundSize(0)
	for first := 0; first < asking.Len; first += size {
		r := t.newRound(j, asking, order, first, min(size, asking.Len-first))
		launch(r)
		j.Free(r.queries, r.asked)
	}
}

// searchParams are those of all kernels that search. Each takes as many as it needs.
type searchParams struct {
	Shape
	MostSquare float64
	Count      uint32
	// Most is k, or the count that is enough.
	Most, ByRow uint32
}

func (t *Tree) launchNearest(j *gpu.Job, r round, s Search, byRow uint32, rows, squares *gpu.Buffer) {
	capacity := capacityFor(s.K)
	j.Launch(t.Kernel(nearestKernel).Set("CAPACITY", capacity).Set("SLOTS", min(capacity, 32)), r.groups(),
		searchParams{t.Shape, s.mostSquare(), uint32(r.count), uint32(s.K), byRow},
		t.With(gpu.Arrays{"queries": r.queries, "rows": rows, "squares": squares}))
}

func (ix *Index) eachTableGPU(ctx context.Context, asking points, s Search, use func(*Table) error) error {
	t, dev := ix.tree, ix.Device()
	order := t.order
	if asking.Column != t.points.Column {
		if err := ix.run(ctx, func(j *gpu.Job) error {
			order = t.orderOf(j, asking)
			j.Keep(order)
			return nil
		}); err != nil {
			return err
		}
		defer order.Free()
	}
	size := t.roundSize(4 + 12*s.K)
	for first := 0; first < asking.Len; first += size {
		table, count := &Table{K: s.K}, min(size, asking.Len-first)
		if err := ix.run(ctx, func(j *gpu.Job) error {
			rows, squares := j.Alloc(4*count*s.K), j.Alloc(8*count*s.K)
			r := t.newRound(j, asking, order, first, count)
			t.launchNearest(j, r, s, 0, rows, squares)
			table.Asked = device.Keep[uint32](j, dev, r.asked, count)
			table.Rows, table.Squares = device.Keep[uint32](j, dev, rows, count*s.K), device.Keep[float64](j, dev, squares, count*s.K)
			return nil
		}); err != nil {
			return err
		}
		err := use(table)
		if table.close(); err != nil {
			return err
		}
	}
	return nil
}

func (ix *Index) countGPU(ctx context.Context, asking points, mostSquare float64, enough int) (counts *device.Array[uint32], err error) {
	t := ix.tree
	if err := ix.run(ctx, func(j *gpu.Job) error {
		buffer := j.Alloc(4 * asking.Len)
		t.eachRound(j, asking, func(r round) {
			j.Launch(t.Kernel(countKernel), r.groups(), searchParams{t.Shape, mostSquare, uint32(r.count), uint32(enough), 0},
				t.With(gpu.Arrays{"queries": r.queries, "counts": buffer}))
		})
		counts = device.Keep[uint32](j, ix.Device(), buffer, asking.Len)
		return nil
	}); err != nil {
		return nil, err
	}
	return counts, nil
}

func (ix *Index) nearestGPU(ctx context.Context, asking points, s Search) (lists *Lists, err error) {
	t, n := ix.tree, asking.Len
	if err := ix.run(ctx, func(j *gpu.Job) error {
		starts, rows, squares := j.Alloc(4*(n+1)), j.Alloc(4*n*s.K), j.Alloc(8*n*s.K)
		t.eachRound(j, asking, func(r round) { t.launchNearest(j, r, s, 1, rows, squares) })
		j.Stage("pack")
		sizes := []uint32{uint32(n), uint32(s.K)}
		j.Launch(lengthsKernel, gpu.Groups(n, gpu.Threads), sizes, gpu.Arrays{"rows": rows, "lengths": starts})
		prim.Scan(j, starts, n)
		total, err := j.ReadWords(starts, n, 1)
		pairs := int(total[0])
		if pairs < n*s.K {
			a := gpu.Arrays{"starts": starts, "rows": rows, "squares": squares, "packed_rows": j.Alloc(4 * pairs), "packed_squares": j.Alloc(8 * pairs)}
			j.Launch(packKernel, gpu.Groups(n*s.K, gpu.Threads), sizes, a)
			rows, squares = a["packed_rows"], a["packed_squares"]
		}
		lists = ix.keepLists(j, n, pairs, starts, rows, squares)
		return err
	}); err != nil {
		return nil, err
	}
	return lists, nil
}

func (ix *Index) withinGPU(ctx context.Context, asking points, s Search, starts []uint32, longest int) (lists *Lists, err error) {
	t, pairs := ix.tree, int(starts[asking.Len])
	if err := ix.run(ctx, func(j *gpu.Job) error {
		a := gpu.Arrays{"starts": gpu.Upload(j, starts), "pairs": j.Alloc(pairBytes * pairs)}
		t.eachRound(j, asking, func(r round) {
			j.Launch(t.Kernel(withinKernel), r.groups(), searchParams{t.Shape, s.mostSquare(), uint32(r.count), 0, 0},
				t.With(gpu.Arrays{"queries": r.queries, "starts": a["starts"], "pairs": a["pairs"]}))
		})
		j.Stage("rank")
		run := 1
		for ; 2*run < longest; run *= 2 {
			a["merged"] = j.Alloc(pairBytes * pairs)
			j.Launch(rankKernel, gpu.Groups(pairs, gpu.Threads), []uint32{uint32(pairs), uint32(run)}, a)
			j.Free(a["pairs"])
			a["pairs"] = a["merged"]
		}
		a["rows"], a["squares"] = j.Alloc(4*pairs), j.Alloc(8*pairs)
		j.Launch(rankKernel.With("LAST", true), gpu.Groups(pairs, gpu.Threads), []uint32{uint32(pairs), uint32(run)}, a)
		lists = ix.keepLists(j, asking.Len, pairs, a["starts"], a["rows"], a["squares"])
		return nil
	}); err != nil {
		return nil, err
	}
	return lists, nil
}

func (ix *Index) keepLists(j *gpu.Job, queries, pairs int, starts, rows, squares *gpu.Buffer) *Lists {
	dev := ix.Device()
	return &Lists{device.Keep[uint32](j, dev, starts, queries+1), device.Keep[uint32](j, dev, rows, pairs), device.Keep[float64](j, dev, squares, pairs)}
}
