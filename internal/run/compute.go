package run

import (
	"context"
	"errors"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/atomicfile"
	"github.com/voxcast/voxcast/internal/op"
)

// Outcome is what came of a task.
type Outcome struct {
	// Steps has each one's report.
	Steps []StepReport
	// Computed says where and for how long the whole ran.
	Computed op.Computed
	// Files are those that were written.
	Files, Warnings []string
	// Value is the result of a last step that Returns. Arrays are a []geom.NamedArray, and a cloud is a *geom.Cloud
	// or what the step's StoreCloud gave. It may share the memory of lent data.
	Value any
	// Drafts holds them after Task.Draft.
	Drafts *atomicfile.Group
}

// Compute runs the steps on a device, and writes the result. If it fails it has changed no file, and may be called again.
func (t *Task) Compute(ctx context.Context, dev *engine.Device) (*Outcome, error) {
	outcome, err := t.Draft(ctx, dev)
	if err != nil {
		return nil, err
	}
	defer outcome.Drafts.Discard()
	return outcome, outcome.Drafts.Publish()
}

// Draft is Compute that leaves it to the caller to publish the files, and to discard them in the end.
func (t *Task) Draft(ctx context.Context, dev *engine.Device) (*Outcome, error) {
	outcome, err := t.attempt(ctx, dev)
	if errors.Is(err, record.ErrMissed) && t.reader.Widen() {
		return t.attempt(ctx, dev)
	}
	return outcome, err
}

func (t *Task) attempt(ctx context.Context, dev *engine.Device) (outcome *Outcome, err error) {
	attempt := t.onDevice(dev)
	defer func() {
		outcome, err = attempt.finish(outcome, err)
	}()
	results, err := attempt.runSteps(ctx)
	if err != nil {
		return nil, err
	}
	last, value := attempt.jobs[len(results)-1], results[len(results)-1].Value
	if last.Tile != nil {
		value = last.Tile.OwnPart(value)
	}
	if last.Output != "" && value != nil {
		if err := last.Write(ctx, last.Output, value); err != nil {
			return nil, err
		}
	}
	outcome = &Outcome{Files: last.Files, Drafts: last.Drafts}
	if last.Returns != op.Nothing {
		if outcome.Value, err = onHost(ctx, last, value); err != nil {
			return nil, err
		}
		warnOfOmitted(last, outcome.Value)
	}
	for i, result := range results {
		report, err := result.Report(ctx)
		if err != nil {
			return nil, t.chain.Blame(i, err)
		}
		outcome.Steps = append(outcome.Steps, StepReport{t.chain[i].Name, report})
	}
	outcome.Computed, outcome.Warnings = last.Computed(), slices.Concat(attempt.reader.Warnings, MemberFailures(dev))
	return outcome, nil
}

// onDevice returns a copy for one attempt, so that one which fails leaves nothing to the next.
func (t *Task) onDevice(dev *engine.Device) *Task {
	attempt, drafts := &Task{chain: t.chain, reader: t.reader.Fork()}, new(atomicfile.Group)
	for _, job := range t.jobs {
		job := *job
		job.Step, job.Entries, job.Reader, job.Device, job.Lost = job.Clone(), slices.Clone(job.Entries), attempt.reader, dev, []string{}
		job.Drafts = drafts
		attempt.jobs = append(attempt.jobs, &job)
	}
	return attempt
}

func (t *Task) runSteps(ctx context.Context) (results []op.Result, err error) {
	err = t.eachJob(func(job *op.Job) error {
		if len(results) > 0 {
			if err := job.Feed(ctx, results[len(results)-1].Value); err != nil {
				return err
			}
		}
		result, err := job.Options.Run(ctx, job)
		results = append(results, result)
		return err
	})
	return results, err
}

// finish frees what an attempt holds. After a failure that includes its drafts.
func (t *Task) finish(outcome *Outcome, err error) (*Outcome, error) {
	for _, job := range slices.Backward(t.jobs) {
		err = errors.Join(err, job.Close())
	}
	if err = errors.Join(err, t.Close()); err == nil && outcome != nil { // There is none after a panic.
		return outcome, nil
	}
	t.jobs[0].Drafts.Discard()
	return nil, err
}
