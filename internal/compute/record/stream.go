package record

import (
	"context"
	"io"
	"iter"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
)

// Run is some consecutive points of a source: records that fill all of its arrays, or else a decoded Piece.
// It is valid until the next.
type Run struct {
	Rows   int
	Layout *Layout
	// Records may be read from many goroutines at once. They are a *bytes.Reader if they had to be decompressed.
	Records io.ReaderAt
	Piece   *geom.Cloud
	// Keep, if set, leaves the Records valid until release is called.
	Keep func() (release func())
}

// Reader is how files hand over their points as they are stored. A geom.Source carries it in an opaque handle.
type Reader struct {
	// Schema returns a cloud without points that is described like the source's first piece. For LAS with colours,
	// that takes the pass that finds their depth; the source's own method Schema does without.
	Schema func(context.Context) (*geom.Cloud, error)
	Len    int
	// Runs makes a pass, in runs that are not empty. Only the arrays that are numbered below end need to be there.
	Runs func(ctx context.Context, end int) iter.Seq2[Run, error]
	// Index is nil if the source does not say where its points lie.
	Index *Index
	// Stored is nil unless the points are those of whole files.
	Stored *Stored
	// Spans are set by Within. They are the rows of the whole source that this one has.
	Spans []Span
}

// Encoder is how a cloud on a device hands over its points as a file stores them.
type Encoder interface {
	// Records makes a pass. It calls plan once, with the first few thousand points, and then lends use whole records
	// in order. It ends at the first error of either, or with ErrMisfit.
	Records(ctx context.Context, plan func(first *geom.Cloud) (*Layout, error), use func(records []byte) error) error
}

// ReaderOf returns a source's Reader, or nil.
func ReaderOf(src geom.Source) *Reader {
	reader, _ := opaque.Inside(src).(*Reader)
	return reader
}

// RunsOf makes a Reader's pass over any source. One without a Reader gives its pieces, which may be empty.
func RunsOf(ctx context.Context, src geom.Source, end int) iter.Seq2[Run, error] {
	if reader := ReaderOf(src); reader != nil {
		return reader.Runs(ctx, end)
	}
	return func(yield func(Run, error) bool) {
		for piece, err := range src.Pieces(ctx) {
			run := Run{Piece: piece}
			if err == nil {
				run.Rows = piece.Len()
			}
			if !yield(run, err) {
				return
			}
		}
	}
}

// EncoderOf returns a source's Encoder, or nil.
func EncoderOf(src geom.Source) Encoder {
	encoder, _ := opaque.Inside(src).(Encoder)
	return encoder
}
