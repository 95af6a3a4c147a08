package geom

import "math"

// Box is an axis-aligned box that includes both corners.
type Box struct {
	Min, Max Vec3
}

// EmptyBox returns the box that holds nothing, from which Extend and Union grow.
func EmptyBox() Box {
	inf := math.Inf(1)
	return Box{Min: Vec3{inf, inf, inf}, Max: Vec3{-inf, -inf, -inf}}
}

// IsEmpty reports whether b holds no point.
func (b Box) IsEmpty() bool { return b.Min[0] > b.Max[0] || b.Min[1] > b.Max[1] || b.Min[2] > b.Max[2] }

// Extend returns the smallest box that holds b and p.
func (b Box) Extend(p Vec3) Box { return b.Union(Box{Min: p, Max: p}) }

// Union returns the smallest box that holds b and c.
func (b Box) Union(c Box) Box {
	for axis := range 3 {
		b.Min[axis] = min(b.Min[axis], c.Min[axis])
		b.Max[axis] = max(b.Max[axis], c.Max[axis])
	}
	return b
}

// Size returns the lengths of b's edges.
func (b Box) Size() Vec3 { return b.Max.Sub(b.Min) }

// Center returns the middle of b.
func (b Box) Center() Vec3 { return b.Min.Add(b.Max).Scale(0.5) }
