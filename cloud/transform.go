package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/transform"
)

// Transform returns the cloud with its points moved and its normals turned, with the same bits on every device.
// A translation makes float32 points float64. The result has a scale and an offset that keep the precision in LAS.
// Each use of it moves c anew, a block at a time, so it takes hardly any memory; Load keeps it.
func Transform(ctx context.Context, c *Cloud, affine geom.Affine) (*Cloud, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, err
	}
	return wrapOrFail(transform.Cloud(ctx, inside, affine))
}

// TransformMesh is Transform for a mesh on the host, and returns a new one. A mirror reverses the triangles, so that
// they face outward if they did.
func TransformMesh(ctx context.Context, dev *engine.Device, mesh *geom.Mesh, affine geom.Affine) (*geom.Mesh, error) {
	switch {
	case mesh == nil:
		return nil, errors.New("the mesh is nil")
	case len(mesh.Triangles)%3 != 0:
		return nil, fmt.Errorf("the mesh has %d indices; there must be 3 for each triangle", len(mesh.Triangles))
	}
	points, err := Stream(ctx, dev, &mesh.Vertices)
	if err != nil {
		return nil, err
	}
	moved, err := Transform(ctx, points, affine)
	if err = cmp.Or(err, points.Close()); err != nil {
		return nil, err
	}
	vertices, err := moved.Read(ctx)
	if err = cmp.Or(err, moved.Close()); err != nil {
		return nil, err
	}
	triangles := slices.Clone(mesh.Triangles)
	if transform.Mirrors(affine.Linear) {
		for triangle := range slices.Chunk(triangles, 3) {
			slices.Reverse(triangle[1:])
		}
	}
	return &geom.Mesh{Vertices: *vertices, Triangles: triangles, Points: slices.Clone(mesh.Points)}, nil
}
