package pointindex

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"sync"
	"syscall"
	"time"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// source is the cloud that is indexed, and what has been found wrong with its files.
type source struct {
	geom.Source
	schema *geom.Cloud
	plain  *record.Layout
	// stored is nil unless the points are those of files.
	stored *record.Stored
	// rows is negative until a pass has counted them.
	rows int
	// stride is that of the records in a sample of the files.
	stride  int
	traffic traffic

	mutex    sync.Mutex
	unopened []string
	faults   []fault
	// mayMend says that a fault was the system's and not the file's.
	mayMend bool
}

// fault is the end of a file, from where it could not be read.
type fault struct {
	record.Span
	Words string
}

func newSource(ctx context.Context, src geom.Source, unopened []string) (*source, error) {
	if err := device.CheckSource(src); err != nil {
		return nil, err
	}
	schema, err := schemaOf(ctx, src)
	if err != nil {
		return nil, err
	}
	if err := device.Check3D(schema); err != nil {
		return nil, err
	}
	schema.RowSplits, schema.Width, schema.Height = nil, 0, 0
	s := &source{Source: src, schema: schema, plain: record.Plain(schema), rows: -1, unopened: unopened}
	if counted, ok := src.(interface{ Len() int }); ok {
		s.rows = counted.Len()
	}
	if reader := record.ReaderOf(src); reader != nil {
		s.stored = reader.Stored
	}
	return s, nil
}

// schemaOf makes no pass over a file's colours.
func schemaOf(ctx context.Context, src geom.Source) (schema *geom.Cloud, err error) {
	if described, ok := src.(interface {
		Schema(context.Context) (*geom.Cloud, error)
	}); ok {
		schema, err = described.Schema(ctx)
	} else {
		for schema, err = range record.CheckedPieces(ctx, src) {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	return record.Make(schema, 0), nil
}

// bytes returns about what all records take.
func (s *source) bytes() int64 { return int64(s.rows) * int64(cmp.Or(s.stride, s.plain.Stride)) }

// identity changes with the files, and with how they are read. It is empty for any other source.
func (s *source) identity() string {
	if s.stored == nil {
		return ""
	}
	const headBytes = 4096 // for copies that keep a file's time
	sum := sha256.New()
	for _, file := range s.stored.Files {
		path, _ := filepath.Abs(file.Path) // The rest tells files apart too.
		_, _ = fmt.Fprintf(sum, "%q %d %d %d\n", path, file.Info.Size(), file.Info.ModTime().UnixNano(), file.Rows)
		if content, err := os.Open(file.Path); err == nil {
			_, _ = io.CopyN(sum, content, headBytes)
			_ = content.Close()
		}
	}
	_, _ = fmt.Fprintln(sum, s.plain.Slots)
	for _, a := range s.schema.Attributes {
		_, _ = fmt.Fprintf(sum, "%q\n", a.Name)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}

func (s *source) problemsSoFar() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	lines := slices.Clone(s.unopened)
	for _, f := range s.faults {
		if !slices.Contains(lines, f.Words) {
			lines = append(lines, f.Words)
		}
	}
	return lines
}

func (s *source) faultsSoFar() (_ []fault, mayMend bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.faults), s.mayMend
}

func (s *source) noteFault(lost record.Span, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, isSystems := errors.AsType[syscall.Errno](err)
	s.faults, s.mayMend = append(s.faults, fault{lost, err.Error()}), s.mayMend || isSystems
}

// sound returns the rows that are in no fault, and whether that is all of them.
func (s *source) sound() (spans []record.Span, isAll bool) {
	faults, _ := s.faultsSoFar()
	slices.SortFunc(faults, func(a, b fault) int { return a.First - b.First })
	next := 0
	for _, f := range append(faults, fault{Span: record.Span{First: s.rows}}) {
		if f.First > next {
			spans = append(spans, record.Span{First: next, Rows: f.First - next})
		}
		next = max(next, f.End())
	}
	return spans, len(faults) == 0
}

func (s *source) fileAt(row int) record.File {
	files := s.stored.Files
	return files[sort.Search(len(files)-1, func(i int) bool { return files[i].End() > row })]
}

// blocks makes a pass in blocks of up to so many rows, none of which has two files' points. It notes a file that fails,
// and goes on with the next. A block is its receiver's, and has its records in what buffer returned.
func (s *source) blocks(ctx context.Context, rows int, buffer func(size int) []byte) iter.Seq2[*block, error] {
	return func(yield func(*block, error) bool) {
		since := time.Now()
		c := cutter{source: s, most: rows, buffer: buffer, yield: func(b *block) bool {
			s.traffic.yield(&since)
			return yield(b, nil)
		}}
		for runs := s.runs(ctx); ; runs = s.stored.Only([]record.Span{{First: c.next, Rows: s.rows - c.next}}).Runs(ctx, math.MaxInt) {
			start := c.next
			err := c.cut(ctx, runs)
			if errors.Is(err, errStopped) || !c.flush() || err == nil {
				return
			}
			if err = cmp.Or(ctx.Err(), err); ctx.Err() != nil || s.stored == nil || s.rows == 0 {
				yield(nil, err)
				return
			}
			// Between two files, the failure may be either's. A fresh pass tells.
			lost := record.Span{First: c.next}
			if file := s.fileAt(c.next); c.next > file.First || c.next == start {
				lost.Rows = file.End() - c.next
			}
			if s.noteFault(lost, err); lost.End() == s.rows {
				return
			}
			c.next = lost.End()
		}
	}
}

func (s *source) runs(ctx context.Context) iter.Seq2[record.Run, error] {
	if reader := record.ReaderOf(s.Source); reader != nil {
		return reader.Runs(ctx, math.MaxInt)
	}
	return func(yield func(record.Run, error) bool) {
		for piece, err := range record.CheckedPieces(ctx, s.Source) {
			if err == nil && piece.Len() > 0 && !record.AreAlike(piece, s.schema) {
				err = errors.New("the pieces of a cloud differ in their types, colours or attributes")
			}
			if err != nil {
				yield(record.Run{}, err)
				return
			}
			if !yield(record.Run{Rows: piece.Len(), Piece: piece}, nil) {
				return
			}
		}
	}
}

// read returns some spans of one file as a block.
func (s *source) read(ctx context.Context, spans ...record.Span) (*block, error) {
	rows := record.RowsOf(spans)
	var whole *block
	c := cutter{source: s, most: rows, buffer: newBuffer, isOneFile: true, yield: func(b *block) bool { whole = b; return true }}
	if err := c.cut(ctx, s.stored.Only(spans).Runs(ctx, math.MaxInt)); err != nil {
		return nil, err
	}
	if whole == nil || whole.Rows != rows {
		return nil, fmt.Errorf("%s: the points are not those that were counted; open it again", s.fileAt(spans[0].First).Path)
	}
	return whole, nil
}
