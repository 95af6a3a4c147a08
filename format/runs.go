package format

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"iter"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// handle lets a device take a source's points as they are stored.
type handle = opaque.Handle[record.Reader]

// schemaWithColorDepth is Schema as the first piece has it, which may take a pass over the colours.
func (f *File) schemaWithColorDepth(ctx context.Context) (*geom.Cloud, error) {
	schema, err := f.table.SchemaWithColorDepth(ctx)
	return f.shown(schema), inFile(f.name, err)
}

// runs yields the arrays that are numbered below end, and reports the progress. See record.Reader.
func (f *File) runs(ctx context.Context, end int) iter.Seq2[record.Run, error] {
	return func(yield func(record.Run, error) bool) {
		if f.closed.Load() {
			yield(record.Run{}, inFile(f.name, fs.ErrClosed))
			return
		}
		var done int64
		for run, err := range whileUnchanged(f, f.table.Runs(ctx, end)) {
			switch {
			case err != nil:
				yield(record.Run{}, inFile(f.name, err))
				return
			case run.Rows == 0:
				continue
			case run.Piece != nil:
				run.Piece = f.shown(run.Piece)
			case !isInMemory(run.Records):
				run.Records = namedRecords{run.Records, f.name, int64(run.Rows) * int64(run.Layout.Stride)}
				run.Records = f.progress.within(run, done, int64(f.Len()))
			}
			if !yield(run, nil) {
				return
			}
			done += int64(run.Rows)
			f.progress.report(done, int64(f.Len()))
		}
	}
}

func isInMemory(records io.ReaderAt) bool {
	_, isDecoded := records.(*bytes.Reader)
	return isDecoded
}

// namedRecords names the file in its errors, and takes an end before size for truncation.
type namedRecords struct {
	records io.ReaderAt
	path    string
	size    int64
}

func (r namedRecords) ReadAt(to []byte, offset int64) (int, error) {
	n, err := r.records.ReadAt(to, offset)
	if offset+int64(n) >= r.size {
		return n, err
	}
	return n, inFile(r.path, table.EndIsTruncation(err))
}
