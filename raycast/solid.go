package raycast

import (
	"context"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/opaque"
	"github.com/voxcast/voxcast/internal/sparse"
	"github.com/voxcast/voxcast/voxel"
)

// SolidGrid builds the grid of exactly the voxels whose centre is inside a mesh, by the rule Auto. A centre on a face
// counts as if it had moved a hair up each axis. Each voxel has a count of 1 and no colour.
// The work follows the number of cells in the mesh's bounds, all of which the device must have room for.
func SolidGrid(ctx context.Context, device *engine.Device, mesh *geom.Mesh, options voxel.GridOptions) (*voxel.Grid, error) {
	if err := sparse.CheckArguments(opaque.Unwrap(device), options.Size, options.Origin); err != nil {
		return nil, err
	}
	var scene *Scene
	inside := func(n int, point func(int) geom.Vec3) ([]bool, error) {
		return scene.Occupancy(ctx, Points{shape: []int{n}, count: n, at: point}, SignOptions{})
	}
	solid, err := sparse.FromSolid(ctx, opaque.Unwrap(device), mesh, options.Size, options.Origin, func() (_ sparse.Inside, err error) {
		scene, err = NewScene(ctx, device, mesh)
		return inside, err
	})
	if scene != nil {
		_ = scene.Close() // It cannot fail.
	}
	if err != nil {
		return nil, err
	}
	return opaque.Fill(&voxel.Grid{}, solid), nil
}
