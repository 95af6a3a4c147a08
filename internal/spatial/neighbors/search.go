package neighbors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// Table is the nearest points to some queries that lie near each other.
type Table struct {
	K int
	// Asked are the rows of the queries.
	Asked *device.Array[uint32]
	// Rows and Squares have K places for each query, nearest first. Those left over hold None and infinity.
	Rows    *device.Array[uint32]
	Squares *device.Array[float64]
}

func (t *Table) close() {
	t.Asked.Close()
	t.Rows.Close()
	t.Squares.Close()
}

// Lists is the neighbours of all queries, nearest first. Those of query i are from Starts[i] up to Starts[i+1].
type Lists struct {
	Starts, Rows *device.Array[uint32]
	Squares      *device.Array[float64]
}

// Close frees the lists.
func (l *Lists) Close() {
	l.Starts.Close()
	l.Rows.Close()
	l.Squares.Close()
}

// EachTable lends use one table after another, so that memory does not grow with K. Each query is in exactly one.
// The search has a K. With nil queries each point asks, and finds itself too.
func (ix *Index) EachTable(ctx context.Context, queries *device.Cloud, s Search, use func(*Table) error) error {
	asking, err := ix.asking(queries)
	if err = cmp.Or(err, s.Check()); err != nil {
		return err
	}
	switch {
	case s.K == 0:
		return errors.New("a table needs a number of neighbours")
	case ix.tree != nil:
		return ix.eachTableGPU(ctx, asking, s, use)
	}
	return ix.eachTableCPU(ctx, asking, s, use)
}

// Count returns how many points lie within a radius of each query. It stops at enough, unless that is 0.
func (ix *Index) Count(ctx context.Context, queries *device.Cloud, radius float64, enough int) (*device.Array[uint32], error) {
	s := Search{Radius: radius}
	asking, err := ix.asking(queries)
	if err = cmp.Or(err, s.Check()); err != nil {
		return nil, err
	}
	if enough <= 0 || enough > math.MaxInt32 {
		enough = math.MaxInt32
	}
	if ix.tree != nil {
		return ix.countGPU(ctx, asking, s.mostSquare(), enough)
	}
	return ix.countCPU(ctx, asking, s.mostSquare(), enough)
}

// Find returns the neighbours of all queries at once.
func (ix *Index) Find(ctx context.Context, queries *device.Cloud, s Search) (*Lists, error) {
	asking, err := ix.asking(queries)
	if err = cmp.Or(err, s.Check()); err != nil {
		return nil, err
	}
	if s.K = min(s.K, max(1, ix.Len())); s.K > 0 {
		if err := checkPairs(asking.Len * s.K); err != nil {
			return nil, err
		}
		if ix.tree != nil {
			return ix.nearestGPU(ctx, asking, s)
		}
		return ix.nearestCPU(ctx, asking, s)
	}
	counted, err := ix.Count(ctx, queries, s.Radius, 0)
	if err != nil {
		return nil, err
	}
	counts, err := counted.Take(ctx)
	if err != nil {
		return nil, err
	}
	starts, pairs, longest := make([]uint32, len(counts)+1), 0, 0
	for i, count := range counts {
		pairs, longest = pairs+int(count), max(longest, int(count))
		starts[i+1] = uint32(pairs)
	}
	if err := checkPairs(pairs); err != nil {
		return nil, err
	}
	if ix.tree != nil {
		return ix.withinGPU(ctx, asking, s, starts, longest)
	}
	return ix.withinCPU(ctx, asking, s, starts)
}

func checkPairs(pairs int) error {
	if pairs > device.MaxElements {
		return fmt.Errorf("%w: the search finds %d neighbours, and one result holds %d", gpu.ErrTooLarge, pairs, device.MaxElements)
	}
	return nil
}
