package shell

// groups is a union-find over triangles, which also knows whether two of a group face alike.
// A group's root is its first triangle.
type groups struct {
	parents []uint32
	facing  []int8 // 1 for a triangle that faces as its parent does, or else -1
}

func newGroups(count int) groups {
	g := groups{make([]uint32, count), make([]int8, count)}
	for i := range g.parents {
		g.parents[i], g.facing[i] = uint32(i), 1
	}
	return g
}

// find returns a triangle's root, and how it faces against that.
func (g groups) find(triangle uint32) (root uint32, facing int32) {
	for facing = 1; g.parents[triangle] != triangle; triangle = g.parents[triangle] {
		parent := g.parents[triangle]
		g.parents[triangle], g.facing[triangle] = g.parents[parent], g.facing[triangle]*g.facing[parent]
		facing *= int32(g.facing[triangle])
	}
	return triangle, facing
}

func (g groups) join(a, b uint32, facing int32) {
	a, aFacing := g.find(a)
	b, bFacing := g.find(b)
	if a != b {
		g.parents[max(a, b)], g.facing[max(a, b)] = min(a, b), int8(aFacing*bFacing*facing)
	}
}

// numbers returns the group of each triangle, counted from 0, and how many there are.
func (g groups) numbers() (numbers []uint32, count int) {
	numbers = make([]uint32, len(g.parents))
	for i, parent := range g.parents {
		if numbers[i] = numbers[parent]; int(parent) == i {
			numbers[i] = uint32(count)
			count++
		}
	}
	return numbers, count
}
