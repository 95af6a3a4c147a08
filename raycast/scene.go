// Package raycast answers ray and distance queries about a scene of triangle meshes and voxel grids, on a device.
// For meshes its answers are those of Open3D's RaycastingScene.
//
// Build a [Scene] with [NewScene]. [Scene.Cast], [Scene.Occluded], [Scene.Count] and [Scene.List] take [Rays], from an
// array or a sensor, and [Scene.Scan] gives a LiDAR's cloud. [Scene.Closest], [Scene.Distance], [Scene.SignedDistance]
// and [Scene.Occupancy] take [Points], and need a scene of meshes alone.
package raycast

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/sight"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
	"github.com/voxcast/voxcast/voxel"
)

// Geometry is what a scene is made of: a *geom.Mesh or a *voxel.Grid. NewScene refuses any other type.
// A mesh without triangles adds nothing: to cast rays at a cloud, make it a grid with voxel.NewGrid.
type Geometry interface {
	Bounds() geom.Box
}

// GeometryError is a fault in one of a scene's geometries.
type GeometryError struct {
	// ID is the geometry's place among the arguments of NewScene.
	ID  int
	Err error
}

// Error names the geometry and its fault.
func (e *GeometryError) Error() string { return fmt.Sprintf("geometry %d: %v", e.ID, e.Err) }

// Unwrap returns the fault.
func (e *GeometryError) Unwrap() error { return e.Err }

// Scene is an immutable set of geometries. It is safe for concurrent use.
type Scene struct {
	sceneHandle
	device *device.Device
	bounds geom.Box
	grids  []sceneGrid // without the empty ones
	meshes *bvh.Tree   // nil if there is no triangle
	// hasColoredGrid counts the empty ones too.
	hasColoredGrid bool

	closed atomic.Bool
	crew   []*member // nil on a single device; the first has the scene itself
	paces  sync.Map  // a *team.Pace for each kind of query

	// mutex guards what the signed queries and pictures work out when they first need it.
	mutex    sync.Mutex
	open     []uint32 // 1 for each mesh that is not closed
	windings []*bvh.Winding
	smooth   *smoothing
}

// NewScene builds a scene on a device. The geometries' ids count from 0.
//
// Meshes are copied, in float32 around an origin of their own, so a scene at map coordinates is as exact as one at
// zero. Grids must be on the same device, at most 2^20 voxels wide, and stay open while the scene is in use.
//
// On several devices the scene lives on the first. The others get copies when a query is long enough to pay for them,
// and which of them answers a ray or point then varies from run to run.
func NewScene(ctx context.Context, dev *engine.Device, geometries ...Geometry) (*Scene, error) {
	s := &Scene{device: opaque.Unwrap(dev), bounds: geom.EmptyBox()}
	s.sceneHandle = opaque.Wrap(new(sight.Scene[Rays](sightedScene{s})))
	if err := s.device.Check(); err != nil {
		return nil, err
	}
	for _, dev := range s.device.Members {
		s.crew = append(s.crew, &member{device: dev})
	}
	meshes, meshBounds := make([]*geom.Mesh, len(geometries)), geom.EmptyBox()
	for id, geometry := range geometries {
		err := fmt.Errorf("it is %T; give a *geom.Mesh or a *voxel.Grid that is not nil", geometry)
		if grid, ok := geometry.(*voxel.Grid); ok && opaque.Unwrap(grid) != nil {
			err = s.addGrid(ctx, id, grid)
		} else if mesh, ok := geometry.(*geom.Mesh); ok && mesh != nil {
			var box geom.Box
			if box, err = bvh.Check(ctx, mesh); !box.IsEmpty() {
				meshes[id], meshBounds = mesh, meshBounds.Union(box)
			}
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, &GeometryError{ID: id, Err: err}
		}
	}
	if meshBounds.IsEmpty() {
		return s, nil
	}
	s.bounds = s.bounds.Union(meshBounds)
	soup, err := bvh.NewSoup(ctx, meshes, meshBounds)
	if err == nil {
		err = s.buildTree(ctx, soup)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Scene) addGrid(ctx context.Context, id int, grid *voxel.Grid) error {
	inner := opaque.Unwrap(grid)
	if inner.Cells.Device != s.device {
		return errors.New("it is on another device than the scene")
	}
	s.hasColoredGrid = s.hasColoredGrid || grid.HasColor()
	if grid.Len() == 0 {
		return nil
	}
	tree, err := inner.Tree(ctx)
	s.grids, s.bounds = append(s.grids, sceneGrid{Grid: inner, id: uint32(id), tree: tree}), s.bounds.Union(grid.Bounds())
	return err
}

// Bounds returns the box around all triangles and voxels.
func (s *Scene) Bounds() geom.Box { return s.bounds }

func (s *Scene) check() error {
	if s.closed.Load() {
		return fmt.Errorf("the scene is %w", gpu.ErrClosed)
	}
	for _, grid := range s.grids {
		if err := grid.Cells.Check(); err != nil {
			return &GeometryError{ID: int(grid.id), Err: err}
		}
	}
	return s.device.Check()
}

// Close frees the scene's memory on the device. It leaves the grids open.
func (s *Scene) Close() error {
	if s == nil {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.closed.Swap(true) && s.meshes != nil {
		s.meshes.Close()
		for _, winding := range s.windings {
			winding.Dipoles.Free()
		}
		if s.smooth != nil {
			s.smooth.starts.Free()
			s.smooth.corners.Free()
		}
	}
	for _, m := range s.crew {
		m.close()
	}
	return nil
}
