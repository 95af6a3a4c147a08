package volume

import (
	"context"
	"math"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/polygons"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// pointsPerHull are taken by one core.
const pointsPerHull = 1 << 14

func (s *Surface) findHull(ctx context.Context, points *outofcore.Cloud, classes []uint8) error {
	selector, err := rasterize.NewSelector(points.Schema, classes)
	if err != nil {
		return err
	}
	inner, count := s.innerColumns(), 0
	var hull [][2]float64
	var joining sync.Mutex
	for piece, err := range points.Pieces(ctx) {
		if err == nil {
			err = parallel.For(ctx, piece.Len(), pointsPerHull, func(_, start, end int) {
				isUsed := make([]bool, end-start)
				selector.Mark(isUsed, record.Arrays(piece), start)
				own, used := s.hullOf(piece, start, isUsed, inner)
				joining.Lock()
				defer joining.Unlock()
				hull, count = append(hull, own...), count+used
			})
		}
		if err != nil {
			return err
		}
	}
	if hull = polygons.Hull(hull); len(hull) >= 3 {
		snapLattice(hull, count, s.CellSize)
		s.hull = geom.Polygon{hull}
	}
	return nil
}

// hullOf returns the hull of the used points from start on that lie outside the inner columns, and counts all used ones.
func (s *Surface) hullOf(piece *geom.Cloud, start int, isUsed []bool, inner [][2]float64) (hull [][2]float64, count int) {
	perCell := 1 / s.CellSize
	for i, isUsed := range isUsed {
		if !isUsed {
			continue
		}
		p := piece.Point(start + i)
		row, column := (s.Origin[1]-p[1])*perCell, (p[0]-s.Origin[0])*perCell
		if !p.IsFinite() || row < -1 || row > float64(len(inner)+1) || column < -1 || column > float64(s.Columns()+1) {
			continue // The raster has left it out.
		}
		count++
		if within := inner[min(max(0, int(row)), len(inner)-1)]; column < within[0] || column >= within[1] {
			hull = append(hull, [2]float64{p[0], p[1]})
		}
	}
	return polygons.Hull(hull), count
}

// innerColumns returns the range of each row whose cells have data diagonally on all four sides, and so no vertex of the hull.
func (s *Surface) innerColumns() [][2]float64 {
	filled, inner := make([][2]int, s.Rows()), make([][2]float64, s.Rows())
	heights := make([]float64, s.Columns())
	for row := range filled {
		s.readRow(heights, row, 0)
		first, last := 0, len(heights)-1
		for first <= last && math.IsNaN(heights[first]) {
			first++
		}
		for last > first && math.IsNaN(heights[last]) {
			last--
		}
		filled[row] = [2]int{first, last}
	}
	for row := 1; row < len(inner)-1; row++ {
		north, south := filled[row-1], filled[row+1]
		inner[row] = [2]float64{float64(max(north[0], south[0]) + 1), float64(min(north[1], south[1]))}
	}
	return inner
}

// snapLattice widens the hull of a lattice of points along the axes, such as a gridded model, to the cells that it fills.
// Each side moves out to the next cell's edge, if that is no further than the points are from each other.
func snapLattice(hull [][2]float64, count int, cellSize float64) {
	if len(hull) != 4 || hull[0][1] != hull[1][1] || hull[1][0] != hull[2][0] || hull[2][1] != hull[3][1] || hull[3][0] != hull[0][0] {
		return
	}
	// The count is (width/spacing + 1) * (depth/spacing + 1).
	width, depth, others := hull[2][0]-hull[0][0], hull[2][1]-hull[0][1], float64(count-1)
	spacing := (width + depth + math.Sqrt((width+depth)*(width+depth)+4*others*width*depth)) / (2 * others)
	low, high := hull[0], hull[2]
	for axis := range low {
		const rounding = 1.01
		if edge := math.Floor(low[axis]/cellSize) * cellSize; low[axis]-edge <= rounding*spacing {
			low[axis] = edge
		}
		if edge := (math.Floor(high[axis]/cellSize) + 1) * cellSize; edge-high[axis] <= rounding*spacing {
			high[axis] = edge
		}
	}
	copy(hull, [][2]float64{low, {high[0], low[1]}, high, {low[0], high[1]}})
}
