package icp

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

// A patchwork is points along a Morton curve, each with the area that it stands for.
type patchwork struct {
	points []geom.Vec3
	areas  []float64
	area   float64
}

func (s *scratch) newPatchwork(ctx context.Context, points []geom.Vec3) (*patchwork, error) {
	const axisBits = 10
	if len(points) < leastPoints {
		return nil, errApart
	}
	tight := boxAround(points)
	span := tight.Max.Sub(tight.Min)
	keys, cellsPerUnit := take[uint32](s, len(points)), (1<<axisBits-1)/max(span[0], span[1], span[2], 1e-300)
	inStretches(len(points), func(start, end int) {
		for i := start; i < end; i++ {
			cell := func(axis int) uint32 { return uint32((points[i][axis] - tight.Min[axis]) * cellsPerUnit) }
			keys[i] = uint32(prim.Morton(cell(0), cell(1), cell(2)))
		}
	})
	_, order, err := prim.SortCPU(ctx, keys, 3*axisBits)
	if err != nil {
		return nil, err
	}
	w := &patchwork{points: s.gather(points, order), areas: take[float64](s, len(points))}
	w.measure()
	return w, nil
}

// measure goes by the shorter of the ways to a few points before and after, since the curve may jump on one side.
// The sparsest points count no more than the others, or strays would outweigh the surface.
func (w *patchwork) measure() {
	const steps = 6
	n := len(w.points)
	var sample []float64
	square := func(i, other int) float64 {
		if other < 0 || other >= n {
			other = 2*i - other
		}
		a, b := &w.points[i], &w.points[max(0, min(other, n-1))]
		return neighbors.Square(a[0]-b[0], a[1]-b[1], a[2]-b[2])
	}
	inStretches(n, func(start, end int) {
		for i := start; i < end; i++ {
			w.areas[i] = min(square(i, i-steps), square(i, i+steps)) * 2 / steps
		}
	})
	for i := 0; i < n; i += 1 + n/256 {
		if w.areas[i] > 0 {
			sample = append(sample, w.areas[i])
		}
	}
	most := 1e-300
	if slices.Sort(sample); len(sample) > 0 {
		most = sample[len(sample)*9/10]
	}
	least, total := 1e-6*most, 0.0
	for i, area := range w.areas {
		area = min(max(area, least), most)
		w.areas[i], total = area, total+area
	}
	w.area = total
}

// spread returns at most so many points, about evenly over the area. Without that, the ground at a scanner's feet
// would decide everything.
func (w *patchwork) spread(s *scratch, count int) []geom.Vec3 {
	if len(w.points) <= count {
		return w.points
	}
	return s.gather(w.points, pick(w.areas, count))
}

// pick returns at most so many indices, at even steps through the sum of their weights. None is picked twice.
func pick(weights []float64, count int) (picked []uint32) {
	each, owed := 0.0, 0.0
	for _, weight := range weights {
		each += weight
	}
	picked, each = make([]uint32, 0, count), each/float64(count)
	for i, weight := range weights {
		if owed += min(weight, each); owed > each {
			picked, owed = append(picked, uint32(i)), owed-each
		}
	}
	return picked
}

// spacing returns that of so many points on the area.
func (w *patchwork) spacing(count int) float64 { return math.Sqrt(w.area / float64(max(count, 1))) }
