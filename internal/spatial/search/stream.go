package search

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/internal/spatial/neighbors"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/regions"
)

// Lists are neighbours on the host, nearest first. Splits count the neighbours before each query, and then all of them.
type Lists struct {
	Splits  []int64
	Rows    []uint32
	Squares []float64
}

// Stream is the neighbours of clouds of any size. Its owner closes it.
type Stream struct {
	Points, Queries regions.Counts
	// Pairs counts the neighbours of all queries.
	Pairs int

	plan *regions.Plan
	// Clouds that fit are searched when the stream is read, in pieces with these ends.
	whole  *regions.Part
	search neighbors.Search
	ends   []int
	// Others have been searched already.
	runs *runs
}

// NewStream counts the neighbours. With nil queries each point asks. It refuses a radius that finds both more than
// the host could read again, and more than any search by number would.
func NewStream(ctx context.Context, points, queries *outofcore.Cloud, s neighbors.Search) (*Stream, error) {
	job := regions.Job{Points: points, Queries: queries, Search: s, Bytes: 4}
	plan, err := regions.New(ctx, job)
	if err != nil {
		return nil, err
	}
	stream := &Stream{Points: plan.Points, Queries: plan.Queries, plan: plan, whole: plan.Whole(), search: s}
	most := max(int(points.Device.HostBudget())/pairBytes, neighbors.MostK*plan.Queries.All)
	if stream.whole != nil {
		stream.ends, stream.Pairs, err = stream.askingOfWhole().cutWithin(ctx, most)
	} else if err = checkThinned(ctx, plan, job, 0, most); err == nil {
		if err = stream.searchParts(ctx, most); stream.Pairs > most {
			err = checkThinned(ctx, plan, job, stream.Pairs, most)
		}
		plan.Close()
	}
	if err != nil {
		_ = stream.Close()
		return nil, err
	}
	return stream, nil
}

func (s *Stream) askingOfWhole() asking { return asking{s.whole.Index, s.whole.Asking(), s.search} }

var errTooMany = errors.New("the neighbours are too many")

// searchParts leaves a run for each part, or stops once there are more neighbours than the most.
func (s *Stream) searchParts(ctx context.Context, most int) (err error) {
	if s.runs, err = newRuns(); err != nil {
		return err
	}
	return s.plan.Each(ctx, func(part *regions.Part) (err error) {
		a, rowOf := asking{part.Index, part.Asking(), s.search}, part.AskingRow
		if part.Own != nil {
			if a.queries, err = selectRows(ctx, a.queries, part.Own); err != nil {
				return err
			}
			defer a.queries.Close()
			rowOf = func(row uint32) uint32 { return part.AskingRow(part.Own[row]) }
		}
		ends, pairs, err := a.cut(ctx)
		if err != nil {
			return err
		}
		if s.Pairs+pairs > most {
			s.Pairs += pairs
			return errTooMany
		}
		if err = s.runs.add(func(write func(query uint32, rows []uint32, squares []float64) error) error {
			return a.eachPiece(ctx, ends, func(p *piece) error {
				renumber(p.rows, part)
				for i, end := range p.starts[1:] {
					if err := write(rowOf(uint32(p.first+i)), p.rows[p.starts[i]:end], p.squares[p.starts[i]:end]); err != nil {
						return err
					}
				}
				return nil
			})
		}); err == nil {
			s.Pairs += pairs
		}
		return err
	})
}

// renumber turns rows of a part into those of the source.
func renumber(rows []uint32, part *regions.Part) {
	if part.Rows != nil {
		for i, row := range rows {
			rows[i] = part.Rows[row]
		}
	}
}

// Each lends use the whole's lists in stretches, of which each array goes on where that of the one before ended.
func (s *Stream) Each(ctx context.Context, use func(Lists) error) error {
	var splits splitter
	var err error
	if s.whole == nil {
		err = s.runs.merge(ctx, &splits, use)
	} else {
		err = s.askingOfWhole().eachPiece(ctx, s.ends, func(p *piece) error {
			renumber(p.rows, s.whole)
			for i, end := range p.starts[1:] {
				splits.add(int(s.whole.AskingRow(uint32(p.first+i))), int(end-p.starts[i]))
			}
			return use(Lists{splits.take(), p.rows, p.squares})
		})
	}
	if err != nil {
		return err
	}
	splits.add(s.Queries.All, 0)
	return use(Lists{Splits: splits.take()})
}

// splitter makes the row splits from ascending queries, between which others may have no neighbours.
type splitter struct {
	queries int
	pairs   int64
	splits  []int64
}

func (s *splitter) add(query, neighbors int) {
	for ; s.queries <= query; s.queries++ {
		s.splits = append(s.splits, s.pairs)
	}
	s.pairs += int64(neighbors)
}

// take lends the splits since the last call, until the next add.
func (s *splitter) take() (splits []int64) {
	splits, s.splits = s.splits, s.splits[:0]
	return splits
}

// Close frees the stream.
func (s *Stream) Close() error {
	s.plan.Close()
	s.runs.close()
	return nil
}
