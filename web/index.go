package web

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/voxcast/voxcast/internal/viewer/pointindex"
)

// While an index grows, its layer's voxels are made again after at least growthPause, and growthRest times as long as that last took.
const growthPause, growthRest = 3 * time.Second, 10

// followIndexes starts a follower for each index that the model has gained, and ends the others. The caller holds mu.
func (s *scene) followIndexes() {
	parts := s.model.value.parts
	for from, f := range s.followers {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.source == from }) {
			f.stop()
			delete(s.followers, from)
		}
	}
	for _, p := range parts {
		if p.index() == nil || s.followers[p.source] != nil || s.enter() != nil {
			continue
		}
		ctx, stop := context.WithCancel(s.life)
		f := &follower{scene: s, id: p.id, from: p.source, stop: stop, rested: time.Now().Add(growthPause)}
		s.followers[p.source] = f
		go f.run(ctx)
	}
}

// A follower tells the clients how a layer's index grows, and gives the layer finer voxels when there are points for them.
// It does not hold the source, and ends when the layer lets go of that.
type follower struct {
	scene *scene
	id    int
	from  *counted[*source]
	stop  context.CancelFunc
	// failed is the stage whose voxels could not be made. The scene's lock guards it.
	failed stage
	// rested is when the voxels may next be made of an index that is still growing.
	rested time.Time
}

func (f *follower) run(ctx context.Context) {
	defer f.scene.tasks.Done()
	from := f.from.value
	from.startIndex()
	var told pointindex.State
	for {
		state := from.index.State()
		for _, problem := range state.Problems[min(len(told.Problems), len(state.Problems)):] {
			f.scene.warn(from.withoutPath(problem))
		}
		if state.Err != nil && told.Err == nil {
			f.scene.warn(from.explain(state.Err))
		}
		if state.Tree != told.Tree || state.IsFinished != told.IsFinished || len(state.Problems) != len(told.Problems) ||
			shareOf(int64(state.Done-told.Done), int64(state.Total)) >= progressStep {
			f.scene.update(func() {})
			told = state
		}
		if err := f.sharpen(ctx, stageOf(state)); err != nil && stageOf(state) > firstSample && ctx.Err() == nil && !errors.Is(err, pointindex.ErrOutdated) {
			f.scene.update(func() { f.failed = stageOf(state) })
			f.scene.warn(from.explain(err))
		}
		select {
		case <-ctx.Done():
			return
		case <-state.Changed:
		}
	}
}

// sharpen makes the layer's voxels again, if that is due.
func (f *follower) sharpen(ctx context.Context, reached stage) error {
	s := f.scene
	s.mu.Lock()
	at := f.placeIn(s.model.value)
	if at < 0 || !f.isDue(s.model.value.parts[at].stage, reached) {
		s.mu.Unlock()
		return nil
	}
	defer f.from.hold().release()
	s.mu.Unlock()
	defer func(started time.Time) { f.rested = time.Now().Add(max(growthPause, growthRest*time.Since(started))) }(time.Now())
	var loaded layerData
	if err := s.surviving(func(dev *sharedDevice) (err error) {
		loaded, err = loadVoxels(ctx, f.from, dev, false)
		return err
	}); err != nil {
		return err
	}
	defer loaded.data.release()
	if warning := loaded.data.value.Info().StrayWarning(); warning != "" && reached == finished {
		s.warn(warning)
	}
	return s.change(ctx, func(m *model) error {
		if f.placeIn(m) < 0 {
			return errNoLayer(f.id)
		}
		return m.replaceData(f.id, loaded, refitted)
	})
}

// isDue compares the stage of the voxels with that of the index. The caller holds the scene's lock.
func (f *follower) isDue(made, reached stage) bool {
	return reached > max(made, f.failed) || made == firstSample && reached == firstSample && time.Now().After(f.rested)
}

func (f *follower) placeIn(m *model) int {
	return slices.IndexFunc(m.parts, func(p part) bool { return p.source == f.from })
}

// indexNotes are for guests too, and so name no folder.
func (s *source) indexNotes(state pointindex.State) (notes []string) {
	for _, problem := range state.Problems {
		notes = append(notes, s.withoutPath(problem))
	}
	if state.Err != nil {
		notes = append(notes, "its index could not be completed, so zooming in shows fewer points than it has")
	}
	return notes
}
