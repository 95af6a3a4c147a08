package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/run"
	"github.com/voxcast/voxcast/internal/run/failover"
)

// deviceSet is the devices of a batch. Each takes whole items, and is replaced by itself if it is lost.
type deviceSet struct {
	info      engine.Info
	members   []*failover.Device
	scheduler *scheduler

	mu sync.Mutex
	// finished counts the items of each device, and losses holds why a member was given up.
	finished map[string]int
	losses   map[int]string
}

func newDeviceSet(whole *failover.Device) *deviceSet {
	dev, _ := whole.Current()
	d := &deviceSet{info: dev.Info(), members: []*failover.Device{whole}, finished: map[string]int{}, losses: map[int]string{}}
	if members := dev.Members(); len(members) > 1 {
		d.members = nil
		for _, member := range members {
			d.members = append(d.members, failover.NewDevice(member))
		}
	}
	d.scheduler = newScheduler(len(d.members), inFlight())
	return d
}

func (d *deviceSet) close() (err error) {
	for _, member := range d.members {
		err = errors.Join(err, member.Close())
	}
	return err
}

func (d *deviceSet) summary() Summary {
	summary := Summary{Device: d.info}
	if len(d.members) > 1 {
		summary.Items = d.finished
	}
	for i, member := range d.members {
		_, warnings := member.Current()
		if summary.Warnings = append(summary.Warnings, warnings...); d.losses[i] != "" {
			summary.Warnings = append(summary.Warnings, d.losses[i])
		}
	}
	return summary
}

// do runs the chain on an item, and again if that is recalled from a slow device.
func (d *deviceSet) do(ctx context.Context, template *run.Task, item *Item) Outcome {
	outcome := withTask(ctx, template, item, func(task *run.Task) Outcome {
		request := &Request{Effort: task.Cost().Core}
		for {
			attempt, recall := context.WithCancelCause(ctx)
			request.Recall = recall
			outcome := d.attempt(attempt, task, request)
			recall(nil)
			if outcome.Err == nil || !errors.Is(context.Cause(attempt), errRecalled) {
				return outcome
			}
		}
	})
	if err := outcome.Err; err != nil && !strings.Contains(err.Error(), item.Input) && !errors.Is(err, errStop) {
		outcome.Err = fmt.Errorf("%s: %w", item.Input, err)
	}
	return outcome
}

func (d *deviceSet) attempt(ctx context.Context, task *run.Task, request *Request) Outcome {
	var done *run.Outcome
	err := d.compute(ctx, request, func(dev *engine.Device) (err error) {
		done, err = task.Draft(ctx, dev)
		return err
	})
	if err != nil {
		return Outcome{Err: err}
	}
	d.mu.Lock()
	d.finished[done.Computed.Device]++
	d.mu.Unlock()
	result, err := countsOf(done)
	return Outcome{Drafts: done.Drafts, Result: result, Warnings: done.Warnings, Err: err}
}

// countsOf returns a command's result with its device, which convert does not name, and without its time.
func countsOf(done *run.Outcome) (json.RawMessage, error) {
	var keys map[string]any
	text, err := json.Marshal(done.Keys())
	if err == nil {
		err = json.Unmarshal(text, &keys)
	}
	if err != nil {
		return nil, err
	}
	keys["device"] = done.Computed.Device
	steps, _ := keys["steps"].([]any)
	for _, object := range append(steps, keys) {
		delete(object.(map[string]any), "seconds")
	}
	return json.Marshal(keys)
}

// compute finds a device that can do the work. One that is short of memory gets a second try without other items.
func (d *deviceSet) compute(ctx context.Context, request *Request, work func(*engine.Device) error) (failure error) {
	for {
		member, err := d.onMember(ctx, request, work)
		switch {
		case err == nil || ctx.Err() != nil:
			return err
		case errors.Is(err, errNoDevice):
			return cmp.Or(failure, err)
		case errors.Is(err, engine.ErrDeviceLost):
			if d.giveUp(member, err) == 0 {
				return fmt.Errorf("%w; %w", err, errStop)
			}
		case errors.Is(err, engine.ErrTooLarge) && !request.Alone:
			request.Alone = true
		case errors.Is(err, engine.ErrTooLarge), errors.Is(err, engine.ErrUnsupported):
			request.Avoid = append(slices.Clone(request.Avoid), member)
		default:
			return err
		}
		failure = err
	}
}

func (d *deviceSet) onMember(ctx context.Context, request *Request, work func(*engine.Device) error) (member int, err error) {
	slot, err := d.scheduler.Take(ctx, request)
	if err != nil {
		return 0, err
	}
	succeeded := false
	defer func() { d.scheduler.Leave(slot, succeeded) }()
	err = d.members[slot.Device].Run(ctx, func(dev *engine.Device, _ []string) error { return work(dev) })
	succeeded = err == nil
	return slot.Device, err
}

// giveUp gives a member no more items, and returns how many members are left.
func (d *deviceSet) giveUp(member int, cause error) int {
	dev, _ := d.members[member].Current()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.losses[member] = run.HandedOver(dev, cause)
	return d.scheduler.Close(member)
}
