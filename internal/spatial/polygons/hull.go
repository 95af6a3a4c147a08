package polygons

import (
	"cmp"
	"slices"
)

// Hull returns the vertices of the convex hull of finite points, anticlockwise. There are under three if the points lie
// on a line. It sorts the points.
func Hull(points [][2]float64) (hull [][2]float64) {
	slices.SortFunc(points, func(a, b [2]float64) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
	if len(points) < 2 {
		return slices.Clone(points)
	}
	for range 2 { // The southern half, and then the northern.
		start := len(hull)
		for _, p := range points {
			for n := len(hull); n >= start+2; n-- {
				if last := (edge{X0: hull[n-2][0], Y0: hull[n-2][1], X1: hull[n-1][0], Y1: hull[n-1][1]}); last.side(p[0], p[1]) > 0 {
					break
				}
				hull = hull[:n-1]
			}
			hull = append(hull, p)
		}
		hull = hull[:len(hull)-1] // The other half starts with it.
		slices.Reverse(points)
	}
	return hull
}
