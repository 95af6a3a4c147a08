package cli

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
	"github.com/voxcast/voxcast/internal/run/batch"
	"github.com/voxcast/voxcast/internal/run/failover"
)

// crew is the devices of a batch. Each takes whole items, so each has a station and a lane of its own.
type crew struct {
	info     engine.Info
	stations []*failover.Station
	lanes    *batch.Lanes

	mu sync.Mutex
	// finished counts the items of each device, and losses holds why a station was given up.
	finished map[string]int
	losses   map[int]string
}

func newCrew(whole *failover.Station) *crew {
	dev, _ := whole.Current()
	c := &crew{info: dev.Info(), stations: []*failover.Station{whole}, finished: map[string]int{}, losses: map[int]string{}}
	if members := dev.Members(); len(members) > 1 {
		c.stations = nil
		for _, member := range members {
			c.stations = append(c.stations, failover.NewStation(member))
		}
	}
	c.lanes = batch.NewLanes(len(c.stations), batch.InFlight())
	return c
}

func (c *crew) close() (err error) {
	for _, s := range c.stations {
		err = errors.Join(err, s.Close())
	}
	return err
}

func (c *crew) warnings() (all []string) {
	for lane, s := range c.stations {
		_, warnings := s.Current()
		if all = append(all, warnings...); c.losses[lane] != "" {
			all = append(all, c.losses[lane])
		}
	}
	return all
}

// do runs the task on an item, and again if that is recalled from a slow device.
func (c *crew) do(ctx context.Context, task *task, item *batch.Item) batch.Outcome {
	request := new(batch.Request)
	for {
		attempt, recall := context.WithCancelCause(ctx)
		request.Recall = recall
		outcome := c.attempt(attempt, task, item, request)
		recall(nil)
		if outcome.Err == nil || !errors.Is(context.Cause(attempt), batch.ErrRecalled) {
			return outcome
		}
	}
}

func (c *crew) attempt(ctx context.Context, task *task, item *batch.Item, request *batch.Request) batch.Outcome {
	device := "cpu"
	turn := &turn{compute: func(asked effort, work func(*engine.Device) error) error {
		request.Effort = float64(asked + byteEffort*effort(weightOf(item)))
		return c.compute(ctx, request, func(dev *engine.Device) error {
			device = dev.Info().ID
			return work(dev)
		})
	}}
	warnings, err := task.run(ctx, item.Input, item.Output, turn)
	if err != nil {
		if !strings.Contains(err.Error(), item.Input) && !errors.Is(err, batch.ErrStop) {
			err = fmt.Errorf("%s: %w", item.Input, err)
		}
		return batch.Outcome{Err: err}
	}
	c.mu.Lock()
	c.finished[device]++
	c.mu.Unlock()
	result, err := countsOf(turn.result, device)
	return batch.Outcome{Files: turn.files, Result: result, Warnings: warnings, Err: err}
}

// countsOf returns a command's result with its device, which convert does not name, and without its time.
func countsOf(result any, device string) (json.RawMessage, error) {
	var keys map[string]any
	text, err := json.Marshal(result)
	if err == nil {
		err = json.Unmarshal(text, &keys)
	}
	if err != nil {
		return nil, err
	}
	keys["device"] = device
	delete(keys, "seconds")
	return json.Marshal(keys)
}

// compute finds a device that can do the work. One that is short of memory gets a second try without other items.
func (c *crew) compute(ctx context.Context, request *batch.Request, work func(*engine.Device) error) (failure error) {
	for {
		lane, err := c.onLane(ctx, request, work)
		switch {
		case err == nil || ctx.Err() != nil:
			return err
		case errors.Is(err, batch.ErrNoLane):
			return cmp.Or(failure, err)
		case errors.Is(err, engine.ErrDeviceLost):
			if c.giveUp(lane, err) == 0 {
				return fmt.Errorf("%w; %w", err, batch.ErrStop)
			}
		case errors.Is(err, engine.ErrTooLarge) && !request.Alone:
			request.Alone = true
		case errors.Is(err, engine.ErrTooLarge), errors.Is(err, engine.ErrUnsupported):
			request.Avoid = append(slices.Clone(request.Avoid), lane)
		default:
			return err
		}
		failure = err
	}
}

func (c *crew) onLane(ctx context.Context, request *batch.Request, work func(*engine.Device) error) (lane int, err error) {
	seat, err := c.lanes.Take(ctx, request)
	if err != nil {
		return 0, err
	}
	succeeded := false
	defer func() { c.lanes.Leave(seat, succeeded) }()
	err = c.stations[seat.Lane].Run(ctx, func(dev *engine.Device, _ []string) error { return work(dev) })
	succeeded = err == nil
	return seat.Lane, err
}

// giveUp closes a lane, and returns how many are left.
func (c *crew) giveUp(lane int, cause error) int {
	dev, _ := c.stations[lane].Current()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.losses[lane] = handedOver(dev, cause)
	return c.lanes.Close(lane)
}
