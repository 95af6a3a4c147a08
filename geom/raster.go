package geom

// Raster is one value for each square cell of a map, with north up. A cell holds its west and south edges.
type Raster struct {
	// Values is [rows, columns], float32 or float64. The first row is the northernmost, and an empty cell is NaN.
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
