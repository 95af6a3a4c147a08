// Package polygon holds what the mesh formats share: it turns faces into checked triangles, and reads and writes their text.
package polygon

import (
	"fmt"
	"math"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// These name, among the losses, what no reader keeps.
const (
	Materials = "the materials and textures"
	Lines     = "the lines between the vertices"
)

// Builder collects triangles over a set of vertices.
type Builder struct {
	Triangles []uint32

	expected int
	vertices *geom.Cloud
	outline  []corner
}

// NewBuilder returns a Builder that will make room for the expected number of triangles at once.
func NewBuilder(vertices *geom.Cloud, expected int) *Builder {
	return &Builder{vertices: vertices, expected: expected, Triangles: []uint32{}}
}

// makeRoom is for so many more triangles.
func (b *Builder) makeRoom(more int) error {
	wanted := len(b.Triangles)/3 + more
	if 3*wanted <= cap(b.Triangles) {
		return nil
	}
	if wanted > b.expected {
		b.expected = wanted + wanted/2
	}
	err := table.CheckTriangles(b.expected)
	if err == nil {
		b.Triangles = append(make([]uint32, 0, 3*b.expected), b.Triangles...)
	}
	return err
}

// AddPolygon adds the n-2 triangles that cover a face of n corners, wound as it is.
func (b *Builder) AddPolygon(corners []int64) error {
	for _, index := range corners {
		if err := b.check(index); err != nil {
			return err
		}
	}
	if err := b.makeRoom(len(corners) - 2); err != nil {
		return err
	}
	switch {
	case len(corners) == 3:
		b.add(corners[0], corners[1], corners[2])
	case len(corners) > 3:
		return b.triangulate(corners)
	}
	return nil
}

// AddStrips adds triangle strips, each ended by -1, without the empty triangles that turn their corners.
func (b *Builder) AddStrips(indices []int64) error {
	if err := b.makeRoom(len(indices) - 2); err != nil {
		return err
	}
	start := 0
	for i, r := range indices {
		if r == -1 {
			start = i + 1
			continue
		}
		if err := b.check(r); err != nil {
			return err
		}
		if i-start < 2 {
			continue
		}
		p, q := indices[i-2], indices[i-1]
		if (i-start)%2 == 1 {
			p, q = q, p
		}
		if p != q && q != r && r != p {
			b.add(p, q, r)
		}
	}
	return nil
}

func (b *Builder) check(index int64) error {
	if index < 0 || index >= int64(b.vertices.Len()) || index > math.MaxUint32 {
		return fmt.Errorf("it uses vertex %d, but there are %d, counted from 0", index, b.vertices.Len())
	}
	return nil
}

func (b *Builder) add(p, q, r int64) {
	b.Triangles = append(b.Triangles, uint32(p), uint32(q), uint32(r))
}
