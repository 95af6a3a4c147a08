package selftest

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// manyPoints spans several tiles of the sort, the scan and the bounds, and is a multiple of none.
const manyPoints = 40_001

// cell is a voxel's x, y and z.
type cell [3]int32

func (c cell) corner() geom.Vec3 { return geom.Vec3{float64(c[0]), float64(c[1]), float64(c[2])} }

func (c cell) center() geom.Vec3 { return c.corner().Add(geom.Vec3{0.5, 0.5, 0.5}) }

func cellAt(p, origin geom.Vec3, size float64) (c cell) {
	for axis := range c {
		c[axis] = int32(math.Floor((p[axis] - origin[axis]) / size))
	}
	return c
}

// group is a voxel and the rows of its points, in ascending order.
type group struct {
	cell
	rows []int
}

// groupRows returns the voxels of the rows from first up to end, sorted by z, y, x.
func groupRows(first, end int, cellOf func(row int) (_ cell, kept bool)) []group {
	rows := map[cell][]int{}
	for row := first; row < end; row++ {
		if c, kept := cellOf(row); kept {
			rows[c] = append(rows[c], row)
		}
	}
	cells := slices.SortedFunc(maps.Keys(rows), func(a, b cell) int {
		return cmp.Or(cmp.Compare(a[2], b[2]), cmp.Compare(a[1], b[1]), cmp.Compare(a[0], b[0]))
	})
	return tabulate(len(cells), func(i int) group { return group{cells[i], rows[cells[i]]} })
}

func (g group) mean(value func(row int) float64) (mean float64) {
	for _, row := range g.rows {
		mean += value(row) / float64(len(g.rows))
	}
	return mean
}

// best returns the first row with the highest score.
func (g group) best(score func(row int) float64) int {
	return slices.MaxFunc(g.rows, func(a, b int) int { return cmp.Compare(score(a), score(b)) })
}

// cellsWhere lists the chosen cells of a cube that starts at zero, sorted by z, y, x.
func cellsWhere(side int, chosen func(cell) bool) (index []int32) {
	for i := range side * side * side {
		if c := (cell{int32(i % side), int32(i / side % side), int32(i / side / side)}); chosen(c) {
			index = append(index, c[:]...)
		}
	}
	return index
}

// pointIn returns a random point of the cube from low to high.
func (t *trial) pointIn(low, high float64) (p geom.Vec3) {
	for axis := range p {
		p[axis] = float64(float32(low + (high-low)*t.random.Float64()))
	}
	return p
}

// evenPoints are multiples of 1/16 from 0 to size, so that arithmetic on them is exact.
func (t *trial) evenPoints(size [3]int) []float32 {
	return tabulate(3*manyPoints, func(i int) float32 { return float32(t.random.IntN(16*size[i%3])) / 16 })
}

func (t *trial) colors(n int) []float32 {
	return tabulate(3*n, func(int) float32 { return t.random.Float32() })
}

// crossCell returns where a line enters and leaves a cell of size 1. It misses if leave is below enter.
func crossCell(c cell, origin, direction geom.Vec3) (enter, leave float64) {
	enter, leave = math.Inf(-1), math.Inf(1)
	for axis, low := range c.corner() {
		a, b := (low-origin[axis])/direction[axis], (low+1-origin[axis])/direction[axis]
		enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
	}
	return enter, leave
}

// addSheet adds columns by rows quads to a mesh. Their diagonals alternate, so that a vertex between two quads has as
// many triangles of each.
func addSheet(mesh *geom.Mesh, columns, rows int, at func(u, v float64) geom.Vec3) {
	xyz, _ := mesh.Vertices.Points.Data.([]float64)
	first, stride := len(xyz)/3, columns+1
	for i := range stride * (rows + 1) {
		p := at(float64(i%stride)/float64(columns), float64(i/stride)/float64(rows))
		xyz = append(xyz, p[:]...)
	}
	for i := range columns * rows {
		a := uint32(first + i/columns*stride + i%columns)
		b, c, d := a+1, a+1+uint32(stride), a+uint32(stride)
		if i%columns%2 == 1 {
			a, b, c, d = b, c, d, a
		}
		mesh.Triangles = append(mesh.Triangles, a, b, c, a, c, d)
	}
	mesh.Vertices = *geom.NewCloud(xyz)
}
