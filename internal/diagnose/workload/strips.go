package workload

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

type rowPoint struct {
	place geom.Vec3
	row   int
}

// strips is the oracle of neighbours. It holds finite points in strips across x, each of as many points and sorted by y.
type strips struct {
	points []rowPoint
	strips [][]rowPoint
	// lowX and highX bound each strip.
	lowX, highX []float64
}

type neighbor struct {
	square float64
	*rowPoint
}

func newStrips(c *geom.Cloud) *strips {
	s := &strips{points: make([]rowPoint, c.Len())}
	for row := range s.points {
		s.points[row] = rowPoint{c.Point(row), row}
	}
	along := func(axis int) func(a, b rowPoint) int {
		return func(a, b rowPoint) int { return cmp.Compare(a.place[axis], b.place[axis]) }
	}
	slices.SortFunc(s.points, along(0))
	for strip := range slices.Chunk(s.points, 1+int(4*math.Sqrt(float64(c.Len())))) {
		s.strips, s.lowX, s.highX = append(s.strips, strip), append(s.lowX, strip[0].place[0]), append(s.highX, strip[len(strip)-1].place[0])
	}
	parallel.Do(len(s.strips), func(i int) { slices.SortFunc(s.strips[i], along(1)) })
	return s
}

// within returns the points up to a squared distance from q, in the room of found.
func (s *strips) within(found []neighbor, q geom.Vec3, square float64) []neighbor {
	found, reach := found[:0], math.Sqrt(square)*(1+1e-6)
	for i := sort.SearchFloat64s(s.highX, q[0]-reach); i < len(s.strips) && s.lowX[i] <= q[0]+reach; i++ {
		strip := s.strips[i]
		for j := sort.Search(len(strip), func(j int) bool { return strip[j].place[1] >= q[1]-reach }); j < len(strip) && strip[j].place[1] <= q[1]+reach; j++ {
			p := &strip[j].place
			x, y, z := p[0]-q[0], p[1]-q[1], p[2]-q[2]
			if got := float64(x*x) + float64(y*y) + float64(z*z); got <= square {
				found = append(found, neighbor{got, &strip[j]})
			}
		}
	}
	return found
}

// nearest returns the k nearest points, by distance and then by row. It looks within a square above 0 first.
func (s *strips) nearest(found []neighbor, q geom.Vec3, k int, square float64) []neighbor {
	k = min(k, len(s.points))
	for found = s.within(found, q, square); len(found) < k; found = s.within(found, q, square) {
		square *= 2
	}
	slices.SortFunc(found, func(a, b neighbor) int { return cmp.Or(cmp.Compare(a.square, b.square), a.row-b.row) })
	return found[:k]
}

// eachNearest calls check on all cores with every point and its k nearest, and returns the first error.
func (s *strips) eachNearest(ctx context.Context, k int, check func(p rowPoint, nearest []neighbor) error) error {
	return parallel.Try(ctx, len(s.points), 4096, func(_, start, end int) error {
		var found []neighbor
		square := 0.0
		for _, p := range s.points[start:end] {
			found = s.nearest(found, p.place, k, max(1.3*square, 1e-9))
			if err := check(p, found); err != nil {
				return err
			}
			square = found[len(found)-1].square
		}
		return nil
	})
}
