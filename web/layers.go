package web

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// concurrentLoads lets a small file pass a large one, without reading a whole folder into memory at once.
const concurrentLoads = 2

// progressStep is the least progress that the clients are told of.
const progressStep = 0.01

// arrival is a layer that is loading or has failed. The scene's lock guards its Layer.
type arrival struct {
	wire.Layer
	source *source
	life   context.Context
	cancel context.CancelFunc
}

func (s *scene) checkRoom(layers int) error {
	if len(s.latest().header.Layers)+layers > s.limits.Layers {
		return fmt.Errorf("the viewer holds at most %d layers; open fewer files, or remove a layer first", s.limits.Layers)
	}
	return nil
}

// add lists all the sources, and then loads them in order. After a failure it gives up the rest.
func (s *scene) add(ctx context.Context, sources ...source) error {
	if err := s.checkRoom(len(sources)); err != nil {
		return err
	}
	var arrivals []*arrival
	var err error
	for _, from := range sources {
		var a *arrival
		if a, err = s.announce(from); err != nil {
			break
		}
		arrivals = append(arrivals, a)
	}
	for _, a := range arrivals {
		if err == nil {
			err = s.load(ctx, a)
		} else {
			s.dismiss(a.ID)
			s.tasks.Done()
		}
	}
	return err
}

// announce lists a new layer, and counts a task that load ends.
func (s *scene) announce(from source) (a *arrival, err error) {
	s.update(func() {
		if err = s.enter(); err != nil {
			return
		}
		s.lastLayer++
		a = &arrival{source: &from}
		a.Layer = wire.Layer{ID: s.lastLayer, Name: from.name, State: wire.Loading, Visible: true, Attributes: []string{}}
		a.life, a.cancel = context.WithCancel(s.life)
		s.arrivals = append(s.arrivals, a)
	})
	return a, err
}

// load returns when the layer shows, has failed, or is given up. That the presenter gives it up is no error.
func (s *scene) load(ctx context.Context, a *arrival) error {
	defer s.tasks.Done()
	defer a.cancel()
	defer context.AfterFunc(ctx, a.cancel)()
	err := s.readAndShow(a)
	switch {
	case err == nil && a.source.points != nil:
		return s.add(ctx, source{name: a.source.name + input.PointsSuffix, open: openerOf(a.source.points), whole: a.source})
	case err == nil:
		return nil
	case a.life.Err() == nil:
		s.update(func() { a.State, a.Error = wire.Failed, a.source.explain(err) })
		return err
	}
	s.dismiss(a.ID)
	if ctx.Err() == nil && s.life.Err() != nil {
		return errStopped
	}
	return ctx.Err()
}

func (s *scene) readAndShow(a *arrival) error {
	from := newCounted(a.source, a.source.close)
	defer from.release()
	if err := s.loading.Acquire(a.life, 1); err != nil {
		return err
	}
	defer s.loading.Release(1)
	loaded := part{id: a.ID, visible: true, source: from}
	if err := s.surviving(func(dev *sharedDevice) error {
		data, err := a.source.load(a.life, dev.value, s.options.Size, func(share float64) { s.advance(a, share) },
			func(file *format.File) func(context.Context, float64) error { return s.rereading(a.ID, file) })
		if err == nil {
			loaded.data, loaded.device = shareLayer(data, dev, from), dev
		}
		return err
	}); err != nil {
		return err
	}
	defer loaded.data.release()
	warnings := slices.Clone(a.source.warnings)
	if warning := strayWarning([]part{loaded}); warning != "" {
		warnings = append(warnings, warning)
	}
	if len(warnings) > 0 {
		s.warn(a.source.withoutPath(strings.Join(warnings, "; ")))
	}
	return s.change(a.life, func(m *model) error {
		loaded.data.hold()
		m.parts = append(m.parts, loaded)
		slices.SortFunc(m.parts, func(a, b part) int { return a.id - b.id })
		return nil
	})
}

// strayWarning is empty unless some of the parts have had points left out.
func strayWarning(parts []part) string {
	var warnings []string
	for _, p := range parts {
		if warning := p.data.value.Info().StrayWarning(); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	return strings.Join(warnings, "; ")
}

// advance tells the clients of progress, in steps, and never backwards.
func (s *scene) advance(a *arrival, share float64) {
	s.mu.Lock()
	due := share >= a.Progress+progressStep
	s.mu.Unlock()
	if due {
		s.update(func() { a.Progress = min(share, 1) })
	}
}

// dismiss cancels and forgets a layer that is loading or has failed, and reports whether there was one.
func (s *scene) dismiss(id int) (found bool) {
	s.update(func() {
		if at := slices.IndexFunc(s.arrivals, func(a *arrival) bool { return a.ID == id }); at >= 0 {
			s.arrivals[at].cancel()
			s.arrivals, found = slices.Delete(s.arrivals, at, at+1), true
		}
	})
	return found
}
