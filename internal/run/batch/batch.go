// Package batch runs one chain over many files: it names their outputs, remembers what is done, and shares the work
// among devices.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
	"github.com/voxcast/voxcast/internal/run/failover"
)

// inputRoom bounds the bytes of the inputs that are under way for each device. A larger input goes alone.
const inputRoom = 256 << 20

// Batch is a chain and the files to run it on.
type Batch struct {
	// Inputs are files, folders and globs.
	Inputs []string
	// Folder takes the outputs. Extension may be empty, for the usual one.
	Folder, Extension string
	Shard             Shard
	// Buffer is the distance within which tiles lend each other their points, or 0.
	Buffer float64
	Chain  run.Chain
	Device run.Choice
	Permissions
	// Planned is told of the work before it starts, and Finished of every input, one at a time.
	Planned  func(*Plan)
	Finished func(Line)
	// Warn is for what the user should hear before a long run, and not after it.
	Warn func(string)
}

// Summary is what a batch says of its devices.
type Summary struct {
	Device engine.Info
	// Items counts those that each device has done, if there are several.
	Items    map[string]int
	Warnings []string
}

// Run returns an error only if it ended before all inputs were tried. A fault of the chain is an op.UsageError.
func (b *Batch) Run(ctx context.Context) (summary Summary, err error) {
	if err := b.Chain.Expand(); err != nil {
		return summary, op.UsageError{Err: err}
	}
	job, err := b.job()
	if err != nil {
		return summary, err
	}
	defer job.Reserve()()
	template, err := run.NewTemplate(ctx, b.Chain, filepath.Join(job.Folder, "NAME"+job.Suffix))
	if err == nil && b.Buffer > 0 {
		err = template.CheckBuffer(b.Buffer)
	}
	if err = cmp.Or(err, job.CheckFiles()); err != nil {
		return summary, op.UsageError{Err: err}
	}
	unlock, err := job.Lock()
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, unlock(), template.Close()) }()

	var plan *Plan
	var cost run.Cost
	makePlan := func(ctx context.Context) (err error) {
		if plan == nil {
			if plan, err = NewPlan(ctx, job); err == nil {
				plan.shareRims(b.Device.HostMemory)
			}
		}
		return err
	}
	if b.Device.IsAuto() && !b.Chain.IsOnHost() {
		if err := makePlan(ctx); err != nil {
			return summary, err
		}
		cost = costOfAll(progress.With(ctx, nil), template, input.Bytes(job.Files...), plan.Pending)
	}
	choice, warnings := b.Device.For(b.Chain, cost)
	err = choice.With(ctx, makePlan, func(device *failover.Device) (err error) {
		summary, err = b.runPlan(ctx, plan, template, device)
		return err
	})
	if plan != nil {
		warnings = append(warnings, plan.LeftOut.Warnings()...)
	}
	summary.Warnings = append(warnings, summary.Warnings...)
	return summary, err
}

func (b *Batch) job() (Job, error) {
	usual := "npz"
	switch b.Chain.Gives() {
	case op.Picture:
		usual = "png"
	case op.Raster:
		usual = "tif"
	}
	job := Job{
		Inputs: b.Inputs, Folder: b.Folder, Suffix: "." + cmp.Or(b.Extension, usual), Shard: b.Shard,
		Words: append(b.Chain.Words(), b.Device.Device), Files: b.Chain.Files(), Columns: b.Chain[0].BinColumns,
		Steps: b.Chain, Permissions: b.Permissions,
	}
	if system := b.Chain[0].CRS; system != "" {
		job.Words = append(job.Words, "--crs="+system)
	}
	if b.Buffer == 0 {
		return job, nil
	}
	reach, warning, err := b.Chain.CheckBuffer(b.Buffer)
	if reach > 0 { // Otherwise lending would change nothing.
		job.Buffer, job.Words = b.Buffer, append(job.Words, fmt.Sprint("--buffer=", b.Buffer))
	}
	if warning != "" {
		b.Warn(warning)
	}
	return job, err
}

func (b *Batch) runPlan(ctx context.Context, plan *Plan, template *run.Task, device *failover.Device) (Summary, error) {
	devices := newDeviceSet(device)
	room := int64(inputRoom)
	for _, budget := range []int64{b.Device.Memory, memory.Budget(b.Device.HostMemory)} {
		if budget > 0 {
			room = max(1, min(room, budget/8))
		}
	}
	b.Planned(plan)
	err := Runner{
		Room: room * int64(len(devices.members)), Heaviest: room, Weight: (*Item).weight,
		Work:       func(ctx context.Context, item *Item) Outcome { return devices.do(ctx, template, item) },
		AllStarted: devices.scheduler.End,
		Finished:   b.Finished,
	}.Run(progress.With(ctx, nil), plan) // The items run side by side, so only their count shows progress.
	return devices.summary(), errors.Join(err, devices.close())
}

// costOfAll goes by the bytes of all items and, if those are few, by what a middling one comes to once it is read.
func costOfAll(ctx context.Context, template *run.Task, sharedBytes int64, items []*Item) run.Cost {
	total := func(task *run.Task) (cost run.Cost) {
		for _, item := range items {
			cost = cost.Add(task.CostOf(float64(item.weight() + sharedBytes)))
		}
		return cost
	}
	cost := total(template)
	if !cost.SuitsCPU() {
		return cost
	}
	const tries = 4
	bySize := slices.SortedStableFunc(slices.Values(items), func(a, b *Item) int { return cmp.Compare(a.Size, b.Size) })
	for _, item := range bySize[len(items)/2 : min(len(items), len(items)/2+tries)] {
		sample := guarded(item, func() Outcome {
			return withTask(ctx, template, item, func(task *run.Task) Outcome {
				cost = total(task)
				return Outcome{}
			})
		})
		if sample.Err == nil {
			break
		}
	}
	return cost
}

// withTask lends work an item's task, once that has been read.
func withTask(ctx context.Context, template *run.Task, item *Item, work func(*run.Task) Outcome) (outcome Outcome) {
	task, err := template.For(item.entry(), item.Output)
	if err != nil {
		return Outcome{Err: err}
	}
	defer func() { outcome.Err = errors.Join(outcome.Err, task.Close()) }()
	if err := task.Read(ctx); err != nil {
		return Outcome{Err: err}
	}
	return work(task)
}
