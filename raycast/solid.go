package raycast

import (
	"context"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/solid"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/trace"
	"github.com/voxcast/voxcast/voxel"
)

// SolidGrid builds the grid of exactly the voxels whose centre is inside a mesh, by SignAuto. A centre on a face
// counts as if it had moved a hair up each axis. Each voxel has a count of 1 and no colour.
// The work follows the number of cells in the mesh's bounds, all of which the device must have room for.
func SolidGrid(ctx context.Context, device *engine.Device, mesh *geom.Mesh, options voxel.GridOptions) (*voxel.Grid, error) {
	if err := grid.CheckArguments(opaque.Unwrap(device), options.Size, options.Origin); err != nil {
		return nil, err
	}
	grid, _, err := solid.Fill(ctx, opaque.Unwrap(device), mesh, options,
		func() (*Scene, error) { return NewScene(ctx, device, mesh) },
		func(n int, point func(int) geom.Vec3) Points { return Points{trace.PointsAt(n, point)} })
	if err != nil {
		return nil, err
	}
	return opaque.Fill(&voxel.Grid{}, grid), nil
}
