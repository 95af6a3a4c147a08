// Package regions is the planner's cut by space, for work on the neighbours of points. What fits is one part.
// Otherwise each part is lent the others' points that its own searches find, so the result is that of the whole.
package regions

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Job is what the planner must know of some work.
type Job struct {
	// Points are indexed. Queries ask, on the same device; if they are nil, each point does.
	Points, Queries *outofcore.Cloud
	// Search is the widest that the work makes from a query. One that only counts up to n should give that as K.
	Search neighbors.Search
	// Arrays are those of the asking cloud that the work reads beside the positions. They keep their numbers.
	Arrays []int
	// Bytes is what the work and its results take for each query, beside the index and its tables.
	Bytes int
}

// Part is some queries, and all the points that their searches find. None is withheld, and all are finite.
// Work must change none of it.
type Part struct {
	// Cloud has its points in the source's order, so ties break as in the whole. Its row splits keep items apart.
	Cloud *device.Cloud
	Index *neighbors.Index
	// Queries is nil if the job's are. It can be handed to Index as it is.
	Queries *device.Cloud
	// Rows and QueryRows are the rows of those in their sources. Nil stands for 0, 1, 2 and so on.
	Rows, QueryRows []uint32
	// Own lists the rows of Cloud that are this part's, in order. The others are lent, and what their own searches find
	// here may be wrong. It is nil if all are, and with Queries, which always are.
	Own []uint32
	// FirstItem is the source's number for the part's item 0.
	FirstItem int
	// IsOnly says that there is no other part.
	IsOnly bool
}

// Asking returns Queries, or else Cloud.
func (p *Part) Asking() *device.Cloud { return cmp.Or(p.Queries, p.Cloud) }

// Row returns the source's row for one of Cloud.
func (p *Part) Row(row uint32) uint32 {
	if p.Rows == nil {
		return row
	}
	return p.Rows[row]
}

// AskingRow returns the source's row for one of Asking.
func (p *Part) AskingRow(row uint32) uint32 {
	switch {
	case p.Queries == nil:
		return p.Row(row)
	case p.QueryRows == nil:
		return row
	}
	return p.QueryRows[row]
}

func (p *Part) close() {
	if p == nil {
		return
	}
	if p.Index != nil {
		p.Index.Close()
	}
	p.Cloud.Close()
	p.Queries.Close()
}

// Counts are of a source's points. One that is withheld does not also count as not finite.
type Counts struct{ All, Withheld, NotFinite int }

// Used returns how many are in the parts.
func (c Counts) Used() int { return c.All - c.Withheld - c.NotFinite }

// Plan is a job that is ready to be worked on, any number of times but not at once. Its owner closes it.
type Plan struct {
	// Queries are the same as Points if each point asks.
	Points, Queries Counts

	job Job
	// sources are the points, and then any queries.
	sources []*source
	// One of these is set.
	whole *Part
	cut   *cut
}

// New reads the job's clouds: once if they fit, and else twice.
func New(ctx context.Context, job Job) (*Plan, error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	p := &Plan{job: job, sources: []*source{{cloud: job.Points.Share(), arrays: job.Arrays}}}
	if job.Queries != nil {
		p.sources[0].arrays, p.sources = nil, append(p.sources, &source{cloud: job.Queries.Share(), arrays: job.Arrays})
	}
	err := p.loadWhole(ctx)
	if errors.Is(err, gpu.ErrTooLarge) {
		p.cut, err = newCut(ctx, p)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	p.Points, p.Queries = p.sources[0].counts, p.asking().counts
	return p, nil
}

func (j Job) check() error {
	if err := cmp.Or(j.Points.Check3D(), j.Search.Check()); err != nil || j.Queries == nil {
		return err
	}
	if err := j.Queries.Check3D(); err != nil {
		return err
	}
	if j.Queries.Device != j.Points.Device {
		return errors.New("the queries are on another device than the points")
	}
	if asking, indexed := itemsOf(j.Queries), itemsOf(j.Points); asking != indexed {
		return fmt.Errorf("the queries are a batch of %d items, but the points of %d; give one item of queries for each item of points", asking, indexed)
	}
	return nil
}

func itemsOf(c *outofcore.Cloud) int { return max(1, len(c.Schema.RowSplits)-1) }

func (p *Plan) asking() *source { return p.sources[len(p.sources)-1] }

func (p *Plan) device() *device.Device { return p.job.Points.Device }

// Whole lends the only part until Each or Close. It is nil if the job is cut.
func (p *Plan) Whole() *Part { return p.whole }

// Each lends work one part after another. Each usable query is the own of exactly one, but two calls may cut
// differently. Work that fails with gpu.ErrTooLarge must have had no effect, since its points come again in smaller parts.
func (p *Plan) Each(ctx context.Context, work func(*Part) error) error {
	if p.whole != nil {
		if p.Queries.Used() == 0 {
			return ctx.Err()
		}
		err := work(p.whole)
		if !errors.Is(err, gpu.ErrTooLarge) {
			return err
		}
		p.whole.close()
		p.whole = nil
	}
	if p.cut == nil {
		var err error
		if p.cut, err = newCut(ctx, p); err != nil {
			return err
		}
		p.cut.aim = min(p.cut.aim, p.cut.root.count()*2/3) // The whole was too large.
	}
	return p.cut.each(ctx, work)
}

// Close frees the plan, but not its results. A nil one is left alone.
func (p *Plan) Close() {
	if p == nil {
		return
	}
	p.whole.close()
	p.cut.close()
	for _, s := range p.sources {
		s.cloud.Close()
	}
	p.whole, p.cut, p.sources = nil, nil, nil
}
