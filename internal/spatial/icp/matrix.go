package icp

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// A twist is a small motion: three angles, and then a shift.
type twist [6]float64

type matrix [6]twist

// unpack returns the symmetric matrix of a lower triangle.
func unpack(lower *[21]float32, factor float64) (m matrix) {
	for row, at := 0, 0; row < 6; row++ {
		for column := range row + 1 {
			m[row][column] = factor * float64(lower[at])
			m[column][row] = m[row][column]
			at++
		}
	}
	return m
}

func (t twist) angles() geom.Vec3 { return geom.Vec3(t[:3]) }
func (t twist) shift() geom.Vec3  { return geom.Vec3(t[3:]) }

func (t twist) times(factor float64) twist {
	for i := range t {
		t[i] *= factor
	}
	return t
}

func (t twist) dot(other twist) (sum float64) {
	for i := range t {
		sum += t[i] * other[i]
	}
	return sum
}

func (m *matrix) apply(t twist) (product twist) {
	for row := range m {
		product[row] = m[row].dot(t)
	}
	return product
}

// cholesky returns the lower factor, from the lower triangle. A pivot that rounding has eaten is kept positive.
func (m *matrix) cholesky() (lower matrix) {
	for row := range m {
		for column := range row + 1 {
			rest := m[row][column] - lower[row].dot(lower[column])
			if column < row {
				lower[row][column] = rest / lower[column][column]
			} else {
				lower[row][row] = math.Sqrt(max(rest, 1e-6*m[row][row], 1e-20))
			}
		}
	}
	return lower
}

// forward divides by a lower factor.
func (m *matrix) forward(t twist) (solved twist) {
	for row := range m {
		solved[row] = (t[row] - m[row].dot(solved)) / m[row][row]
	}
	return solved
}

// backward divides by the transpose of a lower factor.
func (m *matrix) backward(t twist) twist {
	for row := 5; row >= 0; row-- {
		t[row] /= m[row][row]
		for above := range row {
			t[above] -= m[row][above] * t[row]
		}
	}
	return t
}

func (m matrix) transposed() matrix {
	for row := range m {
		for column := range row {
			m[row][column], m[column][row] = m[column][row], m[row][column]
		}
	}
	return m
}

// eigen returns the values and vectors of a symmetric matrix, by Jacobi's rotations.
func (m matrix) eigen() (values twist, vectors matrix) {
	for i := range vectors {
		vectors[i][i] = 1
	}
	for range 6 {
		for a := range m {
			for b := range a {
				if math.Abs(m[a][b]) <= 1e-9*math.Abs(m[a][a]-m[b][b]) {
					continue
				}
				ratio := (m[b][b] - m[a][a]) / (2 * m[a][b])
				tangent := math.Copysign(1, ratio) / (math.Abs(ratio) + math.Sqrt(ratio*ratio+1))
				cosine := 1 / math.Sqrt(tangent*tangent+1)
				rotate := func(x, y *float64) { *x, *y = cosine*(*x-tangent**y), cosine*(tangent**x+*y) }
				for i := range m {
					rotate(&m[a][i], &m[b][i])
					rotate(&vectors[a][i], &vectors[b][i])
				}
				for i := range m {
					rotate(&m[i][a], &m[i][b])
				}
			}
		}
	}
	for i := range m {
		values[i] = m[i][i]
	}
	return values, vectors
}
