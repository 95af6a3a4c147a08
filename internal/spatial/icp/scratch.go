package icp

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// mostScratchBytes hold all that two sweeps of a LiDAR need.
const mostScratchBytes = 32 << 20

// A scratch is the host's memory for one alignment after another. For a LiDAR's sweeps, new memory takes longer to clear
// than to fill. Goroutines may share it.
type scratch struct {
	words []uint64
	// wanted counts those that were asked for, which may be more than it has.
	wanted atomic.Int64
}

var spareScratches = sync.Pool{New: func() any { return new(scratch) }}

// newScratch has room for an alignment like an earlier one.
func newScratch() *scratch {
	s := spareScratches.Get().(*scratch)
	if wanted := s.wanted.Swap(0); wanted >= int64(len(s.words)) && 8*wanted < mostScratchBytes {
		s.words = make([]uint64, wanted+wanted/4)
	}
	return s
}

func (s *scratch) release() { spareScratches.Put(s) }

// take returns n values that may hold anything, and have no pointers. They last until release.
func take[T any](s *scratch, n int) []T {
	words := (int64(n)*int64(unsafe.Sizeof(*new(T))) + 7) / 8
	if end := s.wanted.Add(words); end < int64(len(s.words)) {
		return unsafe.Slice((*T)(unsafe.Pointer(&s.words[end-words])), n)
	}
	return make([]T, n)
}
