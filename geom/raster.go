package geom

import (
	"errors"
	"fmt"
	"math"
)

// Raster is one value for each square cell of a map, with north up. A cell holds its west and south edges.
type Raster struct {
	// Values is [rows, columns], float32 or float64, or uint32 for counts. The first row is the northernmost, and an
	// empty cell is NaN, or 0 for a count.
	Values Array
	// Origin is the x and y of the north-west corner.
	Origin [2]float64
	// CellSize is the edge of a cell.
	CellSize float64
	// Georeference is nil if the points had no coordinate system and no unit.
	Georeference *Georeference
}

// Rows returns the number of cells from north to south.
func (r *Raster) Rows() int { return r.Values.Rows() }

// Columns returns the number of cells from west to east.
func (r *Raster) Columns() int {
	if len(r.Values.Shape) != 2 {
		return 0
	}
	return r.Values.Shape[1]
}

// Validate reports a raster without cells, or whose values, origin or cell size are not as described.
func (r *Raster) Validate() error {
	switch r.Values.Data.(type) {
	case []float32, []float64, []uint32:
	default:
		return fmt.Errorf("a raster's values must be float32, float64 or uint32, not %T", r.Values.Data)
	}
	if r.Rows() < 1 || r.Columns() < 1 {
		return fmt.Errorf("a raster's values must be [rows, columns] with at least one cell, not %v", r.Values.Shape)
	}
	if sum := r.Origin[0] + r.Origin[1] + r.CellSize; !(r.CellSize > 0) || math.IsNaN(sum) || math.IsInf(sum, 0) {
		return errors.New("a raster's origin must be finite, and its cell size finite and positive")
	}
	return r.Values.Validate()
}
