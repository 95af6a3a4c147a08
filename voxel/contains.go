package voxel

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/opaque"
	"github.com/voxcast/voxcast/tensor"
)

// Contains reports, for each point of src, whether it lies in a voxel, as Open3D's check_if_included does. A voxel
// owns its lower faces and not its upper ones. A point that is not finite lies in none.
// The answer stays on the grid's device, and the caller closes it.
func (g *Grid) Contains(ctx context.Context, src geom.Source) (*tensor.Array[bool], error) {
	grid, err := g.inside()
	if err != nil {
		return nil, err
	}
	cloud, release, err := borrowCloud(ctx, grid.Cells.Device, src)
	if err != nil {
		return nil, err
	}
	defer release()
	marks, err := grid.Contains(ctx, cloud)
	if err != nil {
		return nil, err
	}
	marks.Shape = []int{marks.Len}
	return opaque.Fill(new(tensor.Array[bool]), marks), nil
}
