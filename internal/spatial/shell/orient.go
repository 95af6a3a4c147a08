package shell

import "cmp"

// orient weighs each face once. A patch, which is the faces that meet two to an edge, faces as most of its area does.
// One whose faces are all stored both ways is a wall between bodies that touch, and does not count.
func (m *mesh) orient() {
	patches := newGroups(len(m.net))
	for edge := range m.edges {
		if len(edge) == 2 {
			patches.join(edge[0]/3, edge[1]/3, -m.direction(edge[0])*m.direction(edge[1]))
		}
	}
	votes, firstVotes := make([]float64, len(m.net)), make([]int8, len(m.net))
	for t, net := range m.net {
		if net != 0 {
			root, facing := patches.find(uint32(t))
			vote := cmp.Compare(net*facing, 0)
			votes[root] += float64(vote) * m.areaNormal(uint32(t)).Length()
			firstVotes[root] = cmp.Or(firstVotes[root], int8(vote))
		}
	}
	for t := range m.weights {
		root, facing := patches.find(uint32(t))
		m.weights[t] = facing * int32(cmp.Or(cmp.Compare(votes[root], 0), int(firstVotes[root])))
	}
}

// findClosed gives each shell the first reading in which it has no rim: with its faces once, with all their copies
// (as where bodies overlap and share faces), or without regard to how they face. Otherwise it has holes.
func (m *mesh) findClosed() {
	rimOnce, rimAsStored := m.withRim(m.weights), m.withRim(m.net)
	hasOddFace, hasOddEdge := make([]bool, len(m.shellKinds)), make([]bool, len(m.shellKinds))
	for edge := range m.edges {
		if shell := m.shells[edge[0]/3]; rimOnce[shell] {
			var odd int32
			for _, corner := range edge {
				odd += m.copies[corner/3] % 2
			}
			hasOddFace[shell], hasOddEdge[shell] = hasOddFace[shell] || odd > 0, hasOddEdge[shell] || odd%2 == 1
		}
	}
	for t, shell := range m.shells {
		switch {
		case !rimOnce[shell]:
		case !rimAsStored[shell]:
			m.weights[t] = m.net[t]
		case hasOddFace[shell] && !hasOddEdge[shell]:
			m.shellKinds[shell], m.weights[t] = Unoriented, m.copies[t]%2
		default:
			m.shellKinds[shell] = Holed
		}
		m.kinds[t] = m.shellKinds[shell]
	}
}
