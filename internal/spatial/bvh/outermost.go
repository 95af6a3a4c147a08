package bvh

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// outermost is the box around some vertices, and which of them lie on its low and its high faces.
type outermost struct {
	box           geom.Box
	vertices      [6]uint32
	hasWildVertex bool // one that is not finite, or past maxCoordinate
}

func (o *outermost) extend(axis int, x float64, vertex uint32) {
	if x < o.box.Min[axis] {
		o.box.Min[axis], o.vertices[axis] = x, vertex
	}
	if x > o.box.Max[axis] {
		o.box.Max[axis], o.vertices[3+axis] = x, vertex
	}
}

func (m *joined) outermost() outermost {
	parts := make([]outermost, parallel.Blocks(m.vertices(), blockSize))
	parallel.Do(len(parts), func(block int) {
		part, first := outermost{box: geom.EmptyBox()}, block*blockSize
		for s := range stretches(m.coordinates, 3*first, 3*min(blockSize, m.vertices()-first)) {
			switch xyz := m.meshes[s.id].Vertices.Points.Data.(type) {
			case []float32:
				addVertices(&part, xyz[s.first:s.end], first+s.at/3)
			case []float64:
				addVertices(&part, xyz[s.first:s.end], first+s.at/3)
			}
		}
		parts[block] = part
	})
	all := outermost{box: geom.EmptyBox()}
	for _, part := range parts {
		all.hasWildVertex = all.hasWildVertex || part.hasWildVertex
		for axis := range 3 {
			all.extend(axis, part.box.Min[axis], part.vertices[axis])
			all.extend(axis, part.box.Max[axis], part.vertices[3+axis])
		}
	}
	return all
}

// addVertices keeps its box in single numbers of the input's type, which stay in registers.
func addVertices[T prim.Float](o *outermost, xyz []T, first int) {
	inf := T(math.Inf(1))
	lowX, lowY, lowZ, highX, highY, highZ := inf, inf, inf, -inf, -inf, -inf
	var on [6]int
	for at := 0; at+3 <= len(xyz); at += 3 {
		p := xyz[at : at+3]
		x, y, z := p[0], p[1], p[2]
		if math.IsNaN(float64(x + y + z)) {
			o.hasWildVertex = true
		}
		if x < lowX {
			lowX, on[0] = x, at
		}
		if y < lowY {
			lowY, on[1] = y, at
		}
		if z < lowZ {
			lowZ, on[2] = z, at
		}
		if x > highX {
			highX, on[3] = x, at
		}
		if y > highY {
			highY, on[4] = y, at
		}
		if z > highZ {
			highZ, on[5] = z, at
		}
	}
	for face, at := range on {
		x := float64(xyz[at+face%3])
		o.hasWildVertex = o.hasWildVertex || !(math.Abs(x) <= maxCoordinate)
		o.extend(face%3, x, uint32(first+at/3))
	}
}
