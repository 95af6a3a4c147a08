package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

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
	err = s.turns.First(func() error {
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
	had := s.model.value.parts
	s.model, s.news.preview = next, new(next.value.preview)
	s.changes--
	s.followIndexes()
	s.arrivals = slices.DeleteFunc(s.arrivals, func(a *arrival) bool { return indexOf(next.value.parts, a.ID) >= 0 })
	if stays := func(p part) bool { return indexOf(had, p.id) >= 0 }; len(had) > 0 && !slices.ContainsFunc(next.value.parts, stays) {
		s.clip, s.sensor = nil, nil // The next file may lie anywhere.
	}
}

// edit lends change one layer of a draft, or each for allLayers.
func (m *model) edit(id int, change func(*part)) error {
	if id != allLayers && indexOf(m.parts, id) < 0 {
		return errNoLayer(id)
	}
	for i, p := range m.parts {
		if id == allLayers || id == p.id {
			change(&m.parts[i])
		}
	}
	return nil
}

// setSize gives all layers the nearest size that each offers.
func (m *model) setSize(id int, size float64) error {
	sizes := m.header.Sizes
	if at := indexOf(m.parts, id); at >= 0 {
		if sizes = m.parts[at].fit.sizes; !m.parts[at].isCloud() {
			return fmt.Errorf("%s is not a cloud, so it has no voxel size to choose", m.parts[at].label)
		}
	}
	if err := checkSize(size, sizes); err != nil {
		return err
	}
	return m.edit(id, func(p *part) { p.size = min(max(size, p.fit.sizes.Min), p.fit.sizes.Max) })
}

// setColor gives all layers one legend, or one layer its own.
func (m *model) setColor(id int, by string, colorRange [2]float64) error {
	by, offered := cmp.Or(by, autoColor), m.header.Colorings
	if at := indexOf(m.parts, id); at >= 0 {
		p := &m.parts[at]
		if offered = p.colorings(); by == shaderColor && p.shading != nil {
			p.shading = p.shading.within(colorRange)
			return checkColor(by, colorRange, []string{by})
		}
	}
	if err := checkColor(by, colorRange, offered); err != nil {
		return err
	}
	group := allLayers
	if id != allLayers {
		group = -m.serial // No other layer has it.
	}
	return m.edit(id, func(p *part) { p.color, p.colorRange, p.legendGroup, p.shading = by, colorRange, group, nil })
}

func (m *model) setUp(id int, up geom.Vec3) error {
	if up != (geom.Vec3{}) && !(up.Unit().IsFinite() && up.Unit().Length() > 0.5) {
		return errors.New("up must be a direction, such as [0, 0, 1]")
	}
	m.oriented = id
	return m.edit(id, func(p *part) {
		if p.up != up && slices.Contains([]string{autoColor, "height"}, p.color) {
			p.colorRange = [2]float64{} // It was along the old up.
		}
		p.up, p.fit = up, nil
	})
}

func (m *model) setVisible(id int, visible bool) error {
	if id == allLayers {
		return errNoLayer(id)
	}
	return m.edit(id, func(p *part) { p.hidden = !visible })
}

// insert adds a layer to a draft, which holds its data.
func (m *model) insert(p part) {
	p.data.hold()
	m.parts = append(m.parts, p)
	slices.SortFunc(m.parts, func(a, b part) int { return a.id - b.id })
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

var errGone = errors.New("it may have been removed")

func errNoLayer(id int) error {
	return fmt.Errorf("no layer %d is ready; %w", id, errGone)
}
