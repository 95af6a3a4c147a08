package geom

// Mat3 is a 3×3 matrix, stored as its rows.
type Mat3 [3]Vec3

// Identity returns the matrix that changes nothing: the Rotation of a sensor that is not turned.
func Identity() Mat3 { return Mat3{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}} }

// Apply returns the product of m and the column vector v.
func (m Mat3) Apply(v Vec3) Vec3 { return Vec3{m[0].Dot(v), m[1].Dot(v), m[2].Dot(v)} }

// Mul returns the matrix product m n.
func (m Mat3) Mul(n Mat3) Mat3 {
	columns := n.Transpose()
	return Mat3{columns.Apply(m[0]), columns.Apply(m[1]), columns.Apply(m[2])}
}

// Transpose returns m with rows and columns swapped.
func (m Mat3) Transpose() Mat3 {
	return Mat3{{m[0][0], m[1][0], m[2][0]}, {m[0][1], m[1][1], m[2][1]}, {m[0][2], m[1][2], m[2][2]}}
}

// Inverse returns the inverse of m. A singular matrix gives values that are not finite.
func (m Mat3) Inverse() Mat3 {
	a, b, c := m[1].Cross(m[2]), m[2].Cross(m[0]), m[0].Cross(m[1])
	s := 1 / m[0].Dot(a)
	return Mat3{a.Scale(s), b.Scale(s), c.Scale(s)}.Transpose()
}

func (m Mat3) isFinite() bool { return m[0].IsFinite() && m[1].IsFinite() && m[2].IsFinite() }
