package trace

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/trace/schedule"
)

// probeQueries keeps a GPU busy for an instant, and one core for well under a second.
const probeQueries = 1 << 14

// tile is the rays or points of a query that one device answers at a time. On a single device it is all of them.
type tile struct {
	*Scene       // on that device
	first, count int
	// borrow is set if the tile must work on copies, since it may be overtaken, and outlast the query.
	borrow  func(read func())
	commits []func()
}

func (t *tile) commit() {
	for _, commit := range t.commits {
		commit()
	}
}

// input returns the tile's rows of an array of the caller's.
func input[E any](t *tile, all []E, width int) []E {
	rows := rowsIn(all, width, t.first, t.count)
	if t.borrow == nil {
		return rows
	}
	own := make([]E, len(rows))
	t.borrow(func() { parallel.Copy(own, rows) })
	return own
}

// output returns where the tile's rows of a result go. All must be set, since a device that failed may have begun them.
func output[E any](t *tile, all []E, width int) []E {
	rows := rowsIn(all, width, t.first, t.count)
	if t.borrow == nil || all == nil {
		return rows
	}
	own := make([]E, len(rows))
	t.commits = append(t.commits, func() { parallel.Copy(rows, own) })
	return own
}

// query is a job that can be cut into tiles.
type query struct {
	// kind tells apart the queries that differ in speed or in kernels.
	kind         any
	count, grain int
	// pinned keeps it on the scene's own device.
	pinned bool
	answer func(context.Context, *tile) error
}

func (s *Scene) share(ctx context.Context, q query) error {
	if s.members == nil || q.pinned {
		whole := &tile{Scene: s, count: q.count}
		if err := q.answer(ctx, whole); err != nil {
			return err
		}
		if whole.commit(); s.members != nil {
			s.members[0].device.Answered.Add(int64(q.count))
		}
		return nil
	}
	workers := make([]schedule.Worker, len(s.members))
	for i, m := range s.members {
		workers[i] = s.worker(m, q)
	}
	pace, _ := s.paces.LoadOrStore(q.kind, new(schedule.Pace))
	outcomes, err := schedule.Run(ctx, schedule.Job{Count: q.count, Grain: q.grain, Probe: probeQueries, Pace: pace.(*schedule.Pace)}, workers)
	for i, outcome := range outcomes {
		s.members[i].device.Answered.Add(int64(outcome.Items))
		if outcome.Err != nil {
			s.members[i].device.NoteFailure(outcome.Err)
		}
	}
	return err
}

func (s *Scene) worker(m *member, q query) schedule.Worker {
	return schedule.Worker{
		Worth: s.worth(m),
		Prepare: func(ctx context.Context) error {
			_, err := s.on(s.sparing(ctx, m), m)
			return err
		},
		Do: func(ctx context.Context, given *schedule.Tile) (_ func(), err error) {
			t := &tile{first: given.First, count: given.Count}
			if !given.InPlace {
				ctx, t.borrow = s.sparing(ctx, m), given.Borrow
			}
			if t.Scene, err = s.on(ctx, m); err != nil {
				return nil, err
			}
			return t.commit, q.answer(ctx, t)
		},
	}
}

// shareRays calls answer for tiles of whole rows, with each tile's own rays.
func (s *Scene) shareRays(ctx context.Context, kind any, rays Rays, answer func(context.Context, *tile, Rays) error) error {
	grain := rays.rowLength()
	if grain > probeQueries {
		grain = 1
	}
	_, double := rays.data.([]float64)
	return s.share(ctx, query{
		kind: [3]any{kind, double, rays.sensor.hasEye()}, count: rays.count, grain: grain, pinned: rays.resident != nil,
		answer: func(ctx context.Context, t *tile) error { return answer(ctx, t, rays.in(t)) },
	})
}

// in returns a tile's rays. They keep the shape of the whole.
func (r Rays) in(t *tile) Rays {
	switch data := r.data.(type) {
	case []float32:
		r.data = input(t, data, 6)
	case []float64:
		r.data = input(t, data, 6)
	}
	r.first, r.count = t.first, t.count
	return r
}

func (s *Scene) sharePoints(ctx context.Context, kind any, points Points, answer func(context.Context, *tile, Points) error) error {
	return s.share(ctx, query{
		kind: kind, count: points.count, grain: 1,
		answer: func(ctx context.Context, t *tile) error { return answer(ctx, t, points.in(t)) },
	})
}

// in returns a tile's points.
func (p Points) in(t *tile) Points {
	part := Points{count: t.count}
	switch data := p.data.(type) {
	case []float32:
		own := input(t, data, 3)
		part.data, part.at = own, pointsOf(own)
	case []float64:
		own := input(t, data, 3)
		part.data, part.at = own, pointsOf(own)
	default:
		part.at, part.lattice, part.first = p.at, p.lattice, t.first
	}
	return part
}
