package web

import (
	"context"
	"errors"
	"time"

	"github.com/voxcast/voxcast/internal/viewer/wire"
)

const (
	castLane = "cast"
	// leastGrace is how long any cast may run before a newer one calls it off.
	leastGrace = 100 * time.Millisecond
)

var errOvertaken = errors.New("a newer request is waiting")

// overtaking lets a newer cast call off one that runs far longer than the last. A client that always sends ahead still
// gets its pictures: casts of a steady length all finish, and so does the one after any that was called off.
type overtaking struct {
	last time.Duration
	owed bool
}

// run calls cast, and returns errOvertaken if it was called off.
func (o *overtaking) run(ctx context.Context, newerWaits func() bool, cast func(context.Context) error) error {
	casting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if !o.owed {
		go func(wait time.Duration) {
			for ; ; wait = leastGrace / 10 {
				select {
				case <-casting.Done():
					return
				case <-time.After(wait):
				}
				if newerWaits() {
					stop(errOvertaken)
				}
			}
		}(max(leastGrace, 2*o.last))
	}
	started := time.Now()
	err := cast(casting)
	if o.owed = err != nil && errors.Is(context.Cause(casting), errOvertaken); o.owed {
		return errOvertaken
	}
	o.last = time.Since(started)
	return err
}

func (s *session) castUnlessOvertaken(ctx context.Context, r wire.Request) (answer reply, err error) {
	err = s.casts.run(ctx, s.newerCastWaits, func(ctx context.Context) (err error) {
		answer, err = s.cast(ctx, r)
		return err
	})
	return answer, err
}

func (s *session) newerCastWaits() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.waiting[castLane]) > 0
}
