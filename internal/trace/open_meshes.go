package trace

import (
	"cmp"
	"context"
)

// OpenMeshes returns the ids of the meshes that are not closed.
func (s *Scene) OpenMeshes(ctx context.Context) ([]int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := cmp.Or(s.check(), s.findOpen(ctx)); err != nil {
		return nil, err
	}
	var ids []int
	for id, open := range s.open {
		if open == 1 {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (s *Scene) findOpen(ctx context.Context) error {
	if s.open != nil || s.meshes == nil {
		return nil
	}
	open := make([]uint32, len(s.meshes.Splits)-1)
	for id := range open {
		if closed, err := s.meshes.IsClosed(ctx, id); err != nil {
			return err
		} else if !closed {
			open[id] = 1
		}
	}
	s.open = open
	return nil
}
