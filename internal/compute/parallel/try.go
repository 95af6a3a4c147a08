package parallel

import (
	"cmp"
	"context"
	"sync/atomic"
)

// Try is For with a body that may fail. It starts no block after a failure, and returns the first.
func Try(ctx context.Context, n, size int, body func(block, start, end int) error) error {
	var failure atomic.Pointer[error]
	ended := For(ctx, n, size, func(block, start, end int) {
		if failure.Load() != nil {
			return
		}
		if err := body(block, start, end); err != nil {
			failure.CompareAndSwap(nil, &err)
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return ended
}

// Both does two things at once if there are two cores. If both fail, it returns the error of the first.
func Both(first, second func() error) error {
	jobs, failures := [2]func() error{first, second}, [2]error{}
	Do(len(jobs), func(i int) { failures[i] = jobs[i]() })
	return cmp.Or(failures[:]...)
}
