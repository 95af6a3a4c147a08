package grid

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// Test asks one question of each of some rows, in a form for each kind of device.
type Test struct {
	CPU func(row int) bool
	// GPU records work that writes 1 or 0 to the word of each row.
	GPU func(j *gpu.Job, marks *gpu.Buffer)
	// Bytes is the memory that GPU takes.
	Bytes int
}

// columns are a grid's arrays, before it is one.
type columns struct {
	cells  *device.Array[int32]
	counts *device.Array[uint32]
	colors *device.Array[float32]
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
	if n := g.Counts.Len; err != nil {
		return nil, g.Cells.Device.Explain(ctx, err, fmt.Sprintf("choosing among %d voxels", n), append(ArraySizes(n, g.Colors != nil), 4*(n+1), test.Bytes)...)
	}
	return In(g.Georeference)(fromSorted(ctx, g.Origin, g.Size, kept.cells, kept.counts, kept.colors))
}
