package regions

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

const (
	mostCells = 1 << 20
	// diagonal is that of a cube, with room for rounding.
	diagonal = 1.75
)

// interior tells without a search that most queries find their K neighbours inside a region: a query's cell of a grid
// holds that many points, and the border is further away than any of them.
type interior struct {
	region geom.Box
	search neighbors.Search

	corner geom.Vec3
	edge   float64
	shape  [3]float64
	// counts has a last cell for all that lies outside the grid.
	counts []uint32
}

func newInterior(ctx context.Context, region geom.Box, search neighbors.Search, points []geom.Vec3) (*interior, error) {
	in := &interior{region: region, search: search, edge: 1}
	if len(points) > 0 {
		in.fit(bulkOf(len(points), func(i int) geom.Vec3 { return points[i] }), min(mostCells, len(points)/(2*search.K+4)))
	}
	outside, cells := int(in.shape[0]*in.shape[1]*in.shape[2]), make([]uint32, len(points))
	in.counts = make([]uint32, outside+1)
	if err := parallel.For(ctx, len(points), coreRows, func(_, start, end int) {
		for i := start; i < end; i++ {
			cells[i] = uint32(in.cellOf(&points[i]))
		}
	}); err != nil {
		return nil, err
	}
	for _, cell := range cells {
		in.counts[cell]++
	}
	in.counts[outside] = 0
	return in, nil
}

// fit lays up to so many cells over the bulk of the points and a little more, unless their squares could overflow or vanish.
func (in *interior) fit(bulk geom.Box, cells int) {
	size := bulk.Size().Scale(1.25)
	in.corner = bulk.Min.Sub(size.Scale(0.1))
	for edge := max(size[0], size[1], size[2]); edge > 1e-100 && edge < 1e100; edge *= 0.9 {
		var shape [3]float64
		for axis := range shape {
			shape[axis] = float64(int(size[axis]/edge) + 1)
		}
		if shape[0]*shape[1]*shape[2] > float64(cells) {
			return
		}
		in.edge, in.shape = edge, shape
	}
}

func (in *interior) cellOf(p *geom.Vec3) (cell int) {
	for axis, length := range in.shape {
		at := (p[axis] - in.corner[axis]) / in.edge
		if !(at >= 0 && at < length) {
			return len(in.counts) - 1
		}
		cell = cell*int(length) + int(at)
	}
	return cell
}

// mark says of each query whether it is sure to find nothing outside the region.
func (in *interior) mark(ctx context.Context, queries []geom.Vec3) ([]bool, error) {
	isInner, radius := make([]bool, len(queries)), in.search.Radius
	return isInner, parallel.For(ctx, len(queries), coreRows, func(_, start, end int) {
		for i := start; i < end; i++ {
			depth := depthIn(&in.region, &queries[i])
			isInner[i] = (radius > 0 && depth*depth > radius*radius) ||
				(depth > diagonal*in.edge && int(in.counts[in.cellOf(&queries[i])]) >= in.search.K)
		}
	})
}
