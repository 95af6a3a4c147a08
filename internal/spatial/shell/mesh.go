package shell

import (
	"context"
	"math/bits"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// mesh is one geometry on its way through Classify. Corner 3t+k is corner k of triangle t, and also stands for the
// edge that leaves it.
type mesh struct {
	vertices []float32
	corners  []uint32

	// welded numbers each corner's position, from 0 to positions.
	welded    []uint32
	positions int
	// byEdge holds the corners grouped by edge, and starts where each group begins.
	byEdge, starts []uint32

	// shells numbers each triangle's shell, and shellKinds says whether that is Closed, Unoriented or Holed.
	shells     []uint32
	shellKinds []Kind
	// The first triangle with some three positions is their face. Copies is how often a face is stored, and 0 for
	// the other triangles. Net counts the copies that face as the first does, less those that face the other way.
	copies, net []int32

	kinds   []Kind
	weights []int32
	open    shape // of the shells that are not closed
}

func next(corner uint32) uint32 { return corner - corner%3 + (corner+1)%3 }

// direction tells the two ways along an edge apart, as 1 and -1.
func (m *mesh) direction(corner uint32) int32 {
	if m.welded[corner] < m.welded[next(corner)] {
		return 1
	}
	return -1
}

// apex returns the position that lies opposite an edge.
func (m *mesh) apex(corner uint32) uint32 { return m.welded[next(next(corner))] }

func (m *mesh) point(corner uint32) geom.Vec3 {
	v := m.vertices[3*int(m.corners[corner]):][:3]
	return geom.Vec3{float64(v[0]), float64(v[1]), float64(v[2])}
}

// areaNormal is as long as the triangle's area.
func (m *mesh) areaNormal(triangle uint32) geom.Vec3 {
	a := m.point(3 * triangle)
	return m.point(3*triangle + 1).Sub(a).Cross(m.point(3*triangle + 2).Sub(a)).Scale(0.5)
}

// edges yields the corners of each edge.
func (m *mesh) edges(yield func([]uint32) bool) {
	for i, end := range m.starts[1:] {
		if !yield(m.byEdge[m.starts[i]:end]) {
			return
		}
	}
}

// findEdges groups the corners by edge. A triangle with two corners in one place is no face.
func (m *mesh) findEdges(ctx context.Context) error {
	if err := m.weld(ctx); err != nil {
		return err
	}
	keys, shift := make([]uint64, len(m.corners)), bits.Len(uint(m.positions))
	m.copies = make([]int32, len(m.weights))
	if err := parallel.For(ctx, len(m.copies), 1<<14, func(_, first, end int) {
		for t := first; t < end; t++ {
			p := m.welded[3*t:][:3]
			for k, from := range p {
				to := p[(k+1)%3]
				keys[3*t+k] = uint64(min(from, to))<<shift | uint64(max(from, to))
			}
			if p[0] != p[1] && p[1] != p[2] && p[2] != p[0] {
				m.copies[t] = 1
			}
		}
	}); err != nil {
		return err
	}
	keys, order, err := prim.SortCPU(ctx, keys, 2*shift)
	if err != nil {
		return err
	}
	if m.starts, err = prim.FindRunsCPU(ctx, keys, 0); err != nil {
		return err
	}
	m.byEdge, m.net = order, slices.Clone(m.copies)
	m.keepFaces()
	return nil
}

// weld gives one number to the vertices that bvh.Snap puts in one place.
func (m *mesh) weld(ctx context.Context) error {
	lowest := slices.Min(m.corners)
	count := slices.Max(m.corners) - lowest + 1
	numbers, numberAt := make([]uint32, count), make(map[[3]int32]uint32, min(int(count), len(m.weights)/2))
	m.welded = make([]uint32, len(m.corners))
	for corner, vertex := range m.corners {
		if err := bvh.Interrupted(ctx, corner); err != nil {
			return err
		}
		number := &numbers[vertex-lowest] // counts from 1, so that 0 is unknown
		if *number == 0 {
			place := bvh.Snap((*bvh.Vec)(m.vertices[3*int(vertex):]))
			if *number = numberAt[place]; *number == 0 {
				m.positions++
				*number, numberAt[place] = uint32(m.positions), uint32(m.positions)
			}
		}
		m.welded[corner] = *number - 1
	}
	return nil
}

// keepFaces takes the triangles that are no faces off their edges.
func (m *mesh) keepFaces() {
	if !slices.Contains(m.copies, 0) {
		return
	}
	kept, starts := m.byEdge[:0], []uint32{0}
	for edge := range m.edges {
		for _, corner := range edge {
			if m.copies[corner/3] > 0 {
				kept = append(kept, corner)
			}
		}
		if end := uint32(len(kept)); end > starts[len(starts)-1] {
			starts = append(starts, end)
		}
	}
	m.byEdge, m.starts = kept, starts
}

// findShells joins the triangles that share an edge.
func (m *mesh) findShells() {
	joined := newGroups(len(m.copies))
	for edge := range m.edges {
		for _, corner := range edge[1:] {
			joined.join(edge[0]/3, corner/3, 1)
		}
	}
	var count int
	m.shells, count = joined.numbers()
	m.shellKinds = make([]Kind, count)
}

// withRim reports for each shell whether it has an edge at which the weighted faces do not cancel.
func (m *mesh) withRim(weights []int32) []bool {
	found := make([]bool, len(m.shellKinds))
	for edge := range m.edges {
		var sum int32
		for _, corner := range edge {
			sum += weights[corner/3] * m.direction(corner)
		}
		if sum != 0 {
			found[m.shells[edge[0]/3]] = true
		}
	}
	return found
}
