// Package search lists the neighbours of queries in their order, where the lists may be larger than a device or the
// host can hold.
package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

const (
	// pairBytes are a neighbour's row and square. On a GPU it takes workBytes while it is found and ranked.
	pairBytes, workBytes = 12, 48
	// queryPairs is what a query takes itself, counted in neighbours.
	queryPairs = 2
	// A piece of more neighbours than this is no faster.
	mostPiecePairs = 1 << 24
)

// asking is some queries, and the index that they ask.
type asking struct {
	index   *neighbors.Index
	queries *device.Cloud
	search  neighbors.Search
}

// piece is the neighbours of consecutive queries, on the host. Those of its query i are from starts[i] up to starts[i+1].
type piece struct {
	// first is the row of its first query.
	first        int
	starts, rows []uint32
	squares      []float64
}

// count returns the number of each query's neighbours.
func (a asking) count(ctx context.Context) ([]uint32, error) {
	counts, err := a.index.Count(ctx, a.queries, cmp.Or(a.search.Radius, math.MaxFloat64), a.search.K)
	if err != nil {
		return nil, err
	}
	return counts.Take(ctx)
}

// cut returns where each piece of the queries ends, and how many neighbours they have in all.
func (a asking) cut(ctx context.Context) (ends []int, pairs int, err error) {
	counts, err := a.count(ctx)
	if err != nil {
		return nil, 0, err
	}
	held := outofcore.Hold(a.queries.Share())
	defer held.Close()
	room, err := held.RowsThatFit(ctx, workBytes)
	hostRoom := int(memory.Room(a.queries.Device.HostMemory, 4*pairBytes*mostPiecePairs))
	most, taken := min(mostPiecePairs, room/2, max(1<<12, hostRoom/(4*pairBytes))), 0
	for row, count := range counts {
		takes := queryPairs + max(int(count), a.search.K)
		if taken > 0 && taken+takes > most {
			ends, taken = append(ends, row), 0
		}
		taken, pairs = taken+takes, pairs+int(count)
	}
	return append(ends, len(counts)), pairs, err
}

// eachPiece hands use one piece after another.
func (a asking) eachPiece(ctx context.Context, ends []int, use func(*piece) error) error {
	first := 0
	for _, end := range ends {
		if err := a.find(ctx, first, end, use); err != nil {
			return err
		}
		first = end
	}
	return nil
}

// find halves a piece for which the device has less room than was thought.
func (a asking) find(ctx context.Context, first, end int, use func(*piece) error) error {
	found, err := a.findAtOnce(ctx, first, end)
	if middle := (first + end) / 2; errors.Is(err, gpu.ErrTooLarge) && middle > first {
		if err := a.find(ctx, first, middle, use); err != nil {
			return err
		}
		return a.find(ctx, middle, end, use)
	} else if err != nil {
		return err
	}
	return use(found)
}

func (a asking) findAtOnce(ctx context.Context, first, end int) (*piece, error) {
	some, err := a.queries.Slice(ctx, first, end-first)
	if err != nil {
		return nil, err
	}
	queries := withItems(some, func(split int) int { return min(max(split, first), end) - first })
	defer queries.Close()
	lists, err := a.index.Find(ctx, queries, a.search)
	if err != nil {
		return nil, err
	}
	defer lists.Close()
	p := &piece{first: first}
	if p.starts, err = lists.Starts.Take(ctx); err == nil {
		p.rows, err = lists.Rows.Take(ctx)
	}
	if err == nil {
		p.squares, err = lists.Squares.Take(ctx)
	}
	return p, err
}

// selectRows returns some ascending rows of a cloud, each still in its item.
func selectRows(ctx context.Context, c *device.Cloud, rows []uint32) (*device.Cloud, error) {
	lent, err := device.Lend(ctx, c.Device, rows)
	if err != nil {
		return nil, err
	}
	defer lent.Close()
	some, err := c.Select(ctx, lent)
	if err != nil {
		return nil, err
	}
	return withItems(some, placeAmong(rows)), nil
}

func placeAmong(rows []uint32) func(split int) int {
	return func(split int) int { return sort.Search(len(rows), func(i int) bool { return int(rows[i]) >= split }) }
}

// withItems takes over a part of a cloud that still has the row splits of the whole, and moves those.
func withItems(part *device.Cloud, moved func(split int) int) *device.Cloud {
	defer part.Close()
	schema := *part.Schema
	schema.RowSplits = slices.Clone(schema.RowSplits)
	for i, split := range schema.RowSplits {
		schema.RowSplits[i] = int64(moved(int(split)))
	}
	return part.With(&schema, nil)
}
