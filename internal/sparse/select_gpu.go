package sparse

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/resident"
)

func selectGPU(ctx context.Context, g *Grid, test Test) (kept columns, err error) {
	n, device := g.Counts.Len, g.Cells.Device
	err = device.GPU.Run(ctx, func(j *gpu.Job) error {
		marks := j.Alloc(4 * (n + 1))
		test.GPU(j, marks)
		j.Stage("select")
		rows, count, err := prim.ListMarked(j, marks, n)
		if err != nil {
			return err
		}
		kept = deviceColumns(j, device, count, g.Colors != nil)
		gather := prim.Gather{Rows: rows, Len: count, Source: g.Cells.Buffer, Width: 3}
		gather.Into(j, kept.cells.Buffer)
		kept.gatherValues(j, g, gather)
		return nil
	})
	return kept, err
}

// deviceColumns returns arrays that outlive the job. The colours start out black.
func deviceColumns(j *gpu.Job, device *resident.Device, n int, colored bool) columns {
	c := columns{cells: resident.Keep[int32](j, device, j.Alloc(12*n), 3*n), counts: resident.Keep[uint32](j, device, j.Alloc(4*n), n)}
	if colored {
		c.colors = resident.Keep[float32](j, device, j.Zeros(12*n), 3*n)
	}
	return c
}

// gatherValues copies the counts and colours of the rows that gather names.
func (c columns) gatherValues(j *gpu.Job, from *Grid, gather prim.Gather) {
	gather.Source, gather.Width = from.Counts.Buffer, 1
	gather.Into(j, c.counts.Buffer)
	if from.Colors != nil {
		gather.Source, gather.Width = from.Colors.Buffer, 3
		gather.Into(j, c.colors.Buffer)
	}
}
