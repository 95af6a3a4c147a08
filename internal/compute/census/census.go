// Package census describes a cloud in one pass, on all cores and in bounded memory. The result does not depend on
// the order of the points.
package census

import (
	"context"
	"math"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// taskBytes of points stay in a core's cache while each of their columns is visited.
const taskBytes = 128 << 10

// Census is what a pass has found.
type Census struct {
	record.Extent
	// Area is that of the ground which the points cover, seen along z. It is 0 if they cover none.
	Area float64
	// Attributes are in the order of the cloud's.
	Attributes []Summary
}

// Take makes the pass. Schema is the source's, and counted are the indices of the attributes whose values are counted.
func Take(ctx context.Context, src geom.Source, schema *geom.Cloud, counted ...int) (Census, error) {
	p := OfAttributes(schema, counted...)
	p.hasPoints = true
	for run, err := range record.RunsOf(ctx, src, math.MaxInt) {
		if err == nil {
			err = p.Add(ctx, run)
		}
		if err != nil {
			return Census{}, err
		}
	}
	return p.Finish(), nil
}

// OfAttributes begins a pass whose caller reads the runs itself. It leaves out their coordinates.
func OfAttributes(schema *geom.Cloud, counted ...int) *Pass {
	return &Pass{schema: schema, counted: counted, rowBytes: record.Plain(schema).Stride}
}

// Finish may be called once.
func (p *Pass) Finish() Census {
	whole := p.borrow()
	for _, other := range p.idle {
		whole.merge(other)
	}
	census := Census{Extent: whole.extent}
	if p.hasPoints {
		census.Area = whole.cover.area(whole.extent.Box())
	}
	for _, column := range whole.columns {
		census.Attributes = append(census.Attributes, column.summary())
	}
	return census
}

// Pass has a tally for each core that is at work.
type Pass struct {
	schema    *geom.Cloud
	counted   []int
	rowBytes  int
	hasPoints bool

	mutex sync.Mutex
	idle  []*tally
}

// Add may be called from many goroutines at once.
func (p *Pass) Add(ctx context.Context, run record.Run) error {
	rowBytes, plan := p.rowBytes, recordPlan{}
	if run.Piece == nil {
		rowBytes, plan = run.Layout.Stride, planFor(run.Layout, p.schema, p.hasPoints)
	}
	return parallel.Try(ctx, run.Rows, max(1, taskBytes/max(1, rowBytes)), func(_, start, end int) error {
		t := p.borrow()
		defer p.giveBack(t)
		if run.Piece == nil {
			return t.addRecords(run.Records, plan, start, end)
		}
		t.addCloud(record.Cut(run.Piece, start, end))
		return nil
	})
}

func (p *Pass) borrow() (t *tally) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 {
		return newTally(p.schema, p.counted, p.hasPoints)
	}
	t, p.idle = p.idle[len(p.idle)-1], p.idle[:len(p.idle)-1]
	return t
}

func (p *Pass) giveBack(t *tally) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, t)
}
