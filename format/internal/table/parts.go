package table

import (
	"cmp"
	"context"
	"io"
	"sort"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Claim is the box that a header states for all points, with room for rounding.
type Claim struct {
	Box geom.Box
	// IsWrong says that a sample of the points does not lie in it.
	IsWrong bool
}

// Starts returns a function that lists up to so many evenly spread rows at which reading can start at once.
// It is nil if the rows before have to be read too.
func (t *Table) Starts() func(most int) []int {
	if !t.isPlain() {
		return t.ChunkStarts
	}
	all := t.Rows
	return func(most int) []int {
		rows := make([]int, min(most, all))
		for i := range rows {
			rows[i] = i * all / len(rows)
		}
		return rows
	}
}

func (t *Table) isPlain() bool { return t.Records != nil && len(t.Strides) == 1 }

// Only returns the table of some spans, which are in order. Unless the colours' depth is known already, their values decide it.
func (t *Table) Only(spans []record.Span) *Table {
	only := &Table{
		Rows: record.RowsOf(spans), Strides: t.Strides, Compressed: t.Compressed,
		Points: t.Points, Colors: t.Colors, Uncolored: t.Uncolored, Attributes: t.Attributes, Grid: t.Grid, harmonic: t.harmonic,
		Frame: t.Frame, Georeference: t.Georeference, Viewpoint: t.Viewpoint,
		ColorBits: t.ColorBits, Averaged: t.Averaged, Omitted: t.Omitted, FindsColorDepth: t.FindsColorDepth,
	}
	only.white.Store(t.white.Load())
	switch {
	case t.Compressed:
		only.Start = func(context.Context) (Pass, error) { return t.StartIn(spans), nil }
	case t.isPlain():
		records := joinSpans(t.Records, spans, int64(t.Strides[0]))
		only.Start, only.Records = StartAt(records), records
	default:
		only.Start = func(ctx context.Context) (Pass, error) {
			whole, err := t.Start(ctx)
			var pass Pass
			for i, fill := range whole.Parts {
				pass.Parts = append(pass.Parts, fillSpans(ctx, fill, spans, t.Strides[i]))
			}
			return pass, err
		}
	}
	return only
}

// fillSpans reads and drops the rows between spans.
func fillSpans(ctx context.Context, fill Fill, spans []record.Span, stride int) Fill {
	next := 0
	return func(rows []byte) error {
		for stride > 0 && len(rows) > 0 {
			isWanted, end := next >= spans[0].First, spans[0].First
			if isWanted {
				end = spans[0].End()
			}
			count := min(end-next, len(rows)/stride)
			if err := cmp.Or(ctx.Err(), fill(rows[:count*stride])); err != nil {
				return err
			}
			if next += count; isWanted {
				rows = rows[count*stride:]
			}
			if next == spans[0].End() {
				spans = spans[1:]
			}
		}
		return nil
	}
}

// joinedSpans is the records of some spans, one after another.
type joinedSpans struct {
	records io.ReaderAt
	// A span's bytes end at ends here, and lie shifts further on in records.
	ends, shifts []int64
}

func joinSpans(records io.ReaderAt, spans []record.Span, stride int64) *io.SectionReader {
	j, size := joinedSpans{records: records}, int64(0)
	for _, span := range spans {
		j.shifts = append(j.shifts, int64(span.First)*stride-size)
		size += int64(span.Rows) * stride
		j.ends = append(j.ends, size)
	}
	return io.NewSectionReader(j, 0, size)
}

func (j joinedSpans) ReadAt(to []byte, at int64) (done int, err error) {
	for i := sort.Search(len(j.ends), func(i int) bool { return j.ends[i] > at }); done < len(to); i++ {
		own := to[done:][:min(int64(len(to)-done), j.ends[i]-at)]
		n, err := j.records.ReadAt(own, at+j.shifts[i])
		if done, at = done+n, at+int64(n); n < len(own) {
			return done, err
		}
	}
	return done, nil
}
