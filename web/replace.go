package web

import (
	"context"
	"slices"
)

// replacement says what becomes of a layer's fit when its data is replaced.
type replacement int

const (
	// refitted suits the voxel size and the framing to the new data, as for a finer level.
	refitted replacement = iota
	// steady keeps them, which is also quicker, as for a filter or the next frame.
	steady
)

// replace gives a layer other data, and returns when that shows. The layer keeps its identity, its settings and,
// unless the source has one, its origin. It shows its old data meanwhile, and after a failure. Calls that overlap show in the order in which they finish reading,
// so a caller with a stream of data makes one at a time, with the newest.
func (s *scene) replace(ctx context.Context, id int, from source, how replacement) error {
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
	return s.change(ctx, func(m *model) error { return m.replaceData(id, loaded, how) })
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
	wasEmpty := p.info().FinitePoints == 0
	loaded.data.hold()
	p.data.release()
	if p.layerData = loaded; how == refitted || wasEmpty {
		p.fit = nil
	}
	if how == refitted && !slices.Contains(p.colorings(), p.color) {
		p.color, p.colorRange = autoColor, [2]float64{}
	}
	return nil
}
