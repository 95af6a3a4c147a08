package web

import (
	"context"
	"fmt"
	"time"

	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// undoTime is how long a removed layer can be restored.
const undoTime = time.Minute

// removal is a layer that can be restored. It holds its source and none of its data, which is read again.
type removal struct {
	identity
	settings
	source *counted[*source]
	// uncovered are the layers that showed again in its place.
	uncovered []int
	expiry    *time.Timer
}

func (s *session) removeLayer(_ context.Context, r wire.Request) (reply, error) {
	var gone *removal
	err := s.scene.change(s.scene.life, func(m *model) error {
		if at := indexOf(m.parts, r.Layer); at >= 0 {
			p := m.parts[at]
			if uncovered := m.uncover(p); r.Keep && gone == nil {
				gone = &removal{identity: p.identity, settings: p.settings, source: p.source.hold(), uncovered: uncovered}
			}
		}
		return m.remove(r.Layer)
	})
	if gone != nil && err == nil {
		s.scene.keepRemoved(gone)
	} else if gone != nil {
		gone.source.release()
	}
	return done(), err
}

func (s *scene) keepRemoved(gone *removal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removed[gone.id] = gone
	gone.expiry = time.AfterFunc(undoTime, func() { s.forgetRemoved(gone.id) })
}

// takeRemoved returns nil if there is no such layer. The caller must release its source.
func (s *scene) takeRemoved(id int) *removal {
	s.mu.Lock()
	defer s.mu.Unlock()
	gone := s.removed[id]
	if delete(s.removed, id); gone != nil {
		gone.expiry.Stop()
	}
	return gone
}

func (s *scene) forgetRemoved(id int) {
	if gone := s.takeRemoved(id); gone != nil {
		gone.source.release()
	}
}

// restoreLayer answers once the layer is listed as loading.
func (s *session) restoreLayer(_ context.Context, r wire.Request) (reply, error) {
	if err := s.scene.checkRoom(1); err != nil {
		return reply{}, err
	}
	gone := s.scene.takeRemoved(r.Layer)
	if gone == nil {
		return reply{}, fmt.Errorf("layer %d can no longer be restored; open its file again", r.Layer)
	}
	a := &arrival{identity: gone.identity, settings: gone.settings, source: gone.source, restored: true, covers: gone.uncovered}
	if err := s.scene.list(a); err != nil {
		return reply{}, err
	}
	go func() { _ = s.scene.load(context.Background(), a) }() // The pages are told of a failure.
	return done(), nil
}
