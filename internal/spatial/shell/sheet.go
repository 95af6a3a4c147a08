package shell

import (
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// shape is the sums over some faces that tell a sheet from a body.
type shape struct {
	area       float64
	areaNormal geom.Vec3
	volume     float64 // of the cones from zero to the faces
	// These are over the edges of the rim, each times its length: 1, its middle, and the unit normal of its face.
	rim                   float64
	rimMiddle, rimNormals geom.Vec3
}

func (s *shape) add(other *shape) {
	s.area, s.areaNormal, s.volume = s.area+other.area, s.areaNormal.Add(other.areaNormal), s.volume+other.volume
	s.rim, s.rimMiddle, s.rimNormals = s.rim+other.rim, s.rimMiddle.Add(other.rimMiddle), s.rimNormals.Add(other.rimNormals)
}

// isSheet reports whether the faces spread out at their rim more than they bulge from it.
//
// Spread is how nearly the faces at the rim face as the whole does: 1 for a plane, 0 for the walls of a box without a
// lid, and -1 around a hole in a wall. Depth is the volume behind the rim, in cubes on its opening. It is negative for a
// hollow that lies in front of its faces, such as a pit, which is a sheet at any depth if its walls lean outward.
func (s *shape) isSheet() bool {
	const rounding, steepestPit = 1e-6, 0.2
	opening := s.areaNormal.Length()
	if s.rim == 0 || opening <= rounding*s.area {
		return false
	}
	spread := s.rimNormals.Dot(s.areaNormal) / (s.rim * opening)
	depth := (s.volume - s.rimMiddle.Dot(s.areaNormal)/(3*s.rim)) / math.Pow(opening, 1.5)
	return spread > max(depth, min(-depth, steepestPit))+rounding
}

// shapes returns that of each shell, without its rim.
func (m *mesh) shapes(weights []int32) []shape {
	shapes := make([]shape, len(m.shellKinds))
	for t, weight := range weights {
		if weight != 0 {
			s, normal := &shapes[m.shells[t]], m.areaNormal(uint32(t)).Scale(float64(weight))
			s.area, s.areaNormal, s.volume = s.area+normal.Length(), s.areaNormal.Add(normal), s.volume+normal.Dot(m.point(uint32(3*t)))/3
		}
	}
	return shapes
}

func (m *mesh) addRims(shapes []shape) {
	for edge := range m.edges {
		if t := edge[0] / 3; len(edge) == 1 && m.weights[t] != 0 {
			s, from, to := &shapes[m.shells[t]], m.point(edge[0]), m.point(next(edge[0]))
			length := to.Sub(from).Length()
			s.rim, s.rimMiddle = s.rim+length, s.rimMiddle.Add(from.Add(to).Scale(length/2))
			if normal := m.areaNormal(t).Unit(); normal.IsFinite() {
				s.rimNormals = s.rimNormals.Add(normal.Scale(length * float64(m.weights[t])))
			}
		}
	}
}

// findSheets marks the open shells that are sheets, if the mesh as a whole is one too, and they reach across half of
// it. So the sides of a body with cracks are none, and a stray triangle beside a body has no half of space behind it.
func (m *mesh) findSheets() {
	if !slices.Contains(m.shellKinds, Holed) {
		return
	}
	shapes := m.shapes(m.weights)
	m.addRims(shapes)
	var whole shape
	isSheet := make([]bool, len(shapes))
	for shell := range shapes {
		if whole.add(&shapes[shell]); m.shellKinds[shell] == Holed {
			m.open.add(&shapes[shell])
			isSheet[shell] = shapes[shell].isSheet()
		}
	}
	if !whole.isSheet() || !m.reachAcrossHalf(isSheet, whole.areaNormal.Unit()) {
		return
	}
	for t, shell := range m.shells {
		if isSheet[shell] {
			m.kinds[t] = Sheet
		}
	}
}

// reachAcrossHalf looks along up, so that the height of what stands on a sheet does not count.
func (m *mesh) reachAcrossHalf(shells []bool, up geom.Vec3) bool {
	all, some := geom.EmptyBox(), geom.EmptyBox()
	for _, corner := range m.byEdge {
		p := m.point(corner)
		p = p.Sub(up.Scale(p.Dot(up)))
		if all = all.Extend(p); shells[m.shells[corner/3]] {
			some = some.Extend(p)
		}
	}
	return !some.IsEmpty() && 2*some.Size().Length() >= all.Size().Length()
}
