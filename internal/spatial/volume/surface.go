package volume

import (
	"context"
	"errors"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/polygons"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

const groundClass = 2

// Surface is a survey's filled raster. A cell at its rim counts by its share of the points' convex hull.
type Surface struct {
	*geom.Raster
	// IsGround says that it is of class 2 alone.
	IsGround bool
	// hull is nil if the points lie on a line.
	hull geom.Polygon
}

// NewSurface takes a survey's ground alone, if it has any.
func NewSurface(ctx context.Context, survey *outofcore.Cloud, size float64, statistic rasterize.Statistic) (*Surface, error) {
	selector, err := rasterize.NewSelector(survey.Schema, nil)
	if err != nil {
		return nil, err
	}
	needed := selector.Narrow(survey)
	defer needed.Close()
	points, err := needed.Resident(ctx)
	if err != nil {
		return nil, err
	}
	defer points.Close()
	options := rasterize.MapOptions{Size: size, Statistic: statistic, Fill: true, AtCentres: statistic == rasterize.Mean}
	if attribute.Find(points.Schema.Attributes, "classification") >= 0 {
		options.Classes = []uint8{groundClass}
	}
	m, err := rasterize.NewMap(ctx, points, options)
	if errors.Is(err, rasterize.ErrNoPoints) && options.Classes != nil {
		options.Classes = nil
		m, err = rasterize.NewMap(ctx, points, options)
	}
	if err != nil {
		return nil, err
	}
	s := &Surface{Raster: m.Raster, IsGround: options.Classes != nil}
	return s, s.findHull(ctx, points, options.Classes)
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

// rowReader reads a surface within a window. One goroutine may use it.
type rowReader struct {
	surface     *Surface
	row, column int
	hull        polygons.Cover
	// heights and shares are those of the last row that was read. A cell without a height has no share.
	heights, shares []float64
}

func (s *Surface) reader(w window) *rowReader {
	own := windowOf(s.Raster)
	return &rowReader{
		surface: s, row: own.north - w.north, column: w.west - own.west,
		hull:    polygons.NewCover([]geom.Polygon{s.hull}, w.origin(s.CellSize), s.CellSize),
		heights: make([]float64, w.columns()), shares: make([]float64, w.columns()),
	}
}

func (r *rowReader) read(row int) {
	r.surface.readRow(r.heights, r.row+row, r.column)
	r.hull.Row(row, r.shares)
	for i, height := range r.heights {
		if math.IsNaN(height) {
			r.shares[i] = 0
		}
	}
}
