package web

import (
	"context"
	"slices"
)

// readAhead reads the frames that are about to be due while another is being shown. It holds no more than the last take named.
type readAhead struct {
	ctx   context.Context
	read  func(ctx context.Context, position int) (placed, error)
	begun map[int]*frameRead
}

type frameRead struct {
	cancel context.CancelFunc
	done   chan struct{}
	frame  placed
	err    error
}

func newReadAhead(ctx context.Context, read func(context.Context, int) (placed, error)) *readAhead {
	return &readAhead{ctx: ctx, read: read, begun: map[int]*frameRead{}}
}

// latestUpTo prefers a frame that is being read already, and is newer than the one after, to the one that is due.
func (a *readAhead) latestUpTo(due, after int) int {
	for position := due; position > after; position-- {
		if a.begun[position] != nil {
			return position
		}
	}
	return due
}

// take returns a function that waits for a frame. It starts on the later ones too, and gives up all others.
func (a *readAhead) take(position int, later ...int) func() (placed, error) {
	wanted := append([]int{position}, later...)
	a.keepOnly(wanted)
	for _, each := range wanted {
		if a.begun[each] != nil {
			continue
		}
		ctx, cancel := context.WithCancel(a.ctx)
		r := &frameRead{cancel: cancel, done: make(chan struct{})}
		a.begun[each] = r
		go func() {
			defer close(r.done)
			r.frame, r.err = a.read(ctx, each)
		}()
	}
	r := a.begun[position]
	return func() (placed, error) {
		<-r.done
		return r.frame, r.err
	}
}

// keepOnly waits for the reads that it gives up, so that they cannot pile up behind a slow disk.
func (a *readAhead) keepOnly(wanted []int) {
	for position, r := range a.begun {
		if !slices.Contains(wanted, position) {
			r.cancel()
			<-r.done
			delete(a.begun, position)
		}
	}
}

func (a *readAhead) close() { a.keepOnly(nil) }
