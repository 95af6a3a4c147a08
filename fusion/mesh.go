package fusion

import (
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/isosurface"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// MeshOptions choose a volume's surface.
type MeshOptions struct {
	// Level is the distance at which the surface is drawn. A positive one moves it towards the sensors.
	Level float64
	// MinWeight leaves out the samples of less weight, which is about the number of frames that saw them.
	MinWeight float64
}

// Mesh returns the volume's surface by marching cubes, with its colours if it has any. The triangles share their
// vertices and face the side that was seen. The surface ends where a cube has a corner that is unknown, and may be empty.
//
// A volume gives the same triangles on every device, and vertices that agree within 1e-5 voxels.
func (v *Volume) Mesh(ctx context.Context, options MeshOptions) (mesh *geom.Mesh, err error) {
	if math.IsNaN(options.Level) || !(options.MinWeight >= 0) {
		return nil, fmt.Errorf("the level is %g and the minimum weight %g; give a number for each, and no negative weight", options.Level, options.MinWeight)
	}
	err = opaque.Unwrap(v).Use(func(inside *tsdf.Volume) error {
		mesh, err = isosurface.OfVolume(ctx, inside, isosurface.Options{Level: float32(options.Level), MinWeight: float32(options.MinWeight)})
		if err == nil {
			mesh.Vertices.Frame, mesh.Vertices.Georeference = inside.Frame(), inside.Georeference
		}
		return err
	})
	return mesh, err
}
