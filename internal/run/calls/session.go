package calls

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
)

// Session keeps devices open between calls. Its zero value is ready, and it is safe for concurrent use.
type Session struct {
	devices devices

	mu         sync.Mutex
	handles    map[Handle]*kept
	lastHandle Handle
}

// Do runs a call. If its device is lost, it runs again on the successor.
func (s *Session) Do(ctx context.Context, call Call) (Answer, error) {
	if len(call.Steps) == 0 {
		return Answer{}, op.Usagef("a chain needs at least one step")
	}
	if len(call.Steps) == 1 {
		switch call.Steps[0].Name {
		case Devices:
			return listDevices(ctx)
		case Release:
			return Answer{}, s.release(call.Steps[0].Inputs)
		case Scene, Index:
			return s.keep(ctx, call)
		}
	}
	held, err := s.handleIn(call)
	if err != nil {
		return Answer{}, err
	}
	var outcome *run.Outcome
	if held != nil {
		outcome, err = s.runWith(ctx, call, held)
	} else {
		outcome, err = s.run(ctx, call)
	}
	if err != nil {
		return Answer{}, err
	}
	answer, err := answerOf(outcome)
	if err == nil && outcome.Value != nil {
		answer.Arrays, err = format.ArraysOf(outcome.Value)
	}
	return answer, err
}

func answerOf(outcome *run.Outcome) (Answer, error) {
	report, err := json.Marshal(outcome.Keys())
	return Answer{Report: report, Files: outcome.Files, Warnings: outcome.Warnings}, err
}

func (s *Session) run(ctx context.Context, call Call) (*run.Outcome, error) {
	choice, err := s.devices.choiceOf(call)
	if err != nil {
		return nil, err
	}
	chain, task, err := readTask(ctx, call, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = task.Close() }() // Nothing was written to its inputs.
	choice, ofChoosing := s.devices.narrow(choice, chain, task)
	outcome, err := s.devices.run(ctx, choice, func(dev *engine.Device) (*run.Outcome, error) { return task.Compute(ctx, dev) })
	if err == nil {
		outcome.Warnings = slices.Concat(ofChoosing, outcome.Warnings)
	}
	return outcome, err
}

// readTask returns a task that is ready to compute. Handled is what a handle in the call stands for.
func readTask(ctx context.Context, call Call, handled op.Kept) (run.Chain, *run.Task, error) {
	started := time.Now()
	chain, err := chainOf(call, handled)
	if err != nil {
		return nil, nil, err
	}
	task, err := run.NewTask(chain, started)
	if err != nil {
		return nil, nil, err
	}
	if err = task.Prepare(ctx); err == nil {
		err = task.Read(ctx)
	}
	if err != nil {
		return nil, nil, errors.Join(err, task.Close())
	}
	return chain, task, nil
}

func runOn(ctx context.Context, dev *engine.Device, call Call, handled op.Kept) (*run.Outcome, error) {
	_, task, err := readTask(ctx, call, handled)
	if err != nil {
		return nil, err
	}
	defer func() { _ = task.Close() }() // Nothing was written to its inputs.
	return task.Compute(ctx, dev)
}

// Close frees the handles and closes the devices. A later call opens them again.
func (s *Session) Close() error {
	s.mu.Lock()
	handles := s.handles
	s.handles = nil
	s.mu.Unlock()
	var err error
	for _, held := range handles {
		err = cmp.Or(err, held.close())
	}
	return cmp.Or(err, s.devices.close())
}
