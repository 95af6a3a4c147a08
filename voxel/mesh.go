package voxel

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/isosurface"
)

// Mesh returns a closed surface around the voxels, with their colours, by marching cubes. It follows their outer faces
// and cuts off their edges. Its triangles share their vertices and face outward. Voxels that share no face stay apart.
func (g *Grid) Mesh(ctx context.Context) (*geom.Mesh, error) {
	voxels, err := g.Read(ctx)
	if err != nil {
		return nil, err
	}
	return isosurface.OfVoxels(ctx, opaque.Unwrap(g).Cells.Device, voxels)
}
