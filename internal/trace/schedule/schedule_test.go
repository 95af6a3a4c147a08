package schedule_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/voxcast/voxcast/internal/trace/schedule"
)

// These tests run on synctest's clock, which moves only when all workers sleep, so their times are exact.

var errBroken = errors.New("broken")

// fake is a worker that sleeps.
type fake struct {
	perItem, perTile, prepare, worth time.Duration
	failsAt                          int  // the tile, counted from 1
	deaf                             bool // it ignores cancellation, as a compiler does
	// drag is added to the leader's time for each item while this worker is busy.
	drag time.Duration
	// Items before slowBefore take five times as long.
	slowBefore int

	prepared, tiles, busy atomic.Int32
}

func (f *fake) sleep(ctx context.Context, d time.Duration) error {
	if f.deaf {
		ctx = context.WithoutCancel(ctx)
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// trial runs a job, checks that each item was written once and nothing touched afterwards, and times it.
func trial(ctx context.Context, t *testing.T, job schedule.Job, fakes ...*fake) ([]schedule.Outcome, time.Duration, error) {
	t.Helper()
	written, workers := make([]int8, job.Count), make([]schedule.Worker, len(fakes))
	var over atomic.Bool
	touch := func() {
		if over.Load() {
			t.Error("a worker touched the caller's data after the job")
		}
	}
	for i, f := range fakes {
		workers[i] = schedule.Worker{Worth: f.worth, Prepare: func(ctx context.Context) error {
			f.prepared.Add(1)
			return f.sleep(ctx, f.prepare)
		}, Do: func(ctx context.Context, tile *schedule.Tile) (func(), error) {
			f.busy.Add(1)
			defer f.busy.Add(-1)
			if tile.First%job.Grain != 0 || tile.Count < 1 {
				t.Errorf("a tile has %d items from %d", tile.Count, tile.First)
			}
			slow := time.Duration(max(0, min(f.slowBefore-tile.First, tile.Count)))
			err := f.sleep(ctx, f.perTile+time.Duration(tile.Count)*f.perItem/2+4*slow*f.perItem)
			tile.Borrow(touch)
			rest := f.perItem / 2
			if last := fakes[len(fakes)-1]; i == 0 && last.busy.Load() > 0 {
				rest += last.drag
			}
			if int(f.tiles.Add(1)) == f.failsAt {
				return nil, errBroken
			}
			return func() {
				touch()
				for item := range tile.Count {
					written[tile.First+item]++
				}
			}, errors.Join(err, f.sleep(ctx, time.Duration(tile.Count)*rest))
		}}
	}
	start := time.Now()
	outcomes, err := schedule.Run(ctx, job, workers)
	took := time.Since(start)
	over.Store(true)
	time.Sleep(1000 * time.Hour) // for stragglers
	for item, times := range written {
		if times > 1 || (times == 0 && err == nil) {
			t.Fatalf("item %d was written %d times", item, times)
		}
	}
	return outcomes, took, err
}

const (
	items = 200_000
	quick = 10 * time.Microsecond
	alone = items * quick
)

func newJob() schedule.Job {
	return schedule.Job{Count: items, Grain: 1, Probe: 512, Pace: new(schedule.Pace)}
}

func TestFasterWorkersTakeMore(t *testing.T) {
	for _, slowness := range [][]time.Duration{{1, 1}, {1, 3}, {1, 2, 8}, {4, 1}} {
		synctest.Test(t, func(t *testing.T) {
			var fakes []*fake
			speed := 0.0
			for _, factor := range slowness {
				fakes, speed = append(fakes, &fake{perItem: factor * quick}), speed+1/float64(factor)
			}
			outcomes, took, err := trial(t.Context(), t, newJob(), fakes...)
			if err != nil || took.Seconds() > 1.05*alone.Seconds()/speed {
				t.Fatalf("%d: took %v at %.2f times the speed that takes %v: %v", slowness, took, speed, alone, err)
			}
			for i, outcome := range outcomes {
				if want := 1 / float64(slowness[i]) / speed; math.Abs(float64(outcome.Items)/items-want) > 0.04 {
					t.Errorf("%d: worker %d did %d items, want a share of %.2f", slowness, i, outcome.Items, want)
				}
			}
		})
	}
}

func TestASlowHelperCostsUnderFivePercent(t *testing.T) {
	for name, helper := range map[string]*fake{
		"slow":                  {perItem: 1000 * quick},
		"slow to prepare":       {perItem: quick, prepare: time.Hour, deaf: true},
		"stuck in a tile":       {perTile: time.Hour, deaf: true},
		"on the leader's cores": {perItem: 10 * quick, drag: quick},
	} {
		synctest.Test(t, func(t *testing.T) {
			job := newJob()
			for range 3 {
				_, took, err := trial(t.Context(), t, job, &fake{perItem: quick, perTile: 200 * time.Microsecond}, helper)
				if err != nil || took > alone*105/100 || helper.prepared.Load() == 0 {
					t.Errorf("%s: took %v, against %v alone, with %d starts: %v", name, took, alone, helper.prepared.Load(), err)
				}
			}
		})
	}
}

func TestANegligibleHelperDoesNotCutTheLeadersTilesShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job, leader, helper := newJob(), &fake{perItem: quick, perTile: alone / 300}, &fake{perItem: 100 * quick}
		for range 2 {
			if _, took, err := trial(t.Context(), t, job, leader, helper); err != nil || took > alone*105/100 {
				t.Errorf("took %v, against %v alone: %v", took, alone, err)
			}
		}
	})
}

