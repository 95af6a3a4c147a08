// Package parallel spreads loops over the processor's cores.
package parallel

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Blocks returns how many blocks of the given size cover n elements.
func Blocks(n, size int) int { return (n + size - 1) / size }

// Do calls body for each index below n, on all cores, and returns when every call has.
func Do(n int, body func(i int)) { spread(n, runtime.GOMAXPROCS(0), body) }

func spread(n, cores int, body func(i int)) {
	l := &loop{n: n, body: body}
	if min(n, cores) > 1 {
		crew.dismissals.Add(1)
	}
	var workers sync.WaitGroup
	for range min(n, cores) - 1 {
		workers.Go(l.work)
	}
	l.work()
	workers.Wait()
	l.repanic()
}

// loop deals out the indices below n.
type loop struct {
	n             int
	body          func(i int)
	next, working atomic.Int64
	failure       atomic.Pointer[string]
}

func (l *loop) hasMore() bool { return l.next.Load() < int64(l.n) }

func (l *loop) work() { l.workAmong(math.MaxInt64) }

// workAmong takes indices while there are any, and fewer than so many others at work.
func (l *loop) workAmong(others int64) {
	l.working.Add(1)
	defer func() {
		if cause := recover(); cause != nil {
			l.failure.CompareAndSwap(nil, new(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
			l.next.Store(int64(l.n))
		}
		l.working.Add(-1)
	}()
	for l.working.Load() <= others {
		i := int(l.next.Add(1)) - 1
		if i >= l.n {
			return
		}
		l.body(i)
	}
}

// repanic hands a panic on to the loop's caller, so that a batch can outlive the one input that causes it.
func (l *loop) repanic() {
	if cause := l.failure.Load(); cause != nil {
		panic(*cause)
	}
}

type spareKey struct{}

// WithSpareCores returns a context under which For leaves so many cores to others, though it keeps one.
func WithSpareCores(ctx context.Context, cores int) context.Context {
	return context.WithValue(ctx, spareKey{}, cores)
}

// For cuts [0,n) into blocks of the given size and calls body on each. It starts no block once ctx has ended.
func For(ctx context.Context, n, size int, body func(block, start, end int)) error {
	spare, _ := ctx.Value(spareKey{}).(int)
	spread(Blocks(n, size), max(1, runtime.GOMAXPROCS(0)-spare), func(block int) {
		if ctx.Err() == nil {
			body(block, block*size, min(n, (block+1)*size))
		}
	})
	return ctx.Err()
}

// Copy copies src to the start of dst. One core alone reaches only a fraction of the memory's bandwidth.
func Copy[T any](dst, src []T) {
	var element T
	size := (512 << 10) / int(unsafe.Sizeof(element))
	Do(Blocks(len(src), size), func(block int) {
		copy(dst[block*size:], src[block*size:min(len(src), (block+1)*size)])
	})
}

// Widen copies src to the start of dst.
func Widen(dst []int64, src []uint32) {
	const size = 64 << 10
	Do(Blocks(len(src), size), func(block int) { widen(dst[block*size:], src[block*size:min(len(src), (block+1)*size)]) })
}

func widen(dst []int64, src []uint32) {
	dst = dst[:len(src)]
	for i, value := range src {
		dst[i] = int64(value)
	}
}
