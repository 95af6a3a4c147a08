package voxel

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// GridFromVoxels puts a copy of voxels, such as those of a saved grid, on a device. They may be in any order, and of
// rows with the same index the last stays. Without counts, each voxel gets a count of 1.
func GridFromVoxels(ctx context.Context, device *engine.Device, voxels *geom.Voxels) (*Grid, error) {
	if err := voxels.Validate(); err != nil {
		return nil, err
	}
	if err := grid.CheckArguments(opaque.Unwrap(device), voxels.Size, &voxels.Origin); err != nil {
		return nil, err
	}
	return wrapGrid(grid.FromVoxels(ctx, opaque.Unwrap(device), voxels))
}

// DenseGrid returns a grid that fills a box, as Open3D's create_dense does: its origin is box.Min, and it has
// round(length / size) voxels along each axis, each with a count of 1 and no colour.
func DenseGrid(ctx context.Context, device *engine.Device, box geom.Box, size float64) (*Grid, error) {
	if box.IsEmpty() || !box.Size().IsFinite() {
		return nil, fmt.Errorf("the box reaches from %v to %v; its corners must be finite, and the lower one first", box.Min, box.Max)
	}
	if err := grid.CheckArguments(opaque.Unwrap(device), size, &box.Min); err != nil {
		return nil, err
	}
	return wrapGrid(grid.Dense(ctx, opaque.Unwrap(device), box.Min, box.Size(), size))
}

// GridFromMesh builds the grid of the cells that a mesh's surface touches, by Open3D's rule: a face that lies exactly
// between two cells sets only the upper one. A voxel's count is that of its triangles, and it has no colour.
// The work follows the surface's area, however the triangles share it. For a filled mesh, see raycast.SolidGrid.
func GridFromMesh(ctx context.Context, device *engine.Device, mesh *geom.Mesh, options GridOptions) (*Grid, error) {
	if err := grid.CheckArguments(opaque.Unwrap(device), options.Size, options.Origin); err != nil {
		return nil, err
	}
	return wrapGrid(grid.FromSurface(ctx, opaque.Unwrap(device), opaque.Unwrap(device), mesh, options.Size, options.Origin))
}

func wrapGrid(grid *grid.Grid, err error) (*Grid, error) {
	if err != nil {
		return nil, err
	}
	return &Grid{opaque.Wrap(grid)}, nil
}
