package parallel

import (
	"strings"
	"unsafe"
)

// Plain lists the types that hold no pointer, and for which any bits are a value.
type Plain interface {
	~uint8 | ~int32 | ~uint32 | ~float32 | ~int64 | ~uint64 | ~float64
}

// Unzeroed returns n values that may hold anything, for a caller that sets them all. Make clears memory on one core,
// which takes longer than it does for all cores to fill it.
func Unzeroed[T Plain](n int) []T {
	const pageAligned = 64 << 10 // allocations this large are
	size := n * int(unsafe.Sizeof(T(0)))
	if size < pageAligned {
		return make([]T, n)
	}
	// A Builder is the standard library's one way to memory that is not cleared. No string of it is kept.
	var room strings.Builder
	room.Grow(size)
	room.WriteByte(0)
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.StringData(room.String()))), n)
}
