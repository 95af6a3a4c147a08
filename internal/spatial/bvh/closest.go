package bvh

import (
	"cmp"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// Nearest is the point of a tree's triangles that is nearest to a query.
type Nearest struct {
	*Triangle
	Point   Vec
	UV      [2]float32
	Squared float64
}

// outside returns the square of how far x lies outside a range.
func outside(x float64, low, high float32) float64 {
	below, above := float64(low)-x, x-float64(high)
	gap := math.Float64frombits(uint64(max(int64(math.Float64bits(below)), int64(math.Float64bits(above)), 0))) // has no branch
	return gap * gap
}

// nearestSet gathers the triangles that are as near as the nearest, but for rounding. It ends up the same in whatever
// order they come.
type nearestSet struct {
	least, limit float64 // squared distances
}

func newNearestSet() nearestSet { return nearestSet{math.Inf(1), math.Inf(1)} }

func (s *nearestSet) add(ties []Nearest, t *Triangle, query geom.Vec3) []Nearest {
	found := t.nearestTo(query)
	if found.Squared > s.limit || t.dropped {
		return ties
	}
	if found.Squared < s.least {
		distance := math.Sqrt(found.Squared)
		distance += 0x1p-48 * (distance + 4*query.Length())
		s.least, s.limit = found.Squared, distance*distance
		ties = slices.DeleteFunc(ties, func(tie Nearest) bool { return tie.Squared > s.limit })
	}
	return append(ties, found)
}

func sortByID(ties []Nearest) []Nearest {
	slices.SortFunc(ties, func(a, b Nearest) int {
		return cmp.Or(cmp.Compare(a.Geometry, b.Geometry), cmp.Compare(a.Primitive, b.Primitive))
	})
	return ties
}

// ClosestOf is Closest among a few triangles.
func ClosestOf(triangles []Triangle, query Vec, spare []Nearest) []Nearest {
	best, ties := newNearestSet(), spare[:0]
	for i := range triangles {
		ties = best.add(ties, &triangles[i], query.wide())
	}
	return sortByID(ties)
}

// Closest returns the nearest point to a finite query on each of the equally near triangles, the lowest ids first.
// It reuses the memory of spare.
func (t *Tree) Closest(query Vec, spare []Nearest) []Nearest {
	type entry struct {
		link    uint32
		squared float64
	}
	p, best, ties := query.wide(), newNearestSet(), spare[:0]
	var pending [mostRoom]entry
	pending[0].link = t.wideRoot
	for held := 1; held > 0; {
		held--
		switch next := pending[held]; {
		case next.squared > best.limit:
		case next.link >= leaf:
			pack := t.unpack(next.link)
			for i := range pack {
				if !pack[i].isBeyond(&query, best.limit) {
					ties = best.add(ties, &pack[i], p)
				}
			}
		default:
			n, bottom := &t.wide[next.link], held
			for i := 0; i < fanOut && n.children[i] != 0; i++ {
				squared := outside(p[0], n.planes[0][0][i], n.planes[0][1][i]) + outside(p[1], n.planes[1][0][i], n.planes[1][1][i]) + outside(p[2], n.planes[2][0][i], n.planes[2][1][i])
				if t.capsules != nil && squared <= best.limit {
					squared = max(squared, t.capsules[next.link].squaredDistance(i, &p))
				}
				if squared <= best.limit {
					at := held
					for ; at > bottom && pending[at-1].squared < squared; at-- {
						pending[at] = pending[at-1]
					}
					pending[at], held = entry{n.children[i], squared}, held+1
				}
			}
		}
	}
	return sortByID(ties)
}

// isBeyond reports whether the whole triangle is surely further than the root of squared, going by how far its corners
// lie in the direction of the first. That is much quicker than nearestTo, and nearly exact for a small triangle.
func (t *Triangle) isBeyond(query *Vec, squared float64) bool {
	ax, ay, az := t.corners[0].from(query)
	bx, by, bz := t.corners[1].from(query)
	cx, cy, cz := t.corners[2].from(query)
	first := ax*ax + ay*ay + az*az
	least, limit := min(first, ax*bx+ay*by+az*bz, ax*cx+ay*cy+az*cz), math.Sqrt(squared)
	limit += 0x1p-44 * (limit + halfWidth) // for rounding
	return least > 0 && least*least > first*limit*limit
}

// nearestTo returns the query's foot on the triangle, or else a point of an edge.
func (t *Triangle) nearestTo(query geom.Vec3) Nearest {
	best := Nearest{Squared: math.Inf(1)}
	a := t.corners[0].wide()
	ab, ac, toQuery := t.corners[1].wide().Sub(a), t.corners[2].wide().Sub(a), query.Sub(a)
	try := func(u, v float64) {
		offset := ab.Scale(u).Add(ac.Scale(v))
		rest := toQuery.Sub(offset)
		if squared := rest.Dot(rest); squared < best.Squared {
			best = Nearest{t, narrow(a.Add(offset)), [2]float32{float32(u), float32(v)}, squared}
		}
	}
	normal := ab.Cross(ac)
	area := normal.Dot(normal)
	if u, v := toQuery.Cross(ac).Dot(normal)/area, ab.Cross(toQuery).Dot(normal)/area; u >= 0 && v >= 0 && u+v <= 1 {
		try(u, v)
		return best
	}
	try(alongEdge(toQuery, ab), 0)
	try(0, alongEdge(toQuery, ac))
	share := alongEdge(toQuery.Sub(ab), ac.Sub(ab))
	try(1-share, share)
	return best
}

func alongEdge(toQuery, edge geom.Vec3) float64 {
	if share := toQuery.Dot(edge) / edge.Dot(edge); share > 0 { // not NaN either
		return min(share, 1)
	}
	return 0
}
