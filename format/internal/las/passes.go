package las

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// passes starts the readings of a file's points. Before a table delivers colours it makes a survey: a pass that ends
// at the first colour past 8 bits. What that pass decompressed is kept for the next, so that no point is decoded twice.
type passes struct {
	open   func() io.Reader
	record *layout
	rows   int
	// costly says that keeping the records is cheaper than reading them again.
	costly    bool
	reference *geom.Georeference

	decide  sync.Once
	decided atomic.Bool
	// kept reads all the records, starting with those that the survey kept.
	kept atomic.Pointer[io.Reader]
}

type colorlessKey struct{}

// WithoutColors marks a pass that ignores the colours, and so is no survey.
func WithoutColors(ctx context.Context) context.Context {
	return context.WithValue(ctx, colorlessKey{}, true)
}

func (p *passes) start(ctx context.Context) (table.Pass, error) {
	var fill table.Fill
	switch kept := p.kept.Swap(nil); {
	case kept != nil:
		fill = table.FillFrom(*kept)
	case p.record.colors == nil || p.decided.Load() || ctx.Value(colorlessKey{}) != nil:
		fill = table.FillFrom(p.open())
	default:
		fill = (&survey{passes: p, source: p.open()}).fill
	}
	return table.Pass{Parts: []table.Fill{fill}}, nil
}

// survey is a pass that began while the depth of the colours was unknown.
type survey struct {
	*passes
	// source is nil once it has been handed to the next pass.
	source io.Reader
	spool  spool
	read   int64
	ended  bool
}

func (s *survey) fill(rows []byte) error {
	if s.source == nil { // The caller wanted more than the depth.
		s.source = s.open()
		if _, err := io.CopyN(io.Discard, s.source, s.read); err != nil {
			return table.EndIsTruncation(err)
		}
	}
	if err := table.FillFrom(s.source)(rows); err != nil || s.ended {
		s.spool.discard()
		return err
	}
	s.read += int64(len(rows))
	keeping := s.costly && s.spool.add(rows)
	deep := s.hasDeepColor(rows)
	if s.ended = deep || s.read == int64(s.rows)*int64(s.record.bytes); !s.ended {
		return nil
	}
	s.decide.Do(func() {
		s.reference.EightBitColor = !deep
		s.decided.Store(true)
	})
	if keeping {
		s.kept.Store(new(io.MultiReader(new(s.spool), s.source)))
		s.spool, s.source = spool{}, nil
	}
	return nil
}

func (s *survey) hasDeepColor(rows []byte) bool {
	for at := s.record.colors[0].Offset; at < len(rows); at += s.record.bytes {
		if rows[at+1]|rows[at+3]|rows[at+5] != 0 {
			return true
		}
	}
	return false
}
