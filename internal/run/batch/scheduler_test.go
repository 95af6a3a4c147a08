package batch

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"
)

// simulate runs items on devices that each do one at a time, in so long, and returns the time and each one's count.
func simulate(t *testing.T, items int, effort float64, paces ...time.Duration) (time.Duration, []atomic.Int64) {
	const inFlight = 16
	devices, done, started := newScheduler(len(paces), inFlight), make([]atomic.Int64, len(paces)), time.Now()
	var busy []chan struct{}
	for range paces {
		busy = append(busy, make(chan struct{}, 1))
	}
	work := func(ctx context.Context, device int) bool {
		select {
		case busy[device] <- struct{}{}:
			defer func() { <-busy[device] }()
		case <-ctx.Done():
			return false
		}
		select {
		case <-time.After(paces[device]):
			done[device].Add(1)
			return true
		case <-ctx.Done():
			return false
		}
	}
	var group errgroup.Group
	group.SetLimit(inFlight)
	for range items {
		group.Go(func() error {
			request := &Request{Effort: effort}
			for succeeded := false; !succeeded; {
				ctx, recall := context.WithCancelCause(t.Context())
				request.Recall = recall
				if slot, err := devices.Take(ctx, request); err == nil {
					succeeded = work(ctx, slot.Device)
					devices.Leave(slot, succeeded)
				}
				recall(nil)
			}
			return nil
		})
	}
	devices.End()
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	return time.Since(started), done
}

func TestDevicesShareBySpeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, effort := range []float64{0.02, 50} {
			took, done := simulate(t, 400, effort, 3*time.Second, time.Second)
			if fast := done[1].Load(); fast < 290 || fast+done[0].Load() != 400 || took > 315*time.Second {
				t.Errorf("effort %g: the fast device did %d and the slow one %d in %v; want about 300 and 100 in 300 s", effort, fast, done[0].Load(), took)
			}
		}
	})
}

func TestASlowDeviceDoesNotHoldUpTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, items := range []int{2, 10, 200} {
			if took, _ := simulate(t, items, 0.02, time.Hour, time.Second); took > time.Duration(items+4)*time.Second {
				t.Errorf("%d items took %v, where the fast device alone needs %d s", items, took, items)
			}
		}
	})
}

func TestAnItemThatWantsADeviceAloneWaitsForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		devices, started := newScheduler(1, 8), time.Now()
		first := must(devices.Take(t.Context(), new(Request)))
		time.AfterFunc(time.Second, func() { devices.Leave(first, true) })
		alone := must(devices.Take(t.Context(), &Request{Alone: true}))
		time.AfterFunc(time.Second, func() { devices.Leave(alone, true) })
		must(devices.Take(t.Context(), new(Request)))
		if took := time.Since(started); took != 2*time.Second {
			t.Errorf("the third item started after %v, want 2 s", took)
		}
		devices.Close(0)
		if _, err := devices.Take(t.Context(), new(Request)); !errors.Is(err, errNoDevice) {
			t.Errorf("a closed device gave %v", err)
		}
	})
}
