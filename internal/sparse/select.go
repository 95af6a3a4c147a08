package sparse

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/internal/gpu"
	"github.com/voxcast/voxcast/internal/resident"
)

// Test asks one question of each of some rows, in a form for each kind of device.
type Test struct {
	CPU func(row int) bool
	// GPU records work that writes 1 or 0 to the word of each row.
	GPU func(j *gpu.Job, marks *gpu.Buffer)
}

// columns are a grid's arrays, before it is one.
type columns struct {
	cells  *resident.Array[int32]
	counts *resident.Array[uint32]
	colors *resident.Array[float32]
}

// Select returns a new grid of the voxels that pass a test.
func (g *Grid) Select(ctx context.Context, test Test) (*Grid, error) {
	if err := errors.Join(g.Cells.Check(), ctx.Err()); err != nil {
		return nil, err
	}
	selectRows := selectGPU
	if g.Cells.Device.GPU == nil {
		selectRows = selectCPU
	}
	kept, err := selectRows(ctx, g, test)
	if err != nil {
		return nil, err
	}
	return FromSorted(ctx, g.Origin, g.Size, kept.cells, kept.counts, kept.colors)
}
