package bvh

import (
	"context"
	"fmt"
	"iter"
	"math"
	"sort"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// joined reads a caller's meshes as if they were one. Any range of it can be written to any memory, from many cores.
type joined struct {
	meshes []*geom.Mesh // nil for those that have no triangles or a wrong shape
	// These hold the place of each mesh's first coordinate and first corner, and then their numbers.
	coordinates, corners []int
	hasColors            bool
	hasWrongShape        bool
}

// join takes meshes whose places in the list are their ids. Other places are nil.
func join(meshes []*geom.Mesh) *joined {
	n := len(meshes)
	m := &joined{meshes: make([]*geom.Mesh, n), coordinates: make([]int, n+1), corners: make([]int, n+1)}
	for id, mesh := range meshes {
		m.coordinates[id+1], m.corners[id+1] = m.coordinates[id], m.corners[id]
		switch {
		case mesh == nil || len(mesh.Triangles) == 0:
		case checkShape(mesh) != nil:
			m.hasWrongShape = true
		default:
			m.meshes[id], m.hasColors = mesh, m.hasColors || len(mesh.Vertices.Colors) > 0
			m.coordinates[id+1] += 3 * mesh.Vertices.Len()
			m.corners[id+1] += len(mesh.Triangles)
		}
	}
	return m
}

func (m *joined) vertices() int  { return m.coordinates[len(m.meshes)] / 3 }
func (m *joined) triangles() int { return m.corners[len(m.meshes)] / 3 }

func (m *joined) checkSize() error {
	if max(m.vertices(), m.triangles()) > maxTriangles {
		return fmt.Errorf("%w: %d triangles over %d vertices, but a scene holds at most %d of each", gpu.ErrTooLarge, m.triangles(), m.vertices(), maxTriangles)
	}
	return nil
}

// boxOfTriangles leaves out the vertices that are not in use.
func (m *joined) boxOfTriangles(ctx context.Context) (geom.Box, error) {
	all := geom.EmptyBox()
	for _, mesh := range m.meshes {
		if mesh == nil {
			continue
		}
		box, err := checkAll(ctx, mesh)
		if err != nil {
			return all, err
		}
		all = all.Union(box)
	}
	return all, nil
}

// outline returns the soup without its frame and its arrays.
func (m *joined) outline() *Soup {
	s := &Soup{Splits: make([]uint32, len(m.corners)), HasColors: m.hasColors, vertices: m.vertices()}
	for id, first := range m.corners {
		s.Splits[id] = uint32(first / 3)
	}
	return s
}

// stretch is where a range of the joined values meets one mesh.
type stretch struct {
	id         int
	first, end int // among the mesh's own values
	at         int // from the start of the range
}

func meshHolding(starts []int, value int) int { return sort.SearchInts(starts, value+1) - 1 }

func stretches(starts []int, first, count int) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		for at := first; at < first+count; {
			id := meshHolding(starts, at)
			end := min(first+count, starts[id+1])
			if !yield(stretch{id, at - starts[id], end - starts[id], at - first}) {
				return
			}
			at = end
		}
	}
}

// fillCorners sets the corners from first on. One that names no vertex of its own mesh names none of the others.
func (m *joined) fillCorners(corners []uint32, first int) {
	for s := range stretches(m.corners, first, len(corners)) {
		from, offset, count := m.meshes[s.id].Triangles[s.first:s.end], uint32(m.coordinates[s.id]/3), m.meshes[s.id].Vertices.Len()
		to := corners[s.at:][:len(from)]
		if count == m.vertices() {
			parallel.Stream(device.Reinterpret[byte](to), device.Reinterpret[byte](from))
			continue
		}
		for i, vertex := range from {
			if to[i] = vertex + offset; vertex >= uint32(count) {
				to[i] = math.MaxUint32
			}
		}
	}
}

// fillColors sets the channels from first on. A mesh without colours is black.
func (m *joined) fillColors(colors []float32, first int) {
	for s := range stretches(m.coordinates, first, len(colors)) {
		if own := m.meshes[s.id].Vertices.Colors; len(own) > 0 {
			copy(colors[s.at:], own[s.first:s.end])
		} else {
			clear(colors[s.at:][:s.end-s.first])
		}
	}
}

// fillVertices sets the coordinates from first on, in a soup's frame.
func (m *joined) fillVertices(frame *Soup, local []float32, first int) {
	for s := range stretches(m.coordinates, first, len(local)) {
		switch xyz := m.meshes[s.id].Vertices.Points.Data.(type) {
		case []float32:
			MoveToFrame(frame, local[s.at:], xyz[s.first:s.end], s.first%3)
		case []float64:
			MoveToFrame(frame, local[s.at:], xyz[s.first:s.end], s.first%3)
		}
	}
}

// triangle returns a triangle in a soup's frame, with zeros for a corner that names no vertex.
func (m *joined) triangle(frame *Soup, index int) (corners [3]Vec) {
	id := meshHolding(m.corners, 3*index)
	mesh := m.meshes[id]
	for i, vertex := range mesh.Triangles[3*index-m.corners[id]:][:3] {
		if int(vertex) < mesh.Vertices.Len() {
			corners[i] = frame.Local(mesh.Vertices.Point(int(vertex)))
		}
	}
	return corners
}
