package shell

import (
	"cmp"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// mergeCopies counts the triangles with the same three positions towards the first of them.
func (m *mesh) mergeCopies() {
	for edge := range m.edges {
		if len(edge) == 1 || (len(edge) == 2 && m.apex(edge[0]) != m.apex(edge[1])) {
			continue
		}
		slices.SortFunc(edge, func(a, b uint32) int { return cmp.Or(cmp.Compare(m.apex(a), m.apex(b)), cmp.Compare(a, b)) })
		face := edge[0]
		for _, corner := range edge[1:] {
			if m.apex(corner) != m.apex(face) {
				face = corner
			} else if m.copies[corner/3] > 0 { // or it was merged at another of its edges
				m.copies[face/3]++
				m.net[face/3] += m.direction(face) * m.direction(corner)
				m.copies[corner/3], m.net[corner/3] = 0, 0
			}
		}
	}
	m.keepFaces()
}

// dropBackSides keeps the side that is stored first, in each shell whose faces all have two. Elsewhere a face that
// is stored both ways may be a wall between two bodies, which orient decides.
func (m *mesh) dropBackSides() {
	twoSided := m.twoSided()
	if !slices.Contains(twoSided, true) {
		return
	}
	// The two sides of a polygon need not be cut into the same triangles.
	twins, fewest := m.findTwins(twoSided), make([]int32, len(twoSided))
	for t, shell := range m.shells {
		if copies := m.copies[t]; copies > 0 && (fewest[shell] == 0 || copies < fewest[shell]) {
			fewest[shell] = copies
		}
	}
	for t, shell := range m.shells {
		switch {
		case !twoSided[shell]:
		case m.net[t] == 0:
			m.copies[t] /= max(2, fewest[shell])
			m.net[t] = m.copies[t] % 2
		case slices.ContainsFunc(twins[3*t:][:3], func(twin uint32) bool { return int(twin) < t && m.copies[twin] > 0 }):
			m.copies[t], m.net[t] = 0, 0
		}
	}
	m.keepFaces()
}

// dropBackSidesOfBodies keeps the outer side of a two-sided body that shares a shell with one-sided faces. Its faces
// close up by themselves, which those of a wall between two bodies do not.
func (m *mesh) dropBackSidesOfBodies() {
	var found bool
	bothWays := make([]bool, len(m.net))
	for t, net := range m.net {
		bothWays[t] = m.copies[t] > max(net, -net)
		found = found || bothWays[t]
	}
	if !found {
		return
	}
	patches := newGroups(len(m.net))
	var rim, faces []uint32
	for edge := range m.edges {
		faces = slices.DeleteFunc(append(faces[:0], edge...), func(corner uint32) bool { return !bothWays[corner/3] })
		if len(faces) == 2 {
			patches.join(faces[0]/3, faces[1]/3, -m.direction(faces[0])*m.direction(faces[1]))
		} else {
			rim = append(rim, faces...)
		}
	}
	volumes := make([]float64, len(m.net))
	for t := range uint32(len(m.net)) {
		if root, facing := patches.find(t); bothWays[t] {
			volumes[root] += float64(facing) * m.areaNormal(t).Dot(m.point(3*t).Sub(m.point(3*root)))
		}
	}
	for _, corner := range rim {
		root, _ := patches.find(corner / 3)
		volumes[root] = 0
	}
	for t := range m.net {
		if root, facing := patches.find(uint32(t)); volumes[root] != 0 {
			m.copies[t]--
			m.net[t] += facing * int32(cmp.Compare(volumes[root], 0))
		}
	}
}

// twoSided reports for each shell whether its normals cancel at every vertex.
func (m *mesh) twoSided() []bool {
	const (
		// flatness is the most volume, over the area to the power 1.5, of a shell that is worth a closer look.
		flatness = 0.01
		// warp is how far from cancelling the two sides of a polygon that is not flat may be.
		warp = 0.1
	)
	found := m.withRim(m.net)
	for shell, s := range m.shapes(m.net) {
		found[shell] = !found[shell] && math.Abs(s.volume) <= flatness*math.Pow(s.area, 1.5)
	}
	if !slices.Contains(found, true) {
		return found
	}
	normals, angles := make([]geom.Vec3, m.positions), make([]float64, m.positions)
	for corner, at := range m.welded {
		if t := uint32(corner / 3); found[m.shells[t]] && m.net[t] != 0 {
			from, to := m.point(uint32(corner)), next(uint32(corner))
			normal, angle := bvh.CornerNormal(m.point(to).Sub(from), m.point(next(to)).Sub(from))
			normals[at], angles[at] = normals[at].Add(normal.Scale(angle*float64(m.net[t]))), angles[at]+angle
		}
	}
	for corner, at := range m.welded {
		if normals[at].Length() > warp*angles[at] {
			found[m.shells[corner/3]] = false
		}
	}
	return found
}

// findTwins returns, for each corner in some shells, the triangle that lies back to back with it along its edge,
// or else its own.
func (m *mesh) findTwins(shells []bool) []uint32 {
	// mostAtEdge bounds the work at one edge, which grows with the square of its triangles.
	const mostAtEdge, leastOpposed = 16, 0.5
	twins := make([]uint32, len(m.corners))
	for edge := range m.edges {
		for _, corner := range edge {
			t := corner / 3
			if twins[corner] = t; !shells[m.shells[t]] || m.net[t] == 0 || len(edge) > mostAtEdge {
				continue
			}
			normal, best := m.areaNormal(t).Unit(), leastOpposed
			for _, other := range edge {
				if opposed := -normal.Dot(m.areaNormal(other / 3).Unit()); opposed > best && m.direction(other) != m.direction(corner) {
					twins[corner], best = other/3, opposed
				}
			}
		}
	}
	return twins
}
