package web

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// replacement says what becomes of a layer's fit when its data is replaced.
type replacement int

const (
	// refitted suits the voxel size and the framing to the new data, as for a finer level.
	refitted replacement = iota
	// steady keeps them, which is also quicker, as for a filter or the next frame.
	steady
	// steadyIfAlike is steady unless the new data lies away from the whole scene, or is of another kind or scale.
	steadyIfAlike
)

// replace gives a layer other data, and returns when that shows. The layer keeps its identity, its settings and,
// unless the source has one, its origin. It shows its old data meanwhile, and after a failure. Calls that overlap show in the order in which they finish reading,
// so a caller with a stream of data makes one at a time, with the newest.
func (s *scene) replace(ctx context.Context, id int, from source, how replacement) error {
	return s.replaceBy(ctx, from, func(m *model, loaded layerData) error { return m.replaceData(id, loaded, how) })
}

// replaceBy is replace with the caller's own edit.
func (s *scene) replaceBy(ctx context.Context, from source, edit func(*model, layerData) error) error {
	held := newCounted(&from, from.close)
	defer held.release()
	s.mu.Lock()
	err := s.enter()
	s.mu.Unlock()
	if err != nil {
		return err
	}
	defer s.tasks.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	loaded, err := s.read(ctx, held, func(float64) {})
	if err != nil {
		return err
	}
	defer loaded.data.release()
	return s.change(ctx, func(m *model) error { return edit(m, loaded) })
}

// replaceData is the edit that replace makes, for a caller that changes settings in the same step.
func (m *model) replaceData(id int, loaded layerData, how replacement) error {
	at := indexOf(m.parts, id)
	if at < 0 {
		return errNoLayer(id)
	}
	p := &m.parts[at]
	if from := loaded.source.value; from.origin == nil {
		from.origin = p.source.value.origin
	}
	wasEmpty := p.fit == nil || p.fit.bounds.IsEmpty()
	if how == steadyIfAlike && (wasEmpty || !p.isLike(loaded, geom.Box(m.header.Bounds))) {
		how, p.size = refitted, 0
	}
	loaded.data.hold()
	p.data.release()
	if p.layerData = loaded; how == refitted || wasEmpty {
		p.fit = nil
	}
	if !p.shading.suits(loaded) {
		p.shading = nil
	}
	if how == refitted && !slices.Contains(p.colorings(), p.color) {
		p.color, p.colorRange = autoColor, [2]float64{}
	}
	return nil
}

// isLike reports whether the part's fit still serves for other data, in a scene of those bounds.
func (p *part) isLike(next layerData, scene geom.Box) bool {
	// A few points, such as a frame's detections, are of any size by chance.
	const mostGrowth, fewPoints = 8, 1000
	info, fitted := next.data.value.Info(), p.fit.bounds
	if info.FinitePoints == 0 {
		return true
	}
	seen := scene.Union(fitted)
	for axis := range 3 {
		// Flat data may come a little above or below the last.
		if slack := seen.Size().Length() / 4; info.Bounds.Min[axis] > seen.Max[axis]+slack || info.Bounds.Max[axis] < seen.Min[axis]-slack {
			return false
		}
	}
	was, is := fitted.Size().Length(), info.Bounds.Size().Length()
	return info.Kind == p.info().Kind && is <= mostGrowth*was && (is >= was/mostGrowth || info.FinitePoints < fewPoints)
}
