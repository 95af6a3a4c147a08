package polygons

import (
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// Meets reports whether a finite box may have a point in the polygons.
func (x *Index) Meets(box geom.Box) bool {
	west, east := max(box.Min[0], x.columns.Low), min(box.Max[0], x.columns.High)
	south, north := max(box.Min[1], x.rows.Low), min(box.Max[1], x.rows.High)
	switch {
	case west > east || south > north:
		return false
	case x.Contains(west, south):
		return true
	case box.Min == box.Max:
		return false
	}
	return slices.ContainsFunc(x.edges, func(e edge) bool { return e.meets(west, south, east, north) })
}

// meets looks for a side of the edge's line on which the whole rectangle lies, by more than rounding could change.
func (e *edge) meets(west, south, east, north float64) bool {
	if max(e.X0, e.X1) < west || min(e.X0, e.X1) > east || e.Y1 < south || e.Y0 > north {
		return false
	}
	dx, dy := e.X1-e.X0, e.Y1-e.Y0
	bySouth, byNorth, byWest, byEast := (south-e.Y0)*dx, (north-e.Y0)*dx, (west-e.X0)*dy, (east-e.X0)*dy
	rounding := 1e-12 * (max(bySouth, -bySouth, byNorth, -byNorth) + max(byWest, -byWest, byEast, -byEast))
	return !(byWest > max(bySouth, byNorth)+rounding || byEast < min(bySouth, byNorth)-rounding)
}
