package access

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// The clock of these jobs is synctest's, so the counts are exact.
func TestGuestsGetAFifthOfTheTimeWhileThePresenterWorks(t *testing.T) {
	const job, span = 10 * time.Millisecond, 10*time.Second - time.Millisecond
	for presenters, want := range [][2]int32{{0, 1000}, {1000, 200}} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), span)
			defer cancel()
			turns := NewTurns()
			var jobs [2]atomic.Int32
			var clients sync.WaitGroup
			repeat := func(count int, as Role, begun *atomic.Int32) {
				work := func() error {
					begun.Add(1)
					time.Sleep(job)
					return nil
				}
				for range count {
					clients.Go(func() {
						for err := error(nil); err == nil; {
							err = turns.Take(ctx, as, &turns.Pictures, work)
						}
					})
				}
			}
			repeat(presenters, Presenter, &jobs[0])
			repeat(50, Guest, &jobs[1])
			clients.Wait()
			if got := [2]int32{jobs[0].Load(), jobs[1].Load()}; got != want {
				t.Errorf("the presenter and the guests began %v jobs; want %v", got, want)
			}
		})
	}
}