func TestUnevenWorkDoesNotHideAHarmfulHelper(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const hardStart = items / 20
		job, leader := newJob(), &fake{perItem: quick, slowBefore: hardStart}
		_, took, err := trial(t.Context(), t, job, leader, &fake{perItem: 10 * quick, drag: quick / 2})
		if want := alone + 4*hardStart*quick; err != nil || took > want*105/100 {
			t.Errorf("took %v, against %v alone: %v", took, want, err)
		}
	})
}

func TestAShortJobStartsNoHelperAndIsSoonOneTile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job, leader, cheap, costly := newJob(), &fake{perItem: quick / 20}, new(fake), &fake{worth: 2 * alone}
		for range 3 {
			leader.tiles.Store(0)
			_, _, _ = trial(t.Context(), t, job, leader, cheap)
		}
		_, _, _ = trial(t.Context(), t, newJob(), &fake{perItem: quick}, costly)
		if leader.tiles.Load() != 1 || cheap.prepared.Load() != 0 || costly.prepared.Load() != 0 {
			t.Errorf("%d tiles; helpers started %d and %d times", leader.tiles.Load(), cheap.prepared.Load(), costly.prepared.Load())
		}
	})
}

func TestAnyWorkerMayFail(t *testing.T) {
	random, handedOver := rand.New(rand.NewPCG(7, 1)), 0
	for range 300 {
		synctest.Test(t, func(t *testing.T) {
			fakes := make([]*fake, 2+random.IntN(3))
			for i := range fakes {
				fakes[i] = &fake{
					perItem: time.Millisecond << random.IntN(6), prepare: time.Duration(random.IntN(200)) * time.Millisecond,
					failsAt: random.IntN(20), deaf: random.IntN(2) == 0,
				}
			}
			fakes[random.IntN(len(fakes))].failsAt = 0
			ctx, job := t.Context(), schedule.Job{Count: random.IntN(3000), Grain: 1 + random.IntN(9), Probe: 16, Pace: new(schedule.Pace)}
			if random.IntN(3) == 0 {
				ctx = schedule.WithEveryone(ctx)
			}
			outcomes, _, err := trial(ctx, t, job, fakes...)
			total := 0
			for _, outcome := range outcomes {
				total += outcome.Items
			}
			if err != nil || total != job.Count {
				t.Fatalf("%d of %d items were done: %v", total, job.Count, err)
			}
			if errors.Is(outcomes[0].Err, errBroken) {
				handedOver++
			}
		})
	}
	if handedOver < 30 {
		t.Errorf("the leader failed in only %d jobs", handedOver)
	}
}

func TestAJobEndsWhenAllFailOrItIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if _, _, err := trial(t.Context(), t, newJob(), &fake{perItem: quick, failsAt: 5}, &fake{perItem: quick, failsAt: 2}); !errors.Is(err, errBroken) {
			t.Errorf("with all broken, got %v", err)
		}
		for _, parent := range []context.Context{t.Context(), schedule.WithEveryone(t.Context())} {
			ctx, cancel := context.WithTimeout(parent, alone/2)
			_, took, err := trial(ctx, t, newJob(), &fake{perItem: quick}, &fake{perTile: time.Hour, deaf: true})
			if cancel(); !errors.Is(err, context.DeadlineExceeded) || took != alone/2 {
				t.Errorf("cancelled at %v, it ended at %v with %v", alone/2, took, err)
			}
		}
	})
}
