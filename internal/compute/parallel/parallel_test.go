package parallel

import (
	"fmt"
	"strings"
	"sync"
	"testing"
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
