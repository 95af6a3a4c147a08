package bvh

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// SoupBuilder copies meshes to the host's memory. It makes that in the background, while its caller checks them.
type SoupBuilder struct {
	meshes       *joined
	vertexMemory func() []float32
	cornerMemory func() []uint32
}

// NewSoupBuilder takes meshes whose places in the list are their ids. Other places are nil.
func NewSoupBuilder(meshes []*geom.Mesh) *SoupBuilder {
	b := &SoupBuilder{meshes: join(meshes)}
	if m := b.meshes; m.checkSize() == nil {
		b.vertexMemory, b.cornerMemory = parallel.MakeAhead[float32](3*m.vertices()), parallel.MakeAhead[uint32](3*m.triangles())
	}
	return b
}

// Build returns the soup. The meshes must have passed Check, and their sound triangles lie within bounds.
func (b *SoupBuilder) Build(ctx context.Context, bounds geom.Box, allSound bool) (*Soup, error) {
	m := b.meshes
	if err := m.checkSize(); err != nil {
		return nil, err
	}
	s := m.outline()
	s.Bounds, s.Vertices, s.Corners = bounds, b.vertexMemory(), b.cornerMemory()
	if s.chooseFrame(); s.HasColors {
		s.colors = make([]float32, len(s.Vertices))
	}
	if err := parallel.For(ctx, len(s.Vertices), cornerBlock, func(_, first, end int) {
		if m.fillVertices(s, s.Vertices[first:end], first); s.HasColors {
			m.fillColors(s.colors[first:end], first)
		}
	}); err != nil {
		return nil, err
	}
	if err := parallel.For(ctx, len(s.Corners), cornerBlock, func(_, first, end int) { m.fillCorners(s.Corners[first:end], first) }); err != nil {
		return nil, err
	}
	if !allSound {
		if err := s.drop(ctx); err != nil {
			return nil, err
		}
	}
	return s, s.survey(ctx)
}
