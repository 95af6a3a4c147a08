package pointindex

import (
	"sync/atomic"
	"time"
)

// traffic lets the work that someone is waiting for go before a pass over the source.
type traffic struct{ urgent atomic.Int32 }

func (t *traffic) claim() (release func()) {
	t.urgent.Add(1)
	return func() { t.urgent.Add(-1) }
}

// yield waits for urgent work, but no longer than the pass has worked since it last did, so that it keeps half its speed.
func (t *traffic) yield(since *time.Time) {
	const longest, step = 250 * time.Millisecond, 2 * time.Millisecond
	for end := time.Now().Add(min(time.Since(*since), longest)); t.urgent.Load() > 0 && time.Now().Before(end); {
		time.Sleep(step)
	}
	*since = time.Now()
}
