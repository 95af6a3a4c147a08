package worker

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// headroom is the least garbage that may pile up. A frame's is about the size of the whole heap, so Go would
	// collect in every call, and give back pages that the next one has to fault in again.
	headroom = 32 << 20
	// rest is how long the worker waits for another call before it gives back what a large one has left.
	rest = 2 * time.Second
)

// heap keeps the worker's memory warm between small calls, and returns it after large ones.
type heap struct {
	// ballast is never touched, so it takes no memory, but the collector paces itself as if it did.
	ballast []byte
	idle    *time.Timer
}

func newHeap() *heap {
	return &heap{make([]byte, headroom), time.AfterFunc(rest, func() {
		held := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
		if metrics.Read(held); held[0].Value.Uint64()+held[1].Value.Uint64() > 4*headroom {
			// A sync.Pool lets go of its memory in the second collection.
			debug.FreeOSMemory()
			debug.FreeOSMemory()
		}
	})}
}

// used notes the end of a call.
func (h *heap) used() { h.idle.Reset(rest) }
