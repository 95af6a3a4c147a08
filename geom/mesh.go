package geom

import "slices"

// Mesh is a set of triangles over shared vertices.
type Mesh struct {
	// Vertices may have colours, which a ray's hit blends.
	Vertices Cloud
	// Triangles holds, for each triangle, the indices of its three vertices.
	Triangles []uint32
	// Points holds the indices of vertices that stand as points beside the triangles, as a scan does beside its markers.
	// A grid of the surface has their voxels too. Rays and distances meet only the triangles.
	Points []uint32
}

// Len returns the number of triangles.
func (m *Mesh) Len() int { return len(m.Triangles) / 3 }

// Bounds returns the box around the finite vertices.
func (m *Mesh) Bounds() Box {
	box, _ := m.Vertices.Bounds()
	return box
}

// Finite returns the mesh without the triangles that have a corner that is not finite, which every operation on
// surfaces leaves out. The result shares the vertices, and is m itself if all of those are finite.
func (m *Mesh) Finite() *Mesh {
	if _, finite := m.Vertices.Bounds(); finite == m.Vertices.Len() {
		return m
	}
	isBroken := func(vertex uint32) bool {
		return int(vertex) < m.Vertices.Len() && !m.Vertices.Point(int(vertex)).IsFinite()
	}
	kept := *m
	kept.Triangles = make([]uint32, 0, len(m.Triangles))
	for corners := range slices.Chunk(m.Triangles, 3) {
		if !slices.ContainsFunc(corners, isBroken) {
			kept.Triangles = append(kept.Triangles, corners...)
		}
	}
	return &kept
}
