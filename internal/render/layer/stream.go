package layer

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

var errChanged = errors.New("the points have changed since they were first read; open them again")

// lenOf returns the number of a source's points, or 0 if it does not tell.
func lenOf(src geom.Source) int {
	if counted, ok := src.(interface{ Len() int }); ok {
		return counted.Len()
	}
	return 0
}

// watched is a source whose pieces are checked, and pass through a function that may replace them or end the pass.
type watched struct {
	source geom.Source
	// through is also told how many points came before the piece.
	through func(piece *geom.Cloud, before int) (*geom.Cloud, error)
	// known is the number of points that the source must have, or 0.
	known int
}

func (w watched) Len() int { return max(w.known, lenOf(w.source)) }

func (w watched) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		before := 0
		for piece, err := range w.source.Pieces(ctx) {
			if err == nil {
				err = errors.Join(ctx.Err(), piece.Validate())
			}
			if err == nil {
				piece, err = w.through(piece, before)
			}
			if !yield(piece, err) || err != nil {
				return
			}
			before += piece.Len()
		}
		if w.known > 0 && before != w.known {
			yield(nil, errChanged)
		}
	}
}

// drain makes one pass, for the sake of through.
func (w watched) drain(ctx context.Context) error {
	for _, err := range w.Pieces(ctx) {
		if err != nil {
			return err
		}
	}
	return nil
}

// reread returns the layer's cloud for further passes, which report their progress until done is called.
func (c *content) reread(ctx context.Context, through func(piece *geom.Cloud) (*geom.Cloud, error)) (_ watched, done func()) {
	report := func(float64) error { return nil }
	if c.input.Rereading != nil {
		report = func(share float64) error { return c.input.Rereading(ctx, share) }
	}
	return watched{source: c.input.Cloud, known: c.info.Points, through: func(piece *geom.Cloud, before int) (*geom.Cloud, error) {
		if piece.Dims() != 3 {
			return nil, errChanged
		}
		if err := report(float64(before) / float64(max(c.info.Points, before+1))); err != nil {
			return nil, err
		}
		return through(piece)
	}}, func() { _ = report(1) } // There is nothing left to stop.
}

// scan describes a cloud without holding it, exactly as describe would. Which rows it samples depends on the numbers of
// points and of finite ones, so a wrong guess at those costs a second pass.
func (c *content) scan(ctx context.Context, progress func(done, total int64)) error {
	points := lenOf(c.input.Cloud)
	if err := c.scanAs(ctx, points, points, progress); err != nil || (c.info.Points == points && c.info.FinitePoints == points) {
		return err
	}
	return c.scanAs(ctx, c.info.Points, c.info.FinitePoints, progress)
}

func (c *content) scanAs(ctx context.Context, points, finite int, progress func(done, total int64)) error {
	pointRows, valueRows := surveyRows(points, finite), sampleRows[int](points, rangeSample)
	c.info, c.sample = Info{Name: c.info.Name, Kind: KindCloud, Bounds: geom.EmptyBox()}, nil
	var summaries []summary
	var samples [][]float64
	err := watched{source: c.input.Cloud, through: func(piece *geom.Cloud, before int) (*geom.Cloud, error) {
		if before == 0 {
			if err := c.describeColumns(piece); err != nil {
				return nil, c.blame(err)
			}
			summaries, samples = slices.Repeat([]summary{{whole: noSpan}}, len(c.channels)), make([][]float64, len(c.channels))
		}
		channels := channelsOf(piece.Attributes)
		if piece.Dims() != 3 || len(channels) != len(c.channels) {
			return nil, c.blame(errors.New("the pieces of a cloud differ in their coordinates or attributes"))
		}
		box, finite, err := boundsOf(ctx, piece.Len(), piece.Point)
		if err != nil {
			return nil, err
		}
		end := before + piece.Len()
		c.info.Points, c.info.FinitePoints, c.info.Bounds = end, c.info.FinitePoints+finite, c.info.Bounds.Union(box)
		c.info.HasColor = c.info.HasColor || hasColor(piece.Colors)
		for _, row := range between(pointRows, before, end) {
			c.addToSample(piece.Point(row - before))
		}
		progress(int64(end), int64(points))
		return piece, parallel.For(ctx, len(channels), 1, func(i, _, _ int) {
			summaries[i].addRows(channels[i], 0, piece.Len())
			for _, row := range between(valueRows, before, end) {
				samples[i] = append(samples[i], channels[i].at(row-before))
			}
		})
	}}.drain(ctx)
	for i, s := range summaries {
		s.bulk = bulkOf(len(samples[i]), numbers(samples[i], 1, 0))
		c.channels[i] = &channel{name: c.channels[i].name, classLimit: c.channels[i].classLimit, summary: lazy[summary]{value: s, made: true}}
	}
	return err
}

// between returns those of some ascending rows that lie from start up to end.
func between(rows []int, start, end int) []int {
	first, _ := slices.BinarySearch(rows, start)
	last, _ := slices.BinarySearch(rows, end)
	return rows[first:last]
}
