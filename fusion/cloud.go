package fusion

import (
	"context"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/discs"
	"github.com/voxcast/voxcast/internal/spatial/isosurface"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// CloudOptions are the arguments of MeshCloud.
type CloudOptions struct {
	// Size is the voxel's edge. It may be as small as a quarter of the points' spacing. The default is that spacing, or
	// more if the memory needs it.
	Size float64
}

// CloudSummary tells how MeshCloud went about its work.
type CloudSummary struct {
	// Size is the edge of the voxels that were used.
	Size float64
}

// MeshCloud returns the surface that the points of src lie on, with their colours. It faces the way of their own normals,
// or else of those that cloud.Normals would give. It is closed where the points are, and ends within about two spacings
// of their edge. Points that are withheld, not finite or far from all others are left out.
//
// A surface that would pass the memory budget is engine.ErrTooLarge, with a size that fits.
func MeshCloud(ctx context.Context, dev *engine.Device, src geom.Source, options CloudOptions) (*geom.Mesh, CloudSummary, error) {
	points, err := outofcore.Open(ctx, opaque.Unwrap(dev), src)
	if err != nil {
		return nil, CloudSummary{}, err
	}
	defer points.Close()
	volume, err := discs.FromCloud(ctx, points, options.Size)
	if err != nil {
		return nil, CloudSummary{}, err
	}
	defer volume.Close()
	mesh, err := isosurface.OfVolume(ctx, volume, isosurface.Options{})
	if err != nil {
		return nil, CloudSummary{}, err
	}
	// The discs' planes overshoot a sharp tip or crease, and leave a small hole there.
	const mostHoleEdges = 48
	isosurface.CloseHoles(mesh, mostHoleEdges)
	mesh.Vertices.Frame, mesh.Vertices.Georeference = points.Schema.Frame, points.Schema.Georeference
	return mesh, CloudSummary{volume.Size}, nil
}
