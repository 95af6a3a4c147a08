package memory

import "unsafe"

// Large is make for an array of numbers that will be filled. Where the system leaves it to us, a large one gets huge
// pages, since with small ones a job on many cores spends a quarter of its time in page faults.
func Large[T any](n int) []T {
	const hugePage = 2 << 20
	values := make([]T, n)
	if size := n * int(unsafe.Sizeof(*new(T))); size >= 2*hugePage {
		start := unsafe.Pointer(unsafe.SliceData(values))
		skipped := int(-uintptr(start) % hugePage)
		adviseHugePages(unsafe.Slice((*byte)(start), size)[skipped:][:(size-skipped)/hugePage*hugePage])
	}
	return values
}

// ReuseLarge returns n values for a caller that sets them all: those of previous if it has the room, and else Large ones.
func ReuseLarge[T any](previous []T, n int) []T {
	if cap(previous) < n {
		return Large[T](n)
	}
	return previous[:n]
}
