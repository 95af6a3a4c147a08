package outofcore

import (
	"context"
	"iter"
	"math"

	"golang.org/x/sync/semaphore"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// leadBytes may be decompressed beyond the backlog, once that is in use. So no core waits while a device takes it.
	leadBytes = 512 << 20
	// mostAheadRuns only has to exceed what a budget usually holds.
	mostAheadRuns = 1 << 12
)

// readAhead is the first pass over a file, which a goroutine makes.
type readAhead struct {
	file  *record.Reader
	queue chan aheadRun
	// err is how the pass ended, once the queue is closed.
	err error
	// isFree holds a value until someone has taken the pass.
	isFree chan struct{}
	// want ends the wait for the device, and cancel the pass.
	want, cancel context.CancelFunc
}

type aheadRun struct {
	record.Run
	used func()
}

// ReadAhead starts to read a file, and to decompress it into at most so many bytes, for a caller whose device is still opening.
// The first pass over the returned source takes over from there. Its caller calls stop when it is done with that.
// Any other kind of source is returned as it is.
func ReadAhead(ctx context.Context, src geom.Source, budget int64) (ahead geom.Source, stop func()) {
	file := record.ReaderOf(src)
	if file == nil {
		return src, func() {}
	}
	r := &readAhead{file: file, queue: make(chan aheadRun, mostAheadRuns), isFree: make(chan struct{}, 1)}
	r.isFree <- struct{}{}
	close(r.isFree)
	ctx, r.cancel = context.WithCancel(ctx)
	unwanted, want := context.WithCancel(ctx)
	r.want = want
	go func() {
		defer close(r.queue)
		r.err = r.read(ctx, unwanted, budget)
	}()
	reader := *file
	reader.Runs = r.runs
	return reader.Source(), r.stop
}

func (r *readAhead) read(ctx, unwanted context.Context, budget int64) error {
	lead := max(1, min(budget/2, leadBytes))
	backlogRoom, leadRoom := semaphore.NewWeighted(max(0, budget-lead)), semaphore.NewWeighted(lead)
	for run, err := range r.file.Runs(ctx, math.MaxInt) {
		if err != nil {
			return err
		}
		if run.Keep == nil {
			if err := r.lend(ctx, unwanted, run); err != nil {
				return err
			}
			continue
		}
		room, size := backlogRoom, int64(run.Rows)*int64(run.Layout.Stride)
		if unwanted.Err() != nil || !room.TryAcquire(size) {
			room, size = leadRoom, min(size, lead)
			if err := room.Acquire(ctx, size); err != nil {
				return err
			}
		}
		release := run.Keep()
		run.Keep = nil
		if err := r.put(ctx, run, func() { release(); room.Release(size) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *readAhead) put(ctx context.Context, run record.Run, used func()) error {
	select {
	case r.queue <- aheadRun{run, used}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// lend is for a run that is valid only until the next. While nobody wants it, it brings records that lie in a file into
// the system's cache. A copy of our own would only cost time.
func (r *readAhead) lend(ctx, unwanted context.Context, run record.Run) error {
	if run.Records != nil && unwanted.Err() == nil {
		chunk := make([]byte, 1<<20)
		for at := int64(0); unwanted.Err() == nil; at += int64(len(chunk)) {
			if _, err := run.Records.ReadAt(chunk, at); err != nil { // That is their end, or else the pass will report it.
				break
			}
		}
	}
	used := make(chan struct{})
	if err := r.put(ctx, run, func() { close(used) }); err != nil {
		return err
	}
	<-used
	return ctx.Err()
}

// stop returns once the file is no longer read.
func (r *readAhead) stop() {
	r.cancel()
	for run := range r.queue {
		run.used()
	}
}

func (r *readAhead) runs(ctx context.Context, end int) iter.Seq2[record.Run, error] {
	return func(yield func(record.Run, error) bool) {
		if _, isFirst := <-r.isFree; !isFirst {
			r.file.Runs(ctx, end)(yield)
			return
		}
		r.want()
		defer r.stop()
		use := func(run aheadRun) bool {
			defer run.used()
			return yield(run.Run, nil)
		}
		for run := range r.queue {
			if !use(run) {
				return
			}
		}
		if r.err != nil {
			yield(record.Run{}, r.err)
		}
	}
}
