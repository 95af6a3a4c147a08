package parallel

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unsafe"
)

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "broken") {
			t.Errorf("recovered %q", cause)
		}
	}()
	var started sync.WaitGroup
	started.Add(4)
	spread(4, 4, func(int) {
		started.Done()
		started.Wait()
		panic("broken")
	})
}

func TestUnzeroedSlicesAreAlignedAndKeepTheirValues(t *testing.T) {
	for _, n := range []int{0, 1, 8191, 8192, 100_001} {
		values := Unzeroed[int64](n)
		if len(values) != n || cap(values) != n || uintptr(unsafe.Pointer(unsafe.SliceData(values)))%8 != 0 {
			t.Fatalf("asked for %d values, got %d of %d at %p", n, len(values), cap(values), values)
		}
		for i := range values {
			values[i] = int64(i)
		}
		runtime.GC()
		clear(Unzeroed[int64](n))
		for i, value := range values {
			if value != int64(i) {
				t.Fatalf("value %d of %d became %d", i, n, value)
			}
		}
	}
}
