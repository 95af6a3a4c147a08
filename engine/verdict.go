package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// A model is a kind of GPU under one driver. Its adapters share a verdict, so a job on one card need open no other.
type model struct{ name, backend, driver string }

// faulty holds, for each model that this process has tried, whether its driver computes wrongly.
var faulty sync.Map

func (a adapter) model() model { return model{a.Name, a.Backend, a.Driver} }

func (a adapter) isFaulty() bool {
	verdict, _ := faulty.Load(a.model())
	return verdict == true
}

// noteVerdict takes what came of opening the adapter. A passing failure, as of a full GPU, must not give its id to another.
func (a adapter) noteVerdict(err error) {
	if errors.Is(err, gpu.ErrFaultyDriver) {
		faulty.Store(a.model(), true)
	} else if !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
		faulty.LoadOrStore(a.model(), false)
	}
}

// numbersHold tries the adapters on which the ids of dev depend, or all of them if it is nil, and reports whether they
// are still in this order. So the best adapter opens without a look at any other.
func numbersHold(ctx context.Context, all []adapter, dev *Device) bool {
	ahead := all
	for dev != nil && len(ahead) > 0 && !slices.ContainsFunc(dev.Members(), func(member *Device) bool { return member.info.ID == ahead[len(ahead)-1].id }) {
		ahead = ahead[:len(ahead)-1]
	}
	for _, a := range ahead {
		if _, isTried := faulty.Load(a.model()); !isTried {
			if trial, err := a.open(ctx, Options{}); err == nil {
				_ = trial.Close() // it cannot fail
			}
		}
	}
	return slices.IsSortedFunc(all, func(a, b adapter) int { return a.drawbacks() - b.drawbacks() })
}
