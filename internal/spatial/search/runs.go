package search

import (
	"bufio"
	"cmp"
	"container/heap"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/host/spill"
)

// So many bytes are written, or merged, at a time.
const runBufferBytes = 4 << 20

// runs keep the parts' lists in a temporary file. A run has ascending queries, each as its row, the number of its
// neighbours, their rows and their squares.
type runs struct {
	file *spill.File
	size int64
	// spans are where each run starts and ends.
	spans [][2]int64
}

func newRuns() (*runs, error) {
	file, err := spill.Create()
	return &runs{file: file}, err
}

func (r *runs) close() {
	if r != nil {
		r.file.Close()
	}
}

func (r *runs) Write(data []byte) (int, error) {
	offset, err := r.file.Append(data)
	r.size = offset + int64(len(data))
	return len(data), err
}

// add keeps what fill writes as a run, unless it fails.
func (r *runs) add(fill func(write func(query uint32, rows []uint32, squares []float64) error) error) error {
	start, w, head := r.size, bufio.NewWriterSize(r, runBufferBytes/4), make([]uint32, 2)
	err := fill(func(query uint32, rows []uint32, squares []float64) error {
		head[0], head[1] = query, uint32(len(rows))
		_, _ = w.Write(device.Reinterpret[byte](head)) // An error comes again.
		_, _ = w.Write(device.Reinterpret[byte](rows))
		_, err := w.Write(device.Reinterpret[byte](squares))
		return err
	})
	if err = cmp.Or(err, w.Flush()); err == nil && r.size > start {
		r.spans = append(r.spans, [2]int64{start, r.size})
	}
	return err
}

// cursor stands in a run, after the query's row and the number of its neighbours.
type cursor struct {
	*bufio.Reader
	head [2]uint32
}

func (c *cursor) advance() error {
	_, err := io.ReadFull(c, device.Reinterpret[byte](c.head[:]))
	return err
}

func appendFrom[T any](c *cursor, values []T) ([]T, error) {
	at, count := len(values), int(c.head[1])
	values = slices.Grow(values, count)[:at+count]
	_, err := io.ReadFull(c, device.Reinterpret[byte](values[at:]))
	return values, err
}

// cursors are a heap, with the least query first.
type cursors []*cursor

func (h cursors) Len() int           { return len(h) }
func (h cursors) Less(i, j int) bool { return h[i].head[0] < h[j].head[0] }
func (h cursors) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *cursors) Push(c any)        { *h = append(*h, c.(*cursor)) }

func (h *cursors) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}

// merge lends use the lists of all runs in the order of their queries.
func (r *runs) merge(ctx context.Context, splits *splitter, use func(Lists) error) (err error) {
	var next cursors
	for _, span := range r.spans {
		c := &cursor{Reader: bufio.NewReaderSize(io.NewSectionReader(r.file, span[0], span[1]-span[0]), max(4096, runBufferBytes/len(r.spans)))}
		if err := c.advance(); err != nil {
			return err
		}
		heap.Push(&next, c)
	}
	var lists Lists
	for len(next) > 0 {
		c := next[0]
		splits.add(int(c.head[0]), int(c.head[1]))
		if lists.Rows, err = appendFrom(c, lists.Rows); err == nil {
			lists.Squares, err = appendFrom(c, lists.Squares)
		}
		if err != nil {
			return err
		}
		switch err := c.advance(); {
		case err == nil:
			heap.Fix(&next, 0)
		case errors.Is(err, io.EOF):
			heap.Pop(&next)
		default:
			return err
		}
		if len(next) == 0 || (len(lists.Rows)+len(splits.splits))*pairBytes >= runBufferBytes {
			lists.Splits = splits.take()
			if err := cmp.Or(ctx.Err(), use(lists)); err != nil {
				return err
			}
			lists.Rows, lists.Squares = lists.Rows[:0], lists.Squares[:0]
		}
	}
	return nil
}
