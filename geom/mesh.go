package geom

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
