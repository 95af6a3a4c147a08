package geom

// Mesh is a set of triangles over shared vertices.
type Mesh struct {
	Vertices Cloud
	// Triangles holds three rows of Vertices for each triangle.
	Triangles []uint32
}

// Len returns the number of triangles.
func (m *Mesh) Len() int { return len(m.Triangles) / 3 }

// Bounds returns the box around the finite vertices.
func (m *Mesh) Bounds() Box {
	box, _ := m.Vertices.Bounds()
	return box
}
