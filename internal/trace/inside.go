package trace

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// insideTest is a rule, made ready for one scene.
type insideTest struct {
	byWinding  []uint32     // 1 for each geometry that winding decides, and 0 for the others
	winding    *bvh.Winding // nil if there is none, and until readyOn
	directions []bvh.Vec    // of the parity rays; nil if winding decides all
}

func (s *Scene) insideTest(ctx context.Context, rule SignRule, samples int) (*insideTest, error) {
	if s.meshes == nil {
		return nil, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	test := &insideTest{byWinding: make([]uint32, len(s.meshes.Splits)-1)}
	switch rule {
	case SignAuto:
		if err := s.findOpen(ctx); err != nil {
			return nil, err
		}
		test.byWinding = s.open
	case SignWinding:
		test.byWinding = slices.Repeat([]uint32{1}, len(test.byWinding))
	}
	if slices.Contains(test.byWinding, 0) {
		test.directions = parityDirections(samples)
	}
	return test, nil
}

// kind tells apart the tests that differ in speed. The test may be nil.
func (t *insideTest) kind() any {
	if t == nil {
		return nil
	}
	return [2]any{len(t.directions), slices.Contains(t.byWinding, 1)}
}

// readyOn returns the test, which may be nil, with what it needs on the device of a scene or of its copy.
func (t *insideTest) readyOn(ctx context.Context, s *Scene) (*insideTest, error) {
	if t == nil || !slices.Contains(t.byWinding, 1) {
		return t, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.check(); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(s.windings, func(w *bvh.Winding) bool { return slices.Equal(w.ByWinding, t.byWinding) })
	if at < 0 {
		winding, err := s.meshes.NewWinding(ctx, t.byWinding)
		if err != nil {
			return nil, err
		}
		at, s.windings = len(s.windings), append(s.windings, winding)
	}
	return &insideTest{byWinding: t.byWinding, winding: s.windings[at], directions: t.directions}, nil
}
