package voxel

import (
	"cmp"
	"context"
	"fmt"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/tensor"
)

// Contains reports, for each point of src, whether it lies in a voxel, as Open3D's check_if_included does. A voxel
// owns its lower faces and not its upper ones. A point that is not finite lies in none.
// The answer stays on the grid's device, and the caller closes it.
func (g *Grid) Contains(ctx context.Context, src geom.Source) (*tensor.Array[bool], error) {
	grid, err := g.inside()
	if err = cmp.Or(err, device.CheckSource(src)); err != nil {
		return nil, err
	}
	dev := grid.Cells.Device
	all, err := outofcore.Open3D(ctx, dev, src)
	if err != nil {
		return nil, err
	}
	defer all.Close()
	points := all.Only(record.Colors)
	defer points.Close()
	n, err := points.Count(ctx)
	if err != nil {
		return nil, err
	}
	var marks *device.Array[bool]
	whole, err := points.Whole(ctx)
	if err == nil {
		marks, err = grid.Contains(ctx, whole)
		whole.Close()
	}
	if err != nil {
		return nil, dev.Explain(ctx, err, fmt.Sprintf("looking up %d points", n), record.Plain(points.Schema).Stride*n, 4*n)
	}
	marks.Shape = []int{marks.Len}
	return opaque.Fill(new(tensor.Array[bool]), marks), nil
}
