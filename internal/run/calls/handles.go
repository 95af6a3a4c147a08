package calls

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
)

var errReleased = op.Usagef("the scene or index is closed; make another")

// kept is what a handle stands for.
type kept struct {
	// call has built the value, and does so again on the successor of a lost device. It owns its arrays.
	call   Call
	choice run.Choice

	// mu is held for reading while the value is in use.
	mu       sync.RWMutex
	value    op.Kept
	dev      *engine.Device
	isClosed bool
}

// keep takes auto for the best device, since a handle is there to be used often.
func (s *Session) keep(ctx context.Context, call Call) (answer Answer, err error) {
	held := &kept{call: call}
	if held.choice, err = s.devices.choiceOf(call); err != nil {
		return answer, err
	}
	if held.call.Steps, err = owned(call.Steps[0]); err != nil {
		return answer, err
	}
	outcome, err := s.devices.run(ctx, held.choice, func(dev *engine.Device) (*run.Outcome, error) { return held.build(ctx, dev) })
	if err != nil {
		return answer, err
	}
	for i, value := range held.call.Steps[0].Inputs { // The working folder may be another when it is built again.
		if place, err := filepath.Abs(value.Text); err == nil && value.isText() && value.Text != input.Demo {
			held.call.Steps[0].Inputs[i].Text = place
		}
	}
	answer, err = answerOf(outcome)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lastHandle++; s.handles == nil {
		s.handles = map[Handle]*kept{}
	}
	answer.Handle, s.handles[s.lastHandle] = s.lastHandle, held
	return answer, err
}

// owned copies a step's arrays.
func owned(step Step) ([]Step, error) {
	step.Inputs, step.Options = slices.Clone(step.Inputs), slices.Clone(step.Options)
	for i, value := range step.Inputs {
		if value.Handle != 0 {
			return nil, op.Usagef("a %s is built from paths or arrays", step.Name)
		}
		if err := check("input", value.Arrays); err != nil {
			return nil, err
		}
		arrays := slices.Clone(value.Arrays)
		for j, a := range arrays {
			element := record.ElementType(a.Data)
			arrays[j].Shape, arrays[j].Data = slices.Clone(a.Shape), element.Make(len(record.Bytes(a.Data))/element.Size())
			copy(record.Bytes(arrays[j].Data), record.Bytes(a.Data))
		}
		step.Inputs[i].Arrays = arrays
	}
	return []Step{step}, nil
}

func (k *kept) build(ctx context.Context, dev *engine.Device) (*run.Outcome, error) {
	outcome, err := runOn(ctx, dev, k.call, nil)
	if err != nil {
		return nil, err
	}
	if k.value != nil {
		_ = k.value.Close() // Its device is gone.
	}
	k.value, k.dev = outcome.Value.(op.Kept), dev
	return outcome, nil
}

// moveTo builds the value again, unless it is on that device.
func (k *kept) moveTo(ctx context.Context, dev *engine.Device) (err error) {
	k.mu.RLock()
	isThere := k.dev == dev
	if k.mu.RUnlock(); isThere {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.dev != dev && !k.isClosed {
		_, err = k.build(ctx, dev)
	}
	return err
}

// runWith runs a call on the device of its handle.
func (s *Session) runWith(ctx context.Context, call Call, held *kept) (*run.Outcome, error) {
	if call.Device != "" && call.Device != held.choice.Device {
		return nil, op.Usagef("the scene or index is on the device %s; leave out --device", held.choice.Device)
	}
	return s.devices.run(ctx, held.choice, func(dev *engine.Device) (*run.Outcome, error) {
		if err := held.moveTo(ctx, dev); err != nil {
			return nil, err
		}
		held.mu.RLock()
		defer held.mu.RUnlock()
		if held.isClosed {
			return nil, errReleased
		}
		return runOn(ctx, dev, call, held.value)
	})
}

// handleIn returns nil for a call without a handle.
func (s *Session) handleIn(call Call) (held *kept, err error) {
	for i, step := range call.Steps {
		isHandle := func(v Value) bool { return v.Handle != 0 }
		if slices.ContainsFunc(step.Options, func(o Option) bool { return isHandle(o.Value) }) || slices.ContainsFunc(step.Inputs, isHandle) && (i > 0 || len(step.Inputs) > 1) {
			return nil, op.Usagef("a scene or an index can only be the one input of the first step")
		}
	}
	inputs := call.Steps[0].Inputs
	if len(inputs) == 0 || inputs[0].Handle == 0 {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if held = s.handles[inputs[0].Handle]; held == nil {
		return nil, errReleased
	}
	return held, nil
}

// release may be repeated.
func (s *Session) release(inputs []Value) error {
	for _, value := range inputs {
		s.mu.Lock()
		held := s.handles[value.Handle]
		delete(s.handles, value.Handle)
		if s.mu.Unlock(); held != nil {
			if err := held.close(); err != nil {
				return err
			}
		}
	}
	return nil
}

// close waits for the calls that use the value.
func (k *kept) close() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.isClosed = true
	return k.value.Close()
}
