package rasterize

import (
	"unsafe"

	"github.com/voxcast/voxcast/internal/host/memory"
)

// slabs hands out the memory of pages. Once there are many, they share allocations that are large enough for the system's
// huge pages, without which points in no order spend longer finding their cell's memory than reading it.
type slabs[T any] struct {
	free  []T
	given int
}

// take returns n zeros.
func (s *slabs[T]) take(n int) []T {
	const fewBytes, slabBytes = 1 << 20, 16 << 20
	if size := int(unsafe.Sizeof(*new(T))); len(s.free) < n && s.given*size < fewBytes {
		s.free = make([]T, n)
	} else if len(s.free) < n {
		s.free = memory.Large[T](max(n, slabBytes/size))
	}
	page := s.free[:n:n]
	s.free, s.given = s.free[n:], s.given+n
	return page
}
