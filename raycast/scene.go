// Package raycast casts rays at a scene of voxel grids, on a device.
package raycast

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/opaque"
	"github.com/voxcast/voxcast/internal/resident"
	"github.com/voxcast/voxcast/internal/sparse"
	"github.com/voxcast/voxcast/voxel"
)

// Geometry is what a scene is made of: a *voxel.Grid.
type Geometry interface {
	Bounds() geom.Box
}

// Scene is an immutable set of geometries that rays are cast at. It is safe for concurrent use.
type Scene struct {
	device *resident.Device
	grids  []sceneGrid // without the empty ones
	closed atomic.Bool
}

type sceneGrid struct {
	*sparse.Grid
	id   uint32
	tree *sparse.Tree
}

// maxCellsAway is the distance of an origin from a grid, in voxels, past which a ray misses it.
// A float32 direction cannot aim that far.
const maxCellsAway = 1e12

// inCells returns a ray's origin in the tree's cells, and whether it is within reach. Its whole part is the cell
// that a point there would get, even where moving to the tree's corner rounds up.
func (g *sceneGrid) inCells(origin geom.Vec3) (local geom.Vec3, inReach bool) {
	for axis, x := range origin {
		cells, first := (x-g.Origin[axis])/g.Size, float64(g.First[axis])
		if local[axis] = cells - first; local[axis] >= math.Floor(cells)-first+1 {
			local[axis] = math.Nextafter(local[axis], math.Inf(-1))
		}
		if math.Abs(local[axis]) > maxCellsAway {
			return local, false
		}
	}
	return local, true
}

// NewScene returns a scene of geometries that are on the given device, and must stay open while it is in use.
// Their ids count from 0. A grid may be up to 2^20 voxels wide.
func NewScene(ctx context.Context, device *engine.Device, geometries ...Geometry) (*Scene, error) {
	scene := &Scene{device: opaque.Unwrap(device)}
	if err := scene.device.Check(); err != nil {
		return nil, err
	}
	for id, geometry := range geometries {
		grid, ok := geometry.(*voxel.Grid)
		if !ok || grid == nil {
			return nil, fmt.Errorf("%w: geometry %d is a %T; a scene holds voxel grids", engine.ErrUnsupported, id, geometry)
		}
		inner := opaque.Unwrap(grid)
		if inner.Cells.Device != scene.device {
			return nil, fmt.Errorf("geometry %d is on another device than the scene", id)
		}
		if grid.Len() == 0 {
			continue
		}
		tree, err := inner.Tree(ctx)
		if err != nil {
			return nil, err
		}
		scene.grids = append(scene.grids, sceneGrid{Grid: inner, id: uint32(id), tree: tree})
	}
	return scene, nil
}

// Close ends the use of the scene. It leaves its geometries open.
func (s *Scene) Close() error {
	s.closed.Store(true)
	return nil
}
