package outofcore

import (
	"context"
	"sort"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Within returns a cloud that has at least c's points in a region, in their order. Of files that say where their
// points lie, it reads only the parts that meet the region.
func (c *Cloud) Within(ctx context.Context, region record.Region) (*Cloud, error) {
	if c.file == nil {
		return c.Share(), nil
	}
	near, err := c.file.Within(ctx, region)
	if err != nil {
		return nil, err
	}
	return fromFile(c.Device, c.Schema, near), nil
}

// MapInFile is Map for a step that is told the row of its block in the files, of which Within may have left parts out.
// So no block reaches across a gap.
func (c *Cloud) MapInFile(schema *geom.Cloud, step Step) *Cloud {
	if c.file == nil || c.file.Spans == nil {
		return c.Map(schema, step)
	}
	spans, starts := c.file.Spans, []int{0}
	for i, span := range spans {
		starts = append(starts, starts[i]+span.Rows)
	}
	spanOf := func(row int) int { return sort.SearchInts(starts, row+1) - 1 }
	unbroken := fromRunsUpTo(c.Device, c.Schema, c.file.Runs, c.file.Len, func(row int) int { return starts[spanOf(row)+1] })
	defer unbroken.Close()
	return unbroken.Map(schema, func(ctx context.Context, block *device.Cloud, first int) (*device.Cloud, error) {
		span := spanOf(first)
		return step(ctx, block, spans[span].First+first-starts[span])
	})
}

func fromFile(dev *device.Device, schema *geom.Cloud, file *record.Reader) *Cloud {
	c := fromRuns(dev, schema, file.Runs, file.Len).Counted(file.Len)
	c.file = file
	return c
}
