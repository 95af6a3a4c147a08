package fusion

import (
	"context"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/isosurface"
)

// MeshField returns the surface at which a field has the value level, by marching cubes. Its triangles share their
// vertices and face outward. It is closed except beside a NaN, also where the inside reaches the field's rim, and is
// empty if all values lie on one side of the level.
func MeshField(ctx context.Context, dev *engine.Device, field *geom.Field, level float64) (*geom.Mesh, error) {
	return isosurface.OfLattice(ctx, opaque.Unwrap(dev), field, level)
}
