package trace

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// FillSolid returns the grid, on home, of the cells whose centres are inside a mesh, and whether that mesh is open.
// The mesh's scene is built on worker, and only once the grid is known to fit.
func FillSolid(ctx context.Context, worker, home *device.Device, mesh *geom.Mesh, size float64, origin *geom.Vec3) (_ *grid.Grid, isOpen bool, err error) {
	solid, err := grid.NewSolid(ctx, home, mesh, size, origin)
	if err != nil {
		return nil, false, err
	}
	scene, err := NewScene(ctx, worker, mesh)
	if err != nil {
		return nil, false, err
	}
	defer scene.Close()
	open, err := scene.OpenMeshes(ctx) // the scene keeps the answer for its queries
	if err != nil {
		return nil, false, err
	}
	const cellsAtATime = 1 << 22
	var answers []bool
	for first := 0; first < solid.Cells(); first += cellsAtATime {
		n := min(cellsAtATime, solid.Cells()-first)
		centers := Points{shape: []int{n}, count: n, at: func(i int) geom.Vec3 { return solid.Center(first + i) }}
		if answers, err = scene.Occupancy(ctx, answers, centers, SignOptions{}); err != nil {
			return nil, false, err
		}
		for i, inside := range answers {
			if inside {
				solid.Add(first + i)
			}
		}
	}
	filled, err := grid.In(mesh.Vertices.Georeference)(solid.Grid(ctx))
	if err != nil {
		return nil, false, err
	}
	filled.Dropped = scene.dropped
	return filled, len(open) > 0, nil
}
