// Package parallel spreads loops over the processor's cores.
package parallel

import (
	"context"
	"fmt"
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

// spread hands a panic on to its caller, so that a batch can outlive the one input that causes it.
func spread(n, cores int, body func(i int)) {
	var next atomic.Int64
	var failure atomic.Pointer[string]
	work := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.CompareAndSwap(nil, new(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
				next.Store(int64(n))
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			body(i)
		}
	}
	var workers sync.WaitGroup
	for range min(n, cores) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	if cause := failure.Load(); cause != nil {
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
	Do(Blocks(len(src), size), func(block int) {
		from := src[block*size : min(len(src), (block+1)*size)]
		to := dst[block*size:][:len(from)]
		for i, value := range from {
			to[i] = int64(value)
		}
	})
}
