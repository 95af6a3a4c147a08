package parallel

import "unsafe"

const lineBytes = 64

// Stream is copy, on one core and past its cache. An ordinary store first reads its line, which halves the speed.
func Stream(dst, src []byte) int {
	n := min(len(dst), len(src))
	first, lines := wholeLines(dst[:n])
	if lines > 0 {
		streamLines(&dst[first], &src[first], lines)
	}
	end := first + lines*lineBytes
	copy(dst[:first], src)
	copy(dst[end:n], src[end:])
	return n
}

// StreamWidened is Widen in the manner of Stream.
func StreamWidened(dst []int64, src []uint32) {
	first, lines := wholeLines(dst[:len(src)])
	if lines > 0 {
		streamWidenedLines(&dst[first], &src[first], lines)
	}
	end := first + lines*lineBytes/8
	widen(dst, src[:first])
	widen(dst[end:], src[end:])
}

// wholeLines returns where the first whole line of the cache starts, and how many there are. It leaves out a few, which
// are not worth a fence.
func wholeLines[T byte | int64](values []T) (first, lines int) {
	size := int(unsafe.Sizeof(T(0)))
	if len(values)*size < 16*lineBytes {
		return 0, 0
	}
	first = int(-uintptr(unsafe.Pointer(&values[0]))%lineBytes) / size
	return first, (len(values) - first) * size / lineBytes
}

//go:noescape
func streamLines(dst, src *byte, lines int)

//go:noescape
func streamWidenedLines(dst *int64, src *uint32, lines int)
