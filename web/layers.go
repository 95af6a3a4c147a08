package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/viewer/pointindex"
	"github.com/voxcast/voxcast/internal/viewer/script"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// concurrentLoads lets a small file pass a large one, without reading a whole folder into memory at once.
const concurrentLoads = 2

// progressStep is the least progress that the clients are told of.
const progressStep = 0.01

// arrival is a layer that is loading or has failed. The scene's lock guards its Layer.
type arrival struct {
	wire.Layer
	identity
	settings
	// The arrival holds its source until it has loaded or failed.
	source   *counted[*source]
	restored bool
	// covers are the layers that a restored result hides again.
	covers []int
	life   context.Context
	cancel context.CancelFunc
}

func (s *scene) checkRoom(layers int) error {
	if len(s.latest().header.Layers)+layers > s.limits.Layers {
		return fmt.Errorf("the viewer holds at most %d layers; open fewer files, or remove a layer first", s.limits.Layers)
	}
	return nil
}

// add lists all the sources, and then loads them in order. It joins the errors of those that fail.
func (s *scene) add(ctx context.Context, sources ...source) error {
	if err := s.checkRoom(len(sources)); err != nil {
		return err
	}
	var arrivals []*arrival
	var failures []error
	for _, from := range sources {
		if a, err := s.announce(from); err != nil {
			failures = []error{err}
		} else {
			arrivals = append(arrivals, a)
		}
	}
	for _, a := range arrivals {
		if err := s.load(ctx, a); err != nil && !slices.Contains(failures, err) {
			failures = append(failures, err)
		}
	}
	if len(failures) == 1 {
		return failures[0]
	}
	return errors.Join(failures...)
}

// announce lists a new layer, and counts a task that load ends. It closes the source if it fails.
func (s *scene) announce(from source) (*arrival, error) {
	from.origin = cmp.Or(from.origin, new(script.Origin))
	a := &arrival{source: newCounted(&from, from.close), settings: settings{color: autoColor}}
	return a, s.list(a)
}

// list gives an arrival what it lacks of an identity, and shows it as loading.
func (s *scene) list(a *arrival) (err error) {
	from := a.source.value
	s.update(func() {
		if err = s.enter(); err != nil {
			return
		}
		var others []identity
		for _, l := range s.news.header.Layers {
			others = append(others, identity{l.ID, l.Key, l.Label})
		}
		if a.identity = identify(a.identity, from, others); !a.restored {
			s.lastLayer++
			a.id, a.legendGroup = s.lastLayer, s.lastLayer
		}
		if from.origin.File == "" {
			from.origin.File = a.label
		}
		a.Layer = wire.Layer{
			ID: a.id, Key: a.key, Label: a.label, Name: from.name, State: wire.Loading, Visible: !a.hidden,
			Attributes: []string{}, Colorings: []string{}, Notes: []string{},
		}
		a.life, a.cancel = context.WithCancel(s.life)
		s.arrivals = append(s.arrivals, a)
	})
	if err != nil {
		a.source.release()
	}
	return err
}

// load returns when the layer shows, has failed, or is given up. That the presenter gives it up is no error.
func (s *scene) load(ctx context.Context, a *arrival) error {
	defer s.tasks.Done()
	defer a.cancel()
	defer context.AfterFunc(ctx, a.cancel)()
	if ctx.Err() != nil {
		a.cancel()
	}
	from := a.source.value
	points, err := s.readAndShow(a)
	switch {
	case err == nil && points != nil && !a.restored:
		return s.add(ctx, source{name: from.name + input.PointsSuffix, open: openerOf(points), origin: from.origin})
	case err == nil:
		return nil
	case a.life.Err() == nil && errors.Is(err, errNoTiles) && s.checkRoom(len(from.tiles)-1) == nil:
		s.dismiss(a.ID)
		return s.add(ctx, from.tiles...)
	case a.life.Err() == nil:
		s.update(func() { a.State, a.Error = wire.Failed, from.explain(err) })
		return err
	}
	s.dismiss(a.ID)
	if ctx.Err() == nil && s.life.Err() != nil {
		return errStopped
	}
	return ctx.Err()
}

// readAndShow returns the points that stand beside a mesh, if there are any.
func (s *scene) readAndShow(a *arrival) (*geom.Cloud, error) {
	defer a.source.release()
	if err := s.loading.Acquire(a.life, 1); err != nil {
		return nil, err
	}
	defer s.loading.Release(1)
	loaded, err := s.read(a.life, a.source, func(share float64) { s.advance(a, share) })
	if err != nil {
		return nil, err
	}
	defer loaded.data.release()
	p, from := part{identity: a.identity, settings: a.settings, layerData: loaded}, a.source.value
	warnings, points := slices.Clone(loaded.facts.notes), from.points
	if warning := strayWarning([]part{p}); warning != "" {
		warnings = append(warnings, warning)
	}
	if len(warnings) > 0 && !a.restored {
		s.warn(strings.Join(warnings, "; "))
	}
	endsDemo := from.path != "" && from.product == nil || from.series != nil
	if endsDemo {
		s.dismissPlaceholders()
	}
	return points, s.change(a.life, func(m *model) error {
		for _, other := range slices.Clone(m.parts) {
			if endsDemo && other.source.value.placeholder {
				_ = m.remove(other.id) // It is there.
			}
		}
		if !a.restored {
			p.settleAmong(m.parts)
		}
		if !a.restored && from.product != nil {
			from.product.settle(m, &p)
		}
		m.cover(a.covers)
		m.insert(p)
		return nil
	})
}

// read puts a source's data on the scene's device. The caller must release the data.
func (s *scene) read(ctx context.Context, from *counted[*source], progress func(share float64)) (loaded layerData, err error) {
	how := loading{s.options.Size, pointindex.Cache{Folder: s.options.CacheFolder, Bytes: s.options.CacheBytes}, s.pointLimits}
	err = s.surviving(func(dev *sharedDevice) (err error) {
		loaded, err = load(ctx, from, dev, how, progress)
		return err
	})
	return loaded, err
}

// dismissPlaceholders cancels those that are still loading.
func (s *scene) dismissPlaceholders() {
	s.mu.Lock()
	arrivals := slices.Clone(s.arrivals)
	s.mu.Unlock()
	for _, a := range arrivals {
		if a.source.value.placeholder {
			s.dismiss(a.id)
		}
	}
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
