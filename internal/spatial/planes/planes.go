// Package planes finds the heights at the centres of a dense raster's cells, from the mean point of each.
//
// On a slope, a cell's mean height follows where in it the points happen to lie. A plane through the mean points around it
// takes that out. wgsl/planes/fit.wgsl has the method, and every device gives the same bits.
package planes

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
)

// Distances are in cells.
const (
	// Reach is how far a cell may bear on another.
	Reach = 64
	// RimWidth is that of the rim that WithRim adds.
	RimWidth = 6
	// sideReach is how far a plane goes that lies to one side of a cell.
	sideReach = 4
)

type array = device.Array[float32]

// Means are the mean points of a box of cells, row by row from the south.
type Means struct {
	// Z is NaN in an empty cell. East and North are offsets from the cell's centre, in cells.
	Z, East, North *array
	Columns        int
}

// Close frees the arrays.
func (m *Means) Close() {
	m.Z.Close()
	m.East.Close()
	m.North.Close()
}

// AtCentres returns the heights of the cells that have points. With keepsSteps, a wall or a cliff is not taken
// for a slope of the cells beside it, which costs four planes a cell.
func (m *Means) AtCentres(ctx context.Context, keepsSteps bool) (*array, error) {
	return m.fit(ctx, nil, keepsSteps)
}

// WithRim returns a filled surface whose slope goes on for a little past its outline.
func (m *Means) WithRim(ctx context.Context, filled *array) (*array, error) {
	return m.fit(ctx, filled, false)
}

func (m *Means) fit(ctx context.Context, filled *array, keepsSteps bool) (*array, error) {
	if m.Z.Device.GPU != nil {
		return m.fitGPU(ctx, filled, keepsSteps)
	}
	return m.fitCPU(ctx, filled, keepsSteps)
}
