// Package solid fills a mesh with voxels, for raycast.SolidGrid and for the command that keeps the grid on the host.
package solid

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/voxel"
)

// Scene is a raycast.Scene, with that package's Points and SignOptions.
type Scene[Points, Options any] interface {
	Occupancy(context.Context, Points, Options) ([]bool, error)
	OpenMeshes(context.Context) ([]int, error)
	Close() error
}

// Fill returns the grid, on home, of the cells whose centres are inside a mesh, and whether that mesh is open.
// The mesh's scene may be on any device, and is built only once the grid is known to fit.
func Fill[Points, Options any, S Scene[Points, Options]](ctx context.Context, home *device.Device, mesh *geom.Mesh, options voxel.GridOptions,
	newScene func() (S, error), asPoints func(n int, point func(int) geom.Vec3) Points,
) (g *grid.Grid, isOpen bool, err error) {
	var scene S
	defer func() { _ = scene.Close() }() // It cannot fail, and leaves a nil scene alone.
	inside := func(n int, point func(int) geom.Vec3) ([]bool, error) {
		var byDefault Options
		return scene.Occupancy(ctx, asPoints(n, point), byDefault)
	}
	g, err = grid.FromSolid(ctx, home, mesh, options.Size, options.Origin, func() (_ grid.Inside, err error) {
		if scene, err = newScene(); err != nil {
			return nil, err
		}
		open, err := scene.OpenMeshes(ctx) // the scene keeps the answer for its queries
		isOpen = len(open) > 0
		return inside, err
	})
	return g, isOpen, err
}
