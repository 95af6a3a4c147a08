package volume

import (
	"context"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/polygons"
)

// Surface is a survey's filled raster, and how far its points reach into the cells at its rim.
//
// Such a cell counts by its share of the points' convex hull. It counts whole if they come as near to its sides as they
// lie to each other, so a lattice of points measures as the cells that it fills.
type Surface struct {
	*geom.Raster
	// hull is that of the points, and reach is wider by their spacing.
	hull, reach geom.Polygon
}

// NewSurface takes a raster of floats and the points that it was made from.
func NewSurface(ctx context.Context, raster *geom.Raster, points geom.Source) (*Surface, error) {
	s := &Surface{Raster: raster}
	inner, count := s.innerColumns(), 0
	var hull [][2]float64
	for piece, err := range points.Pieces(ctx) {
		if err != nil {
			return nil, err
		}
		for i := range piece.Len() {
			p := piece.Point(i)
			if !p.IsFinite() {
				continue
			}
			count++
			row := min(max(0, int((s.Origin[1]-p[1])/s.CellSize)), len(inner)-1)
			if column := (p[0] - s.Origin[0]) / s.CellSize; column < inner[row][0] || column >= inner[row][1] {
				hull = append(hull, [2]float64{p[0], p[1]})
			}
		}
		hull = polygons.Hull(hull)
	}
	if len(hull) >= 3 {
		s.hull, s.reach = geom.Polygon{hull}, geom.Polygon{widened(hull, spacing(hull, count))}
	}
	return s, ctx.Err()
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

// readRow fills heights from a column on.
func (s *Surface) readRow(heights []float64, row, column int) {
	switch start := row*s.Columns() + column; values := s.Values.Data.(type) {
	case []float64:
		copy(heights, values[start:])
	case []float32:
		for i, value := range values[start:][:len(heights)] {
			heights[i] = float64(value)
		}
	}
}

// spacing is that of a square lattice of so many points in the hull, by Pick's theorem, with room for rounding.
func spacing(hull [][2]float64, count int) float64 {
	var area, perimeter float64
	for i, a := range hull {
		b, first := hull[(i+1)%len(hull)], hull[0]
		area += ((a[0]-first[0])*(b[1]-first[1]) - (b[0]-first[0])*(a[1]-first[1])) / 2
		perimeter += math.Hypot(b[0]-a[0], b[1]-a[1])
	}
	const room = 1.01
	others := float64(count - 1)
	return room * (perimeter/2 + math.Sqrt(perimeter*perimeter/4+4*others*area)) / (2 * others)
}

func widened(hull [][2]float64, by float64) [][2]float64 {
	var corners [][2]float64
	for _, p := range hull {
		corners = append(corners, [2]float64{p[0] - by, p[1] - by}, [2]float64{p[0] + by, p[1] - by}, [2]float64{p[0] - by, p[1] + by}, [2]float64{p[0] + by, p[1] + by})
	}
	return polygons.Hull(corners)
}

// rowReader reads a surface within a window. One goroutine may use it.
type rowReader struct {
	surface     *Surface
	row, column int
	hull, reach polygons.Cover
	// heights and shares are those of the last row that was read. A cell without a height has no share.
	heights, shares, reached []float64
}

func (s *Surface) reader(w window) *rowReader {
	origin := w.origin(s.CellSize)
	own := windowOf(s.Raster)
	return &rowReader{
		surface: s, row: own.north - w.north, column: w.west - own.west,
		hull: polygons.NewCover([]geom.Polygon{s.hull}, origin, s.CellSize), reach: polygons.NewCover([]geom.Polygon{s.reach}, origin, s.CellSize),
		heights: make([]float64, w.columns()), shares: make([]float64, w.columns()), reached: make([]float64, w.columns()),
	}
}

func (r *rowReader) read(row int) {
	r.surface.readRow(r.heights, r.row+row, r.column)
	r.hull.Row(row, r.shares)
	r.reach.Row(row, r.reached)
	for i, height := range r.heights {
		if math.IsNaN(height) {
			r.shares[i] = 0
		} else if r.reached[i] == 1 {
			r.shares[i] = 1
		}
	}
}
