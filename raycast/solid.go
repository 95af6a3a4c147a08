package raycast

import (
	"context"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/trace"
	"github.com/voxcast/voxcast/voxel"
)

// SolidGrid builds the grid of exactly the voxels whose centre is inside a mesh, by SignAuto. A centre on a face
// counts as if it had moved a hair up each axis. Each voxel has a count of 1 and no colour.
// The work follows the number of cells in the mesh's bounds, all of which the device must have room for.
func SolidGrid(ctx context.Context, device *engine.Device, mesh *geom.Mesh, options voxel.GridOptions) (*voxel.Grid, error) {
	dev := opaque.Unwrap(device)
	if err := grid.CheckArguments(dev, options.Size, options.Origin); err != nil {
		return nil, err
	}
	filled, _, err := trace.FillSolid(ctx, dev, dev, mesh, options.Size, options.Origin)
	if err != nil {
		return nil, publicError(err)
	}
	return opaque.Fill(&voxel.Grid{}, filled), nil
}
