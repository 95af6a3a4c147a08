package run

import (
	"context"
	"slices"
	"time"

	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
)

// Task is a chain with its input. Call Prepare, Read and Compute in that order, and then Close.
// To run from memory to memory, give the steps their data with Lend, and set the last one's Returns.
type Task struct {
	chain Chain
	// jobs have a copy of each step. Only the first is read before Compute.
	jobs   []*op.Job
	reader *input.Reader
	// result is the kinds that the last step may give.
	result op.Kind
}

// NewTask finds the files that the first step names, and checks the options and the output. It reads no file.
func NewTask(chain Chain, started time.Time) (*Task, error) {
	if err := chain.Check(false); err != nil {
		return nil, err
	}
	if err := chain.Expand(); err != nil {
		return nil, err
	}
	reader := &input.Reader{Warnings: chain[0].LeftOut.Warnings()}
	for _, step := range chain {
		reader.Given = reader.Given.With(step.Lent)
	}
	task, err := newTask(chain, reader.Given.Entries(chain[0].Paths()...), reader)
	if err != nil {
		return nil, err
	}
	for _, job := range task.jobs {
		job.Started = started
	}
	return task, task.check()
}

// NewTemplate checks and prepares a chain for a batch, whose outputs are like the given one. See Task.For.
func NewTemplate(ctx context.Context, chain Chain, output string) (*Task, error) {
	if err := chain.Check(true); err != nil {
		return nil, err
	}
	task, err := (&Task{chain: chain, reader: new(input.Reader)}).For(input.Entry{Name: "each input"}, output)
	if err == nil {
		err = task.Prepare(ctx)
	}
	return task, err
}

// For returns a template's task for one input. It shares what the template has prepared, and so starts at Read.
func (t *Task) For(entry input.Entry, output string) (*Task, error) {
	entries := []input.Entry{entry}
	if first := t.chain[0]; first.InputOption == "" {
		entries = append(entries, input.Files(first.Arguments...)...)
	}
	task, err := newTask(t.chain, entries, t.reader.Fork())
	if err != nil {
		return nil, err
	}
	for _, job := range task.jobs {
		job.Tile, _ = entry.Value.(*input.Buffered)
	}
	task.jobs[0].IsFed, task.chain.Last().Output = true, output
	return task, task.check()
}

func newTask(chain Chain, entries []input.Entry, reader *input.Reader) (*Task, error) {
	given := op.Cloud | op.Mesh | op.Grid | op.Volume
	if len(entries) > 1 && chain[0].Inputs == op.Joined {
		given = op.Cloud
	}
	taken, result, err := chain.kinds(given)
	if err != nil {
		return nil, err
	}
	reader.CRS = chain[0].CRS
	t, protected := &Task{reader: reader, result: result}, chain.Files()
	for _, entry := range entries {
		protected = append(protected, entry.Name)
	}
	protected = slices.DeleteFunc(protected, reader.Given.Has)
	for i, step := range chain {
		if i > 0 {
			entries = []input.Entry{{Name: "the result of " + chain[i-1].Name}}
			if step.AddsArguments {
				entries = append(entries, reader.Given.Entries(step.Arguments...)...)
			}
		}
		job := &op.Job{Step: step.Clone(), Reader: reader, Entries: entries, Kinds: taken[i], IsFed: i > 0, IsLast: i == len(chain)-1, Earlier: t.chain, Protected: protected}
		if !job.IsLast {
			job.Next = chain[i+1].Operation
		}
		t.chain, t.jobs = append(t.chain, job.Step), append(t.jobs, job)
	}
	return t, nil
}

// eachJob stops at the first error.
func (t *Task) eachJob(do func(*op.Job) error) error {
	for i, job := range t.jobs {
		job.Reader.Columns = job.BinColumns
		if err := do(job); err != nil {
			return t.chain.Blame(i, err)
		}
	}
	return nil
}

func (t *Task) check() error {
	err := t.eachJob(func(job *op.Job) error {
		if checker, ok := job.Options.(op.Checker); ok {
			return checker.Check(job)
		}
		return nil
	})
	if last := t.jobs[len(t.jobs)-1]; err == nil && last.Output != "" {
		return last.CanWrite(last.Output, t.result)
	}
	return err
}

// Prepare reads the files that the options name.
func (t *Task) Prepare(ctx context.Context) error {
	return t.eachJob(func(job *op.Job) error { return job.Prepare(ctx) })
}

// Read opens the input, refuses a step that needs a column which it will not get, and then lets the first step read
// what it needs on the host.
func (t *Task) Read(ctx context.Context) error {
	first := t.jobs[0]
	if err := first.Open(ctx); err != nil {
		return err
	}
	if err := t.checkColumns(); err != nil {
		return err
	}
	return t.chain.Blame(0, first.Read(ctx))
}

func (t *Task) checkColumns() error {
	columns := t.jobs[0].Schema()
	return t.eachJob(func(job *op.Job) (err error) {
		if checker, ok := job.Options.(op.ColumnChecker); ok && (columns != nil || job == t.jobs[0]) {
			columns, err = checker.Columns(job, columns)
		}
		return err
	})
}

// Cost estimates the work. It is a better guess after Read.
func (t *Task) Cost() Cost {
	bytes := float64(input.Bytes(input.Distinct(t.jobs[0].Protected)...) + t.reader.Given.Bytes())
	return t.CostOf(bytes * t.reader.ShareRead())
}

// mayNarrow reports whether Read may find that only a part of the input is needed.
func (t *Task) mayNarrow() bool {
	_, narrows := t.jobs[0].Options.(op.Narrower)
	return narrows && slices.ContainsFunc(t.jobs[0].Entries, func(e input.Entry) bool {
		return input.HasExtension(e.Name, ".las") || input.HasExtension(e.Name, ".laz")
	})
}

// CostOf is Cost for an input of so many bytes. Each step is taken to get as many.
func (t *Task) CostOf(bytes float64) (cost Cost) {
	for _, job := range t.jobs {
		cost = cost.Add(costOf(job.Options.Effort(bytes)))
	}
	return cost
}

// Close closes the input.
func (t *Task) Close() error { return t.reader.Close() }
