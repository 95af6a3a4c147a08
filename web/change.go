package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
)

// change builds the model that edit makes of the present one, and shows it. If either fails, the present one stays.
func (s *scene) change(ctx context.Context, edit func(next *model) error) error {
	if err := s.surviving(func(*sharedDevice) error { return s.replaceModel(ctx, edit) }); err != nil {
		return err
	}
	s.sweepAgain()
	return nil
}

func (s *scene) replaceModel(ctx context.Context, edit func(*model) error) (err error) {
	s.update(func() { s.changes++ })
	defer func() {
		if err != nil {
			s.update(func() { s.changes-- })
		}
	}()
	if err := s.building.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.building.Release(1)
	old := s.model // Only the holder of building replaces it.
	next := old.value.draft().share()
	err = s.turns.first(func() error {
		if err := edit(next.value); err != nil {
			return err
		}
		return next.value.build(ctx, old.value, s.options.Size, s.limits.PreviewVoxels)
	})
	warning := next.value.warning
	s.update(func() {
		// Under the lock, so that a layer whose removal has been confirmed cannot still appear.
		if err = cmp.Or(err, ctx.Err()); err == nil {
			s.show(next)
		}
	})
	if err != nil {
		next.release()
		return err
	}
	old.release()
	if warning != "" {
		s.warn(warning)
	}
	return nil
}

// show ends a change. The caller holds mu.
func (s *scene) show(next *counted[*model]) {
	s.model, s.news.preview = next, new(next.value.preview)
	s.changes--
	s.arrivals = slices.DeleteFunc(s.arrivals, func(a *arrival) bool { return indexOf(next.value.parts, a.ID) >= 0 })
	if len(next.value.parts) == 0 {
		s.clip, s.sensor = nil, nil // The next file may lie anywhere.
	}
}

func (m *model) setSize(size float64) error {
	if sizes := m.header.Sizes; size < sizes.Min || size > sizes.Max {
		return fmt.Errorf("the voxel size is %g; choose one from %g to %g", size, sizes.Min, sizes.Max)
	}
	m.chosenSize = size
	return nil
}

func (m *model) setColor(by string) error {
	if by = cmp.Or(by, autoColor); by != autoColor && !slices.Contains(m.header.Colorings, by) {
		return fmt.Errorf("no layer that is shown has the colouring %.80q; choose one of %s", by, strings.Join(m.header.Colorings, ", "))
	}
	m.color = by
	return nil
}

func (m *model) setUp(up geom.Vec3) error {
	if up != (geom.Vec3{}) && !(up.Unit().IsFinite() && up.Unit().Length() > 0.5) {
		return errors.New("up must be a direction, such as [0, 0, 1]")
	}
	m.up = up
	return nil
}

func (m *model) setVisible(id int, visible bool) error {
	at := indexOf(m.parts, id)
	if at < 0 {
		return errNoLayer(id)
	}
	m.parts[at].visible = visible
	return nil
}

func (m *model) remove(id int) error {
	at := indexOf(m.parts, id)
	if at < 0 {
		return errNoLayer(id)
	}
	m.parts[at].data.release()
	m.parts = slices.Delete(m.parts, at, at+1)
	return nil
}

func errNoLayer(id int) error {
	return fmt.Errorf("no layer %d is ready; it may have been removed", id)
}
