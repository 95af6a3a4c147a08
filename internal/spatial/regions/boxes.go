package regions

import (
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

func boxAt(place geom.Vec3) geom.Box { return geom.Box{Min: place, Max: place} }

func joined(a, b geom.Box) geom.Box {
	for axis := range 3 {
		a.Min[axis], a.Max[axis] = min(a.Min[axis], b.Min[axis]), max(a.Max[axis], b.Max[axis])
	}
	return a
}

// squareBetween is at most the neighbors.Square of any two points of the boxes, since rounding keeps order.
func squareBetween(a, b *geom.Box) float64 {
	gap := func(axis int) float64 { return max(0, a.Min[axis]-b.Max[axis], b.Min[axis]-a.Max[axis]) }
	return neighbors.Square(gap(0), gap(1), gap(2))
}

// depthIn returns how far a point inside a box is from its nearest face.
func depthIn(box *geom.Box, p *geom.Vec3) float64 {
	return min(p[0]-box.Min[0], p[1]-box.Min[1], p[2]-box.Min[2], box.Max[0]-p[0], box.Max[1]-p[1], box.Max[2]-p[2])
}

// bulkOf returns the box of about nine tenths of some points along each axis, which stray ones do not widen.
func bulkOf(count int, place func(i int) geom.Vec3) (box geom.Box) {
	values := make([]float64, min(count, 512))
	for axis := range 3 {
		for i := range values {
			values[i] = place(i * count / len(values))[axis]
		}
		slices.Sort(values)
		box.Min[axis], box.Max[axis] = values[len(values)/20], values[len(values)-1-len(values)/20]
	}
	return box
}
