package grid

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

func selectGPU(ctx context.Context, g *Grid, test Test) (kept columns, err error) {
	n, dev := g.Counts.Len, g.Cells.Device
	err = dev.GPU.Run(ctx, func(j *gpu.Job) error {
		marks := j.Alloc(4 * (n + 1))
		test.GPU(j, marks)
		j.Stage("select")
		rows, count, err := prim.ListMarked(j, marks, n)
		if err != nil {
			return err
		}
		kept = deviceColumns(j, dev, count, g.Colors != nil)
		gather := prim.Gather{Rows: rows, Len: count, Source: g.Cells.Buffer, Width: 3}
		gather.Into(j, kept.cells.Buffer)
		kept.gatherValues(j, g, gather)
		return nil
	})
	return kept, err
}

// deviceColumns returns arrays that outlive the job. The colours start out black.
func deviceColumns(j *gpu.Job, dev *device.Device, n int, colored bool) columns {
	c := columns{cells: device.Keep[int32](j, dev, j.Alloc(12*n), 3*n), counts: device.Keep[uint32](j, dev, j.Alloc(4*n), n)}
	if colored {
		c.colors = device.Keep[float32](j, dev, j.Zeros(12*n), 3*n)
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
