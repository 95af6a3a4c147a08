package parallel

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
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

func TestBurstsMayOverlapAndNest(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			for n := range 40 {
				calls := make([]int, n*n)
				Burst(n, func(row int) { Burst(n, func(i int) { calls[row*n+i]++ }) })
				if !slices.Equal(calls, slices.Repeat([]int{1}, n*n)) {
					t.Errorf("%d by %d indices were not each taken once: %v", n, n, calls)
				}
			}
		})
	}
	callers.Wait()
	for crew.helpers.Load() > 0 { // they must not spin for ever
		time.Sleep(linger)
	}
}

func TestAPanicInABurstReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "broken") {
			t.Errorf("recovered %q", cause)
		}
	}()
	Burst(100, func(int) { panic("broken") })
}
