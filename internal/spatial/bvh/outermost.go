package bvh

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// spreader is parallel.Do, or the like.
type spreader func(pieces int, work func(piece int))

// outermost returns the box around all vertices, and one on each of its low and its high faces. It reports false if a
// vertex is not finite, or lies past maxCoordinate.
func (m *joined) outermost(spread spreader) (box geom.Box, vertices [6]uint32, ok bool) {
	const block = 3 << 12
	parts := make([][6]float64, parallel.Blocks(3*m.vertices(), block))
	size := func(part int) int { return min(block, 3*m.vertices()-part*block) }
	spread(len(parts), func(part int) {
		faces := noFaces()
		for s := range stretches(m.coordinates, part*block, size(part)) {
			switch xyz := m.meshes[s.id].Vertices.Points.Data.(type) {
			case []float32:
				extendFaces(&faces, xyz[s.first:s.end])
			case []float64:
				extendFaces(&faces, xyz[s.first:s.end])
			}
		}
		parts[part] = faces
	})
	faces, holders := noFaces(), [6]int{}
	for part := range parts {
		for face, x := range &parts[part] {
			if !(math.Abs(x) <= maxCoordinate) {
				return box, vertices, false
			}
			if (x < faces[face]) == (face < 3) {
				faces[face], holders[face] = x, part
			}
		}
	}
	spread(len(faces), func(face int) {
		vertices[face] = m.findVertex(holders[face]*block, size(holders[face]), face%3, faces[face])
	})
	return geom.Box{Min: geom.Vec3(faces[:3]), Max: geom.Vec3(faces[3:])}, vertices, true
}

// findVertex returns the first vertex among some coordinates that has a value on an axis. There must be one.
func (m *joined) findVertex(first, count, axis int, value float64) uint32 {
	at := -1
	for s := range stretches(m.coordinates, first, count) {
		switch xyz := m.meshes[s.id].Vertices.Points.Data.(type) {
		case []float32:
			at = findCoordinate(xyz[s.first:s.end], axis, float32(value))
		case []float64:
			at = findCoordinate(xyz[s.first:s.end], axis, value)
		}
		if at >= 0 {
			at += first + s.at
			break
		}
	}
	return uint32(at / 3)
}

func findCoordinate[T comparable](xyz []T, axis int, value T) int {
	for at := axis; at < len(xyz); at += 3 {
		if xyz[at] == value {
			return at
		}
	}
	return -1
}
