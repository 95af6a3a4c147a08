package table

import (
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Grid places a saved voxel grid, whose table holds cell indices as its points.
type Grid struct {
	Origin geom.Vec3
	Size   float64
	// HasCounts says that the table's first attribute holds each voxel's count.
	HasCounts bool
	// KeepsBlack says that the file vouches for its colours. In other files, all black stands for none.
	KeepsBlack bool
}

// SetGrid makes t a grid. Colours that are stored as floats then run to 1, whatever the brightest is.
func (t *Table) SetGrid(grid Grid) error {
	if !grid.Origin.IsFinite() || !(grid.Size > 0 && grid.Size <= math.MaxFloat64) {
		return fmt.Errorf("the grid has origin %v and voxel size %g; both must be finite, and the size above 0", grid.Origin, grid.Size)
	}
	if len(t.Points) != 3 {
		return fmt.Errorf("the grid's indices have %d columns; they need 3", len(t.Points))
	}
	if len(t.Colors) > 0 && t.Colors[0].Type.Kind() == 'f' {
		t.white.Store(1)
	}
	t.Grid = &grid
	return nil
}

// Floats converts a slice of any element type. A []float64 is returned as it is.
func Floats(data any) []float64 {
	if floats, ok := data.([]float64); ok {
		return floats
	}
	return record.Floats[float64](data)
}
