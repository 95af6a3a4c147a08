package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
	"github.com/voxcast/voxcast/internal/viewer/opform"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

func (*session) forms(context.Context, wire.Request) (reply, error) {
	return reply{header: &wire.Forms{Envelope: wire.Envelope{Type: "forms"}, Forms: opform.Forms()}}, nil
}

// working is the stage between those whose length is known.
const working = "Working"

// operation is a form that has been filled in. It holds its layers' sources, so that they may be removed while it runs.
type operation struct {
	*opform.Filled
	// layers are its arguments, and parts has those and the ones that fill options.
	layers []int
	parts  []part
	// reading is told how far a pass over a layer's files has come.
	reading func(share float64)
}

// operate answers when the result shows. It goes on if the client leaves, since the scene is everyone's.
func (s *session) operate(ctx context.Context, r wire.Request) (reply, error) {
	if err := s.scene.checkRoom(1); err != nil {
		return reply{}, err
	}
	o := &operation{layers: append([]int{r.Layer}, r.With...)}
	defer o.release()
	err := s.scene.withModel(func(m *model) (err error) {
		o.Filled, err = opform.Fill(r.Operation, o.layers, r.Options, func(id int) (opform.Input, error) { return o.take(ctx, m, id) })
		return err
	})
	if err != nil {
		return reply{}, err
	}
	operated, err := s.scene.operate(o)
	if err != nil {
		return reply{}, errors.New(o.inWords(err.Error()))
	}
	return reply{header: operated}, nil
}

func (o *operation) take(ctx context.Context, m *model, id int) (opform.Input, error) {
	at := indexOf(m.parts, id)
	if at < 0 {
		return opform.Input{}, errNoLayer(id)
	}
	p := m.parts[at]
	data, err := p.operand(ctx)
	if points, isCloud := data.(geom.Source); isCloud {
		data = watched(points, func(share float64) { o.reading(share) })
	}
	p.source.hold()
	o.parts = append(o.parts, p)
	return opform.Input{Label: p.label, Data: data}, err
}

func (o *operation) release() {
	for _, p := range o.parts {
		p.source.release()
	}
}

// inWords calls the layers by their labels.
func (o *operation) inWords(message string) string {
	for _, p := range o.parts {
		message = strings.ReplaceAll(p.source.value.withoutPath(message), "<"+p.label+">", p.label)
	}
	return op.OneLine(message)
}

// operate lists the result as loading from the start, so that it has progress and is cancelled as any layer is.
func (s *scene) operate(o *operation) (*wire.Operated, error) {
	made := &product{Made: wire.Made{Operation: o.Step.Name, Formats: []string{}}, root: o.parts[0].rootName()}
	a, err := s.announce(source{name: o.Step.Name + " of " + made.root, product: made})
	if err != nil {
		return nil, err
	}
	from, show := a.source.value, s.progressOf(a, made.Made)
	o.reading = func(share float64) { show("Reading", share) }
	show(working, 0)
	ctx := progress.With(a.life, func(stage string, done, total int64) { show(stage, shareOf(done, total)) })
	if err = s.turns.First(func() error { return s.produce(ctx, o, from, a.id) }); err != nil {
		if a.life.Err() != nil {
			err = nil
		}
		a.cancel() // Loading then only frees it.
	} else {
		show("Loading", 0)
	}
	err = cmp.Or(err, s.load(context.Background(), a))
	switch s.dismiss(a.id); {
	case err != nil:
		return nil, errors.New(from.withoutPath(err.Error()))
	case !slices.ContainsFunc(s.latest().header.Layers, func(l wire.Layer) bool { return l.ID == a.id }):
		return nil, fmt.Errorf("%s was cancelled", o.Step.Name)
	}
	return &wire.Operated{Envelope: wire.Envelope{Type: "operated"}, Layer: a.id, Summary: made.Summary, Warnings: made.warnings}, nil
}

// progressOf returns a function that tells the clients of each stage, and of its progress in steps.
func (s *scene) progressOf(a *arrival, made wire.Made) func(stage string, share float64) {
	const leastPause = 100 * time.Millisecond // Stages that run side by side take turns.
	var told time.Time
	return func(stage string, share float64) {
		if share >= 1 {
			stage, share = working, 0
		}
		s.mu.Lock()
		due := a.Made == nil || share == 0 && stage != a.Made.Stage || time.Since(told) > leastPause
		s.mu.Unlock()
		if due {
			s.update(func() {
				made.Stage, told = stage, time.Now()
				a.Made, a.Progress = new(made), share
			})
		}
	}
}

// produce runs the operation, and makes the source that of its result.
func (s *scene) produce(ctx context.Context, o *operation, from *source, id int) error {
	o.Step.StoreCloud = from.keepCloud
	var outcome *run.Outcome
	compute := func(dev *engine.Device) error {
		task, err := run.NewTask(run.Chain{o.Step}, time.Now())
		if err != nil {
			return err
		}
		defer func() { _ = task.Close() }() // It has opened no file.
		if err = task.Prepare(ctx); err == nil {
			err = task.Read(ctx)
		}
		if err == nil {
			outcome, err = task.Compute(ctx, dev)
		}
		return err
	}
	err := s.surviving(func(dev *sharedDevice) error {
		if o.Step.NeedsGPU {
			return s.wgsl.with(ctx, dev.value, compute)
		}
		return compute(dev.value)
	})
	if err != nil {
		return err
	}
	return from.takeResult(ctx, o, outcome, id)
}
