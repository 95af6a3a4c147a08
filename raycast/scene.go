// Package raycast answers ray and distance queries about a scene of triangle meshes and voxel grids, on a device.
// For meshes its answers are those of Open3D's RaycastingScene.
//
// Build a [Scene] with [NewScene]. [Scene.Cast], [Scene.Occluded], [Scene.Count] and [Scene.List] take [Rays], from an
// array or a sensor, and [Scene.Scan] gives a LiDAR's cloud. [Scene.Closest], [Scene.Distance], [Scene.SignedDistance]
// and [Scene.Occupancy] take [Points], and need a scene of meshes alone.
//
// # Reusing results
//
// A loop saves the time and the garbage of new slices by giving its previous result to the query's Into form, such as
// [Scene.CastInto]. As with append, each slice is overwritten if it has the capacity, and replaced if not. Use only
// what the call returns from then on. The previous result must share no memory with the rays or points, and after an
// error it may hold anything.
package raycast

import (
	"cmp"
	"context"
	"errors"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/trace"
	"github.com/voxcast/voxcast/voxel"
)

// Geometry is what a scene is made of: a *geom.Mesh, a *voxel.Grid or a *fusion.Volume. NewScene refuses any other type.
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
func (e *GeometryError) Error() string { return (*trace.GeometryError)(e).Error() }

// Unwrap returns the fault.
func (e *GeometryError) Unwrap() error { return e.Err }

// publicError gives a geometry's fault the type that callers can ask for.
func publicError(err error) error {
	if bad, ok := errors.AsType[*trace.GeometryError](err); ok {
		return (*GeometryError)(bad)
	}
	return err
}

// Scene is an immutable set of geometries. It is safe for concurrent use.
type Scene struct{ sceneHandle }

type sceneHandle = opaque.Handle[trace.Scene]

// inner treats a Scene that NewScene did not make as an empty one on no device.
func (s *Scene) inner() *trace.Scene {
	if scene := opaque.Unwrap(s); scene != nil {
		return scene
	}
	return new(trace.Scene)
}

// NewScene builds a scene on a device. The geometries' ids count from 0.
//
// Meshes are copied, in float32 around an origin of their own, so a scene at map coordinates is as exact as one at
// zero. Grids must be on the same device, at most 2^20 voxels wide, and stay open while the scene is in use.
// A volume is taken as the mesh that it has now, so later frames need a new scene.
//
// On several devices the scene lives on the first. The others get copies when a query is long enough to pay for them,
// and which of them answers a ray or point then varies from run to run.
func NewScene(ctx context.Context, dev *engine.Device, geometries ...Geometry) (*Scene, error) {
	inner := make([]trace.Geometry, len(geometries))
	for id, geometry := range geometries {
		inner[id] = geometry
		if grid, ok := geometry.(*voxel.Grid); ok && opaque.Unwrap(grid) != nil {
			inner[id] = opaque.Unwrap(grid)
		} else if volume, ok := geometry.(*fusion.Volume); ok {
			surface, err := volume.Mesh(ctx, fusion.MeshOptions{})
			if err != nil {
				return nil, cmp.Or(ctx.Err(), error(&GeometryError{ID: id, Err: err}))
			}
			inner[id] = surface
		}
	}
	scene, err := trace.NewScene(ctx, opaque.Unwrap(dev), inner...)
	if err != nil {
		return nil, publicError(err)
	}
	return &Scene{opaque.Wrap(scene)}, nil
}

// Bounds returns the box around all triangles and voxels.
func (s *Scene) Bounds() geom.Box { return s.inner().Bounds() }

// Dropped returns how many triangles were left out for a corner that is not finite. The others keep their ids.
func (s *Scene) Dropped() int { return s.inner().Dropped() }

// OpenMeshes returns the ids of the meshes that are not closed: with coincident vertices merged and doubled faces taken
// once, they have a hole or a rim.
func (s *Scene) OpenMeshes(ctx context.Context) ([]int, error) {
	ids, err := s.inner().OpenMeshes(ctx)
	return ids, publicError(err)
}

// Close frees the scene's memory on the device. It leaves the grids open.
func (s *Scene) Close() error {
	s.inner().Close()
	return nil
}
