package worker

import (
	"bytes"
	"io"
	"runtime"
	"testing"
)

func spinningHelpers() int {
	stacks := make([]byte, 1<<20)
	return bytes.Count(stacks[:runtime.Stack(stacks, true)], []byte("parallel.Rouse"))
}

func TestASlowCallLeavesNoCoreSpinning(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	values := bytes.Repeat([]byte("reply"), 1<<18)
	for _, isBrisk := range []bool{false, true} {
		l := &line{replies: io.Discard, out: make([]byte, 2*len(values)), isBrisk: isBrisk}
		before := spinningHelpers()
		if err := l.send(t.Context(), nil, [][]byte{values}); err != nil {
			t.Fatal(err)
		}
		if woken := spinningHelpers() - before; woken > 0 && !isBrisk {
			t.Errorf("%d helpers spin after a slow call", woken)
		}
		if !bytes.HasPrefix(l.out, values) {
			t.Errorf("the reply is not in the window (brisk: %v)", isBrisk)
		}
	}
}
