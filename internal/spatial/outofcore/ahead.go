package outofcore

import (
	"bytes"
	"context"
	"iter"
	"math"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
)

type readerHandle = opaque.Handle[record.Reader]

// readAhead is a file whose first pass has begun.
type readAhead struct {
	readerHandle
	geom.Source

	file *record.Reader
	// next and stop go on with that pass, after the runs that are kept.
	next func() (record.Run, error, bool)
	stop func()
	kept []record.Run
	err  error

	isWanted atomic.Bool
	paused   chan struct{}
}

// ReadAhead starts to read a file, and to decompress it into at most so many bytes, for a caller whose device is still opening.
// The first pass over the returned source takes over from there. Its caller calls stop when it is done with that.
// Any other kind of source is returned as it is.
func ReadAhead(ctx context.Context, src geom.Source, budget int64) (ahead geom.Source, stop func()) {
	file := record.ReaderOf(src)
	if file == nil {
		return src, func() {}
	}
	r := &readAhead{Source: src, file: file, paused: make(chan struct{})}
	r.readerHandle = opaque.Wrap(&record.Reader{Schema: file.Schema, Len: file.Len, Runs: r.runs})
	r.next, r.stop = iter.Pull2(file.Runs(ctx, math.MaxInt))
	go r.read(ctx, budget)
	return r, func() {
		if r.takeOver() {
			r.stop()
		}
	}
}

// Len returns the number of points.
func (r *readAhead) Len() int { return r.file.Len }

func (r *readAhead) read(ctx context.Context, budget int64) {
	defer close(r.paused)
	for !r.isWanted.Load() {
		run, err, more := r.next()
		if r.err = err; err != nil || !more {
			return
		}
		// A run stays valid until the next, so the last one needs no copy.
		r.kept = append(r.kept, run)
		decoded, isDecoded := run.Records.(*bytes.Reader)
		if !isDecoded {
			r.warm(run)
			return
		}
		if budget -= decoded.Size(); budget < 0 {
			return
		}
		records := memory.Large[byte](int(decoded.Size()))
		if r.err = device.ReadRecords(ctx, decoded, records); r.err != nil {
			return
		}
		r.kept[len(r.kept)-1].Records = bytes.NewReader(records)
	}
}

// warm brings records that lie in a file into the system's cache. A copy of our own would only cost time.
func (r *readAhead) warm(run record.Run) {
	if run.Records == nil {
		return
	}
	chunk := make([]byte, 1<<20)
	for at := int64(0); !r.isWanted.Load(); at += int64(len(chunk)) {
		if _, err := run.Records.ReadAt(chunk, at); err != nil { // That is their end, or else the pass will report it.
			return
		}
	}
}

// takeOver reports whether its caller is the first, and so gets the pass that has begun.
func (r *readAhead) takeOver() bool {
	isFirst := !r.isWanted.Swap(true)
	<-r.paused
	return isFirst
}

func (r *readAhead) runs(ctx context.Context, end int) iter.Seq2[record.Run, error] {
	return func(yield func(record.Run, error) bool) {
		if !r.takeOver() {
			r.file.Runs(ctx, end)(yield)
			return
		}
		defer r.stop()
		if r.err != nil {
			yield(record.Run{}, r.err)
			return
		}
		kept := r.kept
		r.kept = nil
		for i, run := range kept {
			if kept[i] = (record.Run{}); !yield(run, nil) {
				return
			}
		}
		for run, err, more := r.next(); more && yield(run, err) && err == nil; {
			run, err, more = r.next()
		}
	}
}
