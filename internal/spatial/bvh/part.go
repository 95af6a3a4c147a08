package bvh

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
)

// Part returns a soup, in the same coordinates, of the triangles whose weight is not 0. Those of negative weight are
// turned over. If that changes nothing it returns s.
func (s *Soup) Part(ctx context.Context, weights []int32) (*Soup, error) {
	if slices.Min(weights) > 0 {
		return s, nil
	}
	part := &Soup{Bounds: s.Bounds, Origin: s.Origin, Scale: s.Scale, vertices: s.vertices, Vertices: s.Vertices}
	for i, weight := range weights {
		if c := s.Corners[3*i:]; weight > 0 {
			part.Corners = append(part.Corners, c[0], c[1], c[2])
		} else if weight < 0 {
			part.Corners = append(part.Corners, c[0], c[2], c[1])
		}
	}
	part.Splits = []uint32{0, uint32(len(part.Corners) / 3)}
	return part, part.survey(ctx)
}

// OnHost returns the tree as cpu has it. For one on a GPU, which must have been fetched, the first call builds that.
func (t *Tree) OnHost(ctx context.Context) (_ *Tree, err error) {
	if t.device.GPU == nil {
		return t, nil
	}
	t.hostMutex.Lock()
	defer t.hostMutex.Unlock()
	if t.host == nil {
		t.host, err = Build(ctx, new(device.Device), t.Soup)
	}
	return t.host, err
}
