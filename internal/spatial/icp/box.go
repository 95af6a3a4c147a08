package icp

import (
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// bulkOf returns the box around points, but for strays: it reaches no further from nearly all of them than twice their span.
func (s *scratch) bulkOf(points []geom.Vec3) geom.Box {
	sample := s.draw(points, 256, 1)
	var core geom.Box
	values := make([]float64, len(sample))
	for axis := range 3 {
		for i := range sample {
			values[i] = sample[i][axis]
		}
		slices.Sort(values)
		core.Min[axis], core.Max[axis] = values[len(values)/50], values[len(values)-1-len(values)/50]
	}
	return core.Union(boxAround(s.within(s.draw(points, 4096, 2), grown(core, 2*diagonal(core)))))
}

func boxAround(points []geom.Vec3) geom.Box {
	box := geom.EmptyBox()
	for i := range points {
		if p := &points[i]; !holds(&box, p[0], p[1], p[2]) {
			box = box.Extend(*p)
		}
	}
	return box
}

func diagonal(b geom.Box) float64 { return b.Max.Sub(b.Min).Length() }

func grown(b geom.Box, by float64) geom.Box {
	return geom.Box{Min: b.Min.Sub(geom.Vec3{by, by, by}), Max: b.Max.Add(geom.Vec3{by, by, by})}
}

func holds(b *geom.Box, x, y, z float64) bool {
	return x >= b.Min[0] && x <= b.Max[0] && y >= b.Min[1] && y <= b.Max[1] && z >= b.Min[2] && z <= b.Max[2]
}

func intersection(a, b geom.Box) geom.Box {
	for axis := range 3 {
		a.Min[axis], a.Max[axis] = max(a.Min[axis], b.Min[axis]), min(a.Max[axis], b.Max[axis])
	}
	return a
}

// within returns the points in a box, which may be the given slice.
func (s *scratch) within(points []geom.Vec3, box geom.Box) []geom.Vec3 {
	for i := range points {
		if p := &points[i]; !holds(&box, p[0], p[1], p[2]) {
			kept := append(take[geom.Vec3](s, len(points))[:0], points[:i]...)
			for rest := points[i:]; len(rest) > 0; rest = rest[1:] {
				if p := &rest[0]; holds(&box, p[0], p[1], p[2]) {
					kept = append(kept, *p)
				}
			}
			return kept
		}
	}
	return points
}

// mostlyWithin is within, but spares itself the pass if a sample says that it would drop hardly any.
func (s *scratch) mostlyWithin(points []geom.Vec3, box geom.Box) []geom.Vec3 {
	if sample := s.draw(points, 512, 5); 20*len(s.within(sample, box)) > 19*len(sample) {
		return points
	}
	return s.within(points, box)
}
