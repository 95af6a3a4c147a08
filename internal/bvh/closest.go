package bvh

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// Nearest is the point of a tree's triangles that is nearest to a query.
type Nearest struct {
	*Triangle
	Point   Vec
	UV      [2]float32
	Squared float64
}

func (b *box) squaredDistance(p geom.Vec3) (sum float64) {
	for axis, x := range p {
		if low, high := float64(b[0][axis]), float64(b[1][axis]); x < low {
			sum += (low - x) * (low - x)
		} else if x > high {
			sum += (x - high) * (x - high)
		}
	}
	return sum
}

// Closest returns the nearest point to a finite query. Of equally near triangles the lowest ids win.
func (t *Tree) Closest(query Vec) Nearest {
	type entry struct {
		link    uint32
		squared float64
	}
	p, best := query.wide(), Nearest{Squared: math.Inf(1)}
	var pending [maxDepth + 1]entry
	pending[0].link = t.Root()
	for held := 1; held > 0; {
		held--
		switch next := pending[held]; {
		case next.squared > best.Squared:
		case next.link >= leaf:
			t.triangles[next.link-leaf].improve(&best, p)
		default:
			n := &t.nodes[next.link]
			near, far := entry{n.children[0], n.boxes[0].squaredDistance(p)}, entry{n.children[1], n.boxes[1].squaredDistance(p)}
			if far.squared < near.squared {
				near, far = far, near
			}
			pending[held], pending[held+1], held = far, near, held+2
		}
	}
	return best
}

// improve replaces best if the triangle has a nearer point: the query's foot on it, or else a point of an edge.
func (t *Triangle) improve(best *Nearest, query geom.Vec3) {
	a := t.corners[0].wide()
	ab, ac, toQuery := t.corners[1].wide().Sub(a), t.corners[2].wide().Sub(a), query.Sub(a)
	try := func(u, v float64) {
		offset := ab.Scale(u).Add(ac.Scale(v))
		rest := toQuery.Sub(offset)
		if squared := rest.Dot(rest); squared < best.Squared || (squared == best.Squared && t.comesBefore(best.Triangle)) {
			*best = Nearest{t, narrow(a.Add(offset)), [2]float32{float32(u), float32(v)}, squared}
		}
	}
	normal := ab.Cross(ac)
	area := normal.Dot(normal)
	if u, v := toQuery.Cross(ac).Dot(normal)/area, ab.Cross(toQuery).Dot(normal)/area; u >= 0 && v >= 0 && u+v <= 1 {
		try(u, v)
		return
	}
	try(alongEdge(toQuery, ab), 0)
	try(0, alongEdge(toQuery, ac))
	share := alongEdge(toQuery.Sub(ab), ac.Sub(ab))
	try(1-share, share)
}

func alongEdge(toQuery, edge geom.Vec3) float64 {
	if share := toQuery.Dot(edge) / edge.Dot(edge); share > 0 { // not NaN either
		return min(share, 1)
	}
	return 0
}

func (t *Triangle) comesBefore(other *Triangle) bool {
	return t.Geometry < other.Geometry || (t.Geometry == other.Geometry && t.Primitive < other.Primitive)
}
