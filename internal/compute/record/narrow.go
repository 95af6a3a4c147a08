package record

import (
	"context"
	"errors"
	"io"
	"iter"
	"math"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
)

// ErrMissed ends a pass that has left out points of its region. Narrowing that source again gives all of it.
var ErrMissed = errors.New("the bounds that the files state are wrong, so points were passed over; filter again, which will read them all")

// Region reports whether a box, with its sides, may hold points that are wanted.
type Region func(geom.Box) bool

// Everywhere is the box of points whose place is not known.
var Everywhere = geom.Box{Min: geom.EmptyBox().Max, Max: geom.EmptyBox().Min}

// Span is some consecutive rows.
type Span struct{ First, Rows int }

// End returns the row after the last.
func (s Span) End() int { return s.First + s.Rows }

// RowsOf counts the rows of all spans.
func RowsOf(spans []Span) (rows int) {
	for _, span := range spans {
		rows += span.Rows
	}
	return rows
}

// Part is rows that can be read without the others, and the box that their file claims for them.
type Part struct {
	Span
	Box geom.Box
}

// Index is how a source reads only some of its points.
type Index struct {
	// Parts lists all rows in order. It need not divide what lies outside the region.
	Parts func(context.Context, Region) ([]Part, error)
	// Only returns a reader of some whole parts, in order.
	Only func([]Span) *Reader

	isWrong atomic.Bool
}

// Within returns a reader of the parts that may have points in a region, or r itself if that is all of them.
// If a pass finds that a part does not lie in its box, it ends by looking through the others; see ErrMissed.
func (r *Reader) Within(ctx context.Context, region Region) (*Reader, error) {
	if r.Index == nil || r.Index.isWrong.Load() {
		return r, nil
	}
	parts, err := r.Index.Parts(ctx, region)
	if err != nil {
		return nil, err
	}
	n, spans := &narrowing{index: r.Index, region: region}, []Span{}
	for _, part := range parts {
		if part.Box == Everywhere || region(part.Box) {
			n.taken, spans = append(n.taken, part), joined(spans, part.Span)
		} else {
			n.left = joined(n.left, part.Span)
		}
	}
	if n.left == nil {
		return r, nil
	}
	n.only = r.Index.Only(spans)
	return &Reader{Schema: n.only.Schema, Len: n.only.Len, Runs: n.runs, Spans: spans}, nil
}

func joined(spans []Span, next Span) []Span {
	if last := len(spans) - 1; last >= 0 && spans[last].End() == next.First {
		spans[last].Rows += next.Rows
		return spans
	}
	return append(spans, next)
}

type narrowing struct {
	index  *Index
	region Region
	only   *Reader
	taken  []Part
	left   []Span
}

// positions describes the points of any source that has an Index.
var positions = geom.NewCloud[float64](nil)

func (n *narrowing) runs(ctx context.Context, end int) iter.Seq2[Run, error] {
	return func(yield func(Run, error) bool) {
		check := boxCheck{parts: n.taken}
		for run, err := range n.only.Runs(ctx, end) {
			if err == nil {
				err = check.add(ctx, run)
			}
			if !yield(run, err) || err != nil {
				return
			}
		}
		if check.hasFailed {
			n.index.isWrong.Store(true)
			if err := n.searchLeft(ctx); err != nil {
				yield(Run{}, err)
			}
		}
	}
}

// searchLeft returns ErrMissed if a point that was left out lies in the region.
func (n *narrowing) searchLeft(ctx context.Context) error {
	for piece, err := range decoded(ctx, n.index.Only(n.left).Runs(ctx, Colors), positions) {
		if err != nil {
			return err
		}
		for row := range piece.Len() {
			if p := piece.Point(row); !math.IsNaN(p.Dot(p)) && n.region(geom.Box{Min: p, Max: p}) {
				return ErrMissed
			}
		}
	}
	return nil
}

// boxCheck holds the points of one run after another against their parts' boxes.
type boxCheck struct {
	parts []Part
	// done counts the rows of the first part that have been seen.
	done      int
	hasFailed bool
}

func (c *boxCheck) add(ctx context.Context, run Run) error {
	for first := 0; first < run.Rows && len(c.parts) > 0 && !c.hasFailed; {
		part := c.parts[0]
		rows := min(run.Rows-first, part.Rows-c.done)
		if part.Box != Everywhere {
			extent, err := run.pointsIn(first, rows).measure(ctx, positions)
			if err != nil {
				return err
			}
			c.hasFailed = part.Box.Union(extent.Box()) != part.Box
		}
		if first, c.done = first+rows, c.done+rows; c.done == part.Rows {
			c.parts, c.done = c.parts[1:], 0
		}
	}
	return nil
}

// pointsIn returns some of the rows, with their positions at least.
func (r Run) pointsIn(first, rows int) Run {
	if r.Piece != nil {
		return Run{Rows: rows, Piece: Cut(r.Piece, first, first+rows)}
	}
	stride := int64(r.Layout.Stride)
	return Run{Rows: rows, Layout: r.Layout.Only(Colors), Records: io.NewSectionReader(r.Records, int64(first)*stride, int64(rows)*stride)}
}
