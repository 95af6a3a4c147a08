package device

import (
	"math/bits"
	"sync"

	"github.com/voxcast/voxcast/internal/host/memory"
)

// A stream on cpu makes and drops the same few columns for each block. Fresh memory would have to be cleared, on one
// core, so that of columns between these powers of two of bytes is used again.
const smallestSpare, largestSpare = 12, 26

var spares [largestSpare + 1]sync.Pool

// takeSpare returns aligned memory that may hold anything, and what to give to putSpare.
func takeSpare(size int) ([]byte, *[]uint64) {
	class := bits.Len(uint(max(size, 1) - 1))
	if class < smallestSpare || class > largestSpare {
		return Reinterpret[byte](memory.Large[uint64]((size + 7) / 8))[:size], nil
	}
	spare, _ := spares[class].Get().(*[]uint64)
	if spare == nil {
		spare = new(memory.Large[uint64](1 << class / 8))
	}
	return Reinterpret[byte](*spare)[:size], spare
}

func putSpare(spare *[]uint64) {
	if spare != nil {
		spares[bits.Len(uint(8*len(*spare)-1))].Put(spare)
	}
}
