package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/voxcast/voxcast/internal/host/memory"
)

// Queue lets workers empty a few buffers while their owner fills the next. With one worker they are emptied in order.
type Queue struct {
	free    chan []byte
	filled  chan func(worker int)
	workers sync.WaitGroup
	failure atomic.Pointer[error]
}

// NewQueue starts the workers. Its caller must call Wait.
func NewQueue(workers, buffers int) *Queue {
	q := &Queue{free: make(chan []byte, buffers), filled: make(chan func(int), buffers)}
	for range buffers {
		q.free <- nil
	}
	for worker := range workers {
		q.workers.Go(func() {
			for empty := range q.filled {
				empty(worker)
			}
		})
	}
	return q
}

// Buffer waits for a free one, which may hold anything. It returns the first error of a worker instead, if there is one.
func (q *Queue) Buffer(size int) ([]byte, error) {
	buffer := <-q.free
	if cap(buffer) < size {
		buffer = memory.Large[byte](size + size/8)
	}
	return buffer[:size], q.err()
}

// IsFull reports whether Buffer would have to wait.
func (q *Queue) IsFull() bool { return len(q.free) == 0 }

// Hand has a worker call empty, unless one has failed, and then frees the buffer.
func (q *Queue) Hand(buffer []byte, empty func(worker int) error) {
	q.filled <- func(worker int) {
		defer func() {
			if cause := recover(); cause != nil { // so that a batch can outlive the one input that causes it
				q.failure.CompareAndSwap(nil, new(fmt.Errorf("internal error: %v\n\n%s", cause, debug.Stack())))
			}
			q.free <- buffer
		}()
		if q.err() != nil {
			return
		}
		if err := empty(worker); err != nil {
			q.failure.CompareAndSwap(nil, &err)
		}
	}
}

// Wait ends the workers once they are done, and returns their first error.
func (q *Queue) Wait() error {
	close(q.filled)
	q.workers.Wait()
	return q.err()
}

func (q *Queue) err() error {
	if failure := q.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}
