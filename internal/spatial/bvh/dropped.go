package bvh

import (
	"context"
	"math"
	"slices"
)

// drop marks the triangles that have a corner that is not finite. So that the others keep their ids, each stays as a
// point, which no ray hits, on a corner of a sound triangle nearby in the list, where it changes no distance.
func (s *Soup) drop(ctx context.Context) error {
	s.dropped = make([]bool, s.Len())
	for i := range s.dropped {
		if err := Interrupted(ctx, i); err != nil {
			return err
		}
		for _, corner := range s.triangle(i) {
			s.dropped[i] = s.dropped[i] || !(corner.reach() <= math.MaxFloat32)
		}
	}
	sound := slices.Index(s.dropped, false)
	for i, dropped := range s.dropped {
		if vertex := s.Corners[3*sound]; dropped {
			s.Corners[3*i], s.Corners[3*i+1], s.Corners[3*i+2] = vertex, vertex, vertex
		} else {
			sound = i
		}
	}
	return nil
}
