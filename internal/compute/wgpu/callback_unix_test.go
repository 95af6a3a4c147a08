//go:build unix

package wgpu

import (
	"runtime"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
)

// growStack makes Go move the stack, and so look at every pointer on it.
func growStack(depth int) byte {
	var room [1024]byte
	if depth > 0 {
		room[depth%len(room)] = growStack(depth - 1)
	}
	return room[depth%7]
}

func TestMessagesSurviveAMovingStack(t *testing.T) {
	makeCallbacks()
	text := []byte("lost")
	var pinned runtime.Pinner
	pinned.Pin(&text[0])
	defer pinned.Unpin()
	for _, c := range []struct {
		address, length uintptr
		want            string
	}{{1, 0, ""}, {0, 0, ""}, {0, ^uintptr(0), ""}, {uintptr(unsafe.Pointer(&text[0])), 4, "lost"}} {
		got := make(chan string)
		id := register(func(_, _ uintptr, message string) {
			growStack(500)
			got <- message
		})
		// Each new goroutine starts with a small stack.
		go purego.SyscallN(oneWordCallback, 0, c.address, c.length, id, 0)
		go purego.SyscallN(twoWordCallback, 0, 0, c.address, c.length, id, 0)
		if one, two := <-got, <-got; one != c.want || two != c.want {
			t.Errorf("%d bytes at %#x arrive as %q and %q, want %q", c.length, c.address, one, two, c.want)
		}
		receivers.Delete(id)
	}
}
