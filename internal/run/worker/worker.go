// Package worker serves the Python package, as a process of its own that the package starts.
//
// It listens on nothing. Its parent hands it the files of each line through its standard input, and it ends with that parent.
package worker

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/voxcast/voxcast/internal/host/atomicfile"
	"github.com/voxcast/voxcast/internal/run/calls"
)

const (
	// grace is how long calls have to remove their temporary files when the parent has gone.
	grace = 600 * time.Millisecond
	// patience is how long a cancelled call may go on. One that is stuck in a driver would hold up all later ones.
	patience = 10 * time.Second
)

var errNoParent = errors.New("the worker is for the Python package to start; import voxcast in Python")

// ends are our files of one line.
type ends struct{ requests, replies, windows *os.File }

// Serve answers calls until the control file ends, the parent goes, or ctx ends.
func Serve(ctx context.Context, control *os.File) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var session calls.Session
	heap := newHeap()
	s := &server{stuck: func() { stop(errors.New("a cancelled call did not stop, so the worker ends")) }}
	s.do = func(ctx context.Context, call calls.Call) (calls.Answer, error) {
		defer heap.used()
		return session.Do(ctx, call)
	}
	go watchParent(ctx, func() { stop(io.EOF) })
	go func() {
		for {
			files, err := acceptEnds(control)
			if err != nil {
				stop(err)
				return
			}
			go func() {
				if err := s.serveEnds(ctx, files); err != nil {
					stop(err)
				}
			}()
		}
	}()
	<-ctx.Done()
	closed := make(chan error, 1)
	go func() {
		s.busy.Lock()
		closed <- session.Close()
	}()
	select {
	case <-closed:
	case <-time.After(grace):
		atomicfile.Abandon()
	}
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// watchParent is for a parent that has forked behind Python's back, so that its end of the control file outlives it.
func watchParent(ctx context.Context, gone func()) {
	parent, ticks := os.Getppid(), time.Tick(time.Second)
	for os.Getppid() == parent {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
	gone()
}

func (s *server) serveEnds(ctx context.Context, files ends) error {
	defer func() { _ = errors.Join(files.requests.Close(), files.replies.Close()) }() // Pipes hold nothing to lose.
	info, err := files.windows.Stat()
	if err != nil {
		return err
	}
	shared, unmap, err := mapShared(files.windows, int(info.Size()))
	if err := errors.Join(err, files.windows.Close()); err != nil {
		return err
	}
	s.serve(openLine(ctx, files.requests, files.replies, shared))
	return unmap()
}
