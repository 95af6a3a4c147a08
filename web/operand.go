package web

import (
	"bytes"
	"context"
	"io"
	"iter"
	"sync/atomic"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/op"
)

// operand returns all of a layer's data, whatever is on screen. It serves for as long as the source is held.
// A raster stands for its surface.
func (p *part) operand(ctx context.Context) (any, error) {
	if made := p.source.value.product; made != nil {
		if raster, isRaster := made.value.(*geom.Raster); isRaster {
			return op.SurfaceOf(ctx, p.device.value, raster)
		}
	}
	switch in := p.data.value.Input(); {
	case in.Mesh != nil:
		return in.Mesh, nil
	case in.Voxels != nil:
		return in.Voxels, nil
	}
	return p.points(nil), nil
}

type readerHandle = opaque.Handle[record.Reader]

// These are files whose passes go through another reader.
type (
	watchedFile struct {
		*format.File
		readerHandle
	}
	watchedTiles struct {
		*format.Tiles
		readerHandle
	}
)

type watchedRecords struct {
	io.ReaderAt
	read atomic.Int64
	tell func(bytesRead int64)
}

func (w *watchedRecords) ReadAt(to []byte, offset int64) (int, error) {
	n, err := w.ReaderAt.ReadAt(to, offset)
	w.tell(w.read.Add(int64(n)))
	return n, err
}

// watched returns a source that tells how far each pass over its files has come, and is read as quickly.
func watched(points geom.Source, tell func(share float64)) geom.Source {
	plain := record.ReaderOf(points)
	if plain == nil {
		return points
	}
	reader := *plain
	reader.Runs = func(ctx context.Context, end int) iter.Seq2[record.Run, error] {
		return func(yield func(record.Run, error) bool) {
			done := 0
			for run, err := range plain.Runs(ctx, end) {
				// A file that is not compressed is one run.
				if _, isDecoded := run.Records.(*bytes.Reader); run.Records != nil && !isDecoded {
					first, stride := int64(done), int64(run.Layout.Stride)
					run.Records = &watchedRecords{ReaderAt: run.Records, tell: func(read int64) { tell(shareOf(first+read/stride, int64(plain.Len))) }}
				}
				if done += run.Rows; !yield(run, err) {
					return
				}
				tell(shareOf(int64(done), int64(plain.Len)))
			}
		}
	}
	switch files := points.(type) {
	case *format.File:
		return &watchedFile{files, opaque.Wrap(&reader)}
	case *format.Tiles:
		return &watchedTiles{files, opaque.Wrap(&reader)}
	}
	return points
}
