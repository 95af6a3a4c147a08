package fusion

import (
	"context"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/discs"
	"github.com/voxcast/voxcast/internal/spatial/isosurface"
)

// CloudOptions are the arguments of MeshCloud.
type CloudOptions struct {
	// Size is the voxel's edge. It may be as small as a quarter of the points' spacing. The default is that spacing, or
	// more if the memory needs it.
	Size float64
}

// MeshCloud returns the surface that a cloud's points lie on, with their colours, and the size of the voxels that made
// it. It faces the way of the cloud's own normals, or else of those that cloud.Normals would give. It is closed where the
// points are, and ends within about two spacings of their edge. Points that are withheld, not finite or far from all
// others are left out.
//
// A surface that would pass the memory budget is engine.ErrTooLarge, with a size that fits.
func MeshCloud(ctx context.Context, c *cloud.Cloud, options CloudOptions) (mesh *geom.Mesh, size float64, err error) {
	volume, err := discs.FromCloud(ctx, opaque.Unwrap(c), options.Size)
	if err != nil {
		return nil, 0, err
	}
	defer volume.Close()
	if mesh, err = isosurface.OfVolume(ctx, volume, isosurface.Options{}); err != nil {
		return nil, 0, err
	}
	// The discs' planes overshoot a sharp tip or crease, and leave a small hole there.
	const mostHoleEdges = 48
	isosurface.CloseHoles(mesh, mostHoleEdges)
	schema := opaque.Unwrap(c).Schema
	mesh.Vertices.Frame, mesh.Vertices.Georeference = schema.Frame, schema.Georeference
	return mesh, volume.Size, nil
}
