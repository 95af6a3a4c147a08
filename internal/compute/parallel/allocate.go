package parallel

import "sync"

// Go clears a new slice on one core, which takes longer than it does for all cores to fill it.

// Reuse returns n values for a caller that sets them all: those of previous if it has the room, and else new ones.
// The result is never nil.
func Reuse[T any](previous []T, n int) []T {
	if previous == nil || cap(previous) < n {
		return make([]T, n)
	}
	return previous[:n]
}

// MakeAhead makes a slice while the caller does other work, and returns what waits for it.
func MakeAhead[T any](n int) func() []T {
	made := sync.OnceValue(func() []T { return make([]T, n) })
	if n >= 1<<16 { // a shorter one is made sooner than a goroutine starts
		go made()
	}
	return made
}
