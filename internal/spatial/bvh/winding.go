package bvh

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
)

// radiiAway is how far from a node along some axis, in its own radii, its dipole stands for its triangles.
const radiiAway = 2.5

// Winding gives a soup's generalised winding numbers. It is a tree in the order of a walk, in which each node comes
// before what it holds. The host makes it for every device, so that all of them approximate alike.
type Winding []windingItem

// windingItem is a triangle, or a node if skip is not 0. It mirrors `items` in wgsl/trace/inside_winding.wgsl.
type windingItem struct {
	// A node has its centroid in a, and the sum of area times normal in b.
	a     Vec
	skip  uint32 // the item after the node's last
	b     Vec
	reach float32 // within which the node must be opened
	c     Vec
	_     uint32
}

// moments are sums over triangles of their area times 1, their centroid and their normal.
type moments struct {
	area               float64
	centroids, normals geom.Vec3
}

// NewWinding takes a soup that is not empty.
func NewWinding(ctx context.Context, soup *Soup) (Winding, error) {
	tree, err := Build(ctx, new(device.Device), soup)
	if err != nil {
		return nil, err
	}
	w := make(Winding, 0, windingItems(soup.Len()))
	w.add(ctx, tree, tree.Root())
	return w, ctx.Err()
}

// windingItems is the most that so many triangles take.
func windingItems(triangles int) int { return 2 * triangles }

// Words returns the memory that a GPU reads.
func (w Winding) Words() []uint32 { return device.Reinterpret[uint32](w) }

// add appends what lies below a link.
func (w *Winding) add(ctx context.Context, tree *Tree, link uint32) (m moments) {
	if link >= leaf {
		t := &tree.triangles[link-leaf]
		*w = append(*w, windingItem{a: t.corners[0], b: t.corners[1], c: t.corners[2]})
		normal := t.areaNormal()
		return moments{normal.Length(), t.corners[0].wide().Add(t.corners[1].wide()).Add(t.corners[2].wide()).Scale(normal.Length() / 3), normal}
	}
	if Interrupted(ctx, int(link)) != nil {
		return m
	}
	n, at := &tree.nodes[link], len(*w)
	*w = append(*w, windingItem{})
	for _, child := range n.children {
		part := w.add(ctx, tree, child)
		m = moments{m.area + part.area, m.centroids.Add(part.centroids), m.normals.Add(part.normals)}
	}
	if m.area == 0 {
		*w = (*w)[:at]
		return m
	}
	var b box
	b.join(&n.boxes)
	center, corner := narrow(m.centroids.Scale(1/m.area)), geom.Vec3{}
	for axis, x := range center {
		corner[axis] = float64(max(x-b[0][axis], b[1][axis]-x))
	}
	(*w)[at] = windingItem{a: center, skip: uint32(len(*w)), b: narrow(m.normals), reach: float32(radiiAway * corner.Length())}
	return m
}

// Turns returns how many times the triangles wind around a point.
func (w Winding) Turns(query Vec) float64 {
	p, angle := query.wide(), 0.0
	for i := 0; i < len(w); i++ {
		item := &w[i]
		if item.skip == 0 {
			angle += solidAngle(item.a.wide().Sub(p), item.b.wide().Sub(p), item.c.wide().Sub(p))
		} else if way := (Vec{item.a[0] - query[0], item.a[1] - query[1], item.a[2] - query[2]}); way.reach() > item.reach {
			x, y, z := item.a.from(&query)
			squared := x*x + y*y + z*z
			angle += (x*float64(item.b[0]) + y*float64(item.b[1]) + z*float64(item.b[2])) / (squared * math.Sqrt(squared))
			i = int(item.skip) - 1
		}
	}
	return angle / (4 * math.Pi)
}

func solidAngle(a, b, c geom.Vec3) float64 {
	volume := a.Dot(b.Cross(c))
	if volume == 0 {
		return 0
	}
	la, lb, lc := a.Length(), b.Length(), c.Length()
	return 2 * math.Atan2(volume, la*lb*lc+a.Dot(b)*lc+b.Dot(c)*la+c.Dot(a)*lb)
}
