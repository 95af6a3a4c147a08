package trace

import (
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
)

// lattice is evenly spaced points in a box, in rows along z.
type lattice struct {
	box    geom.Box
	middle geom.Vec3
	counts [3]int
}

func (l *lattice) coordinate(axis, step int) float64 {
	if last := l.counts[axis] - 1; last > 0 {
		return l.box.Min[axis] + (l.box.Max[axis]-l.box.Min[axis])*float64(step)/float64(last)
	}
	return l.middle[axis]
}

func (l *lattice) point(i int) geom.Vec3 {
	row := i / l.counts[2]
	return geom.Vec3{l.coordinate(0, row/l.counts[1]), l.coordinate(1, row%l.counts[1]), l.coordinate(2, i%l.counts[2])}
}

// fill sets whole points from first on, in a soup's coordinates. Only z is worked out for each.
func (l *lattice) fill(frame *bvh.Soup, locals []float32, first int) {
	for len(locals) > 0 {
		start, step := frame.Local(l.point(first)), first%l.counts[2]
		row := locals[:min(len(locals), 3*(l.counts[2]-step))]
		for at := 0; at+3 <= len(row); at, step = at+3, step+1 {
			row[at], row[at+1], row[at+2] = start[0], start[1], float32((l.coordinate(2, step)-frame.Origin[2])*frame.Scale)
		}
		locals, first = locals[len(row):], first+len(row)/3
	}
}
