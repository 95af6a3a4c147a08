// Package trace is the inside of a scene: its queries and sensors, on cpu and on a GPU, and their sharing among devices.
//
// Package raycast states the contracts. A type of the same name there has the same fields, and is converted, not copied.
// A query reuses the memory of its previous result, which may be nil, so it must set every value.
package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// Geometry is a *geom.Mesh or a *grid.Grid. NewScene refuses any other type.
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
	device  *device.Device
	bounds  geom.Box
	grids   []sceneGrid // without the empty ones
	meshes  *bvh.Tree   // nil if there is no triangle
	dropped int         // triangles
	// hasColoredGrid counts the empty ones too.
	hasColoredGrid bool
	// georeference is the coordinate system of the first geometry that has one.
	georeference *geom.Georeference

	closed  atomic.Bool
	members []*member // nil on a single device; the first has the scene itself
	paces   sync.Map  // a *schedule.Pace for each kind of query

	// mutex guards what the signed queries and pictures work out when they first need it.
	mutex  sync.Mutex
	bodies [SignWinding + 1]*bodies
	placed map[*bodies]*placedBodies
	smooth *smoothing
}

// NewScene builds a scene on a device, or on the first of several. It copies meshes, and borrows grids.
func NewScene(ctx context.Context, dev *device.Device, geometries ...Geometry) (*Scene, error) {
	s := &Scene{device: dev, bounds: geom.EmptyBox()}
	if err := s.device.Check(); err != nil {
		return nil, err
	}
	for _, dev := range s.device.Members {
		s.members = append(s.members, &member{device: dev})
	}
	meshes := make([]*geom.Mesh, len(geometries))
	for id, geometry := range geometries {
		meshes[id], _ = geometry.(*geom.Mesh)
	}
	release, err := bvh.HostNeed(dev, meshes).Reserve(dev.HostMemory)
	if err != nil {
		return nil, err
	}
	defer release()
	for id, geometry := range geometries {
		var err error
		if voxels, ok := geometry.(*grid.Grid); ok {
			s.georeference = cmp.Or(s.georeference, voxels.Georeference.System())
			err = s.addGrid(ctx, id, voxels)
		} else if meshes[id] != nil {
			s.georeference = cmp.Or(s.georeference, meshes[id].Vertices.Georeference.System())
		} else {
			err = fmt.Errorf("it is %T; give a *geom.Mesh, a *voxel.Grid or a *fusion.Volume that is not nil", geometry)
		}
		if err != nil {
			_, earlier := s.checkMeshes(ctx, meshes[:id])
			return nil, cmp.Or(ctx.Err(), earlier, error(&GeometryError{ID: id, Err: err}))
		}
	}
	if err := cmp.Or(s.addMeshes(ctx, meshes), ctx.Err()); err != nil {
		if s.meshes != nil {
			s.meshes.Close()
		}
		return nil, cmp.Or(ctx.Err(), err)
	}
	if s.meshes != nil {
		s.bounds = s.bounds.Union(s.meshes.Bounds)
	}
	return s, nil
}

// addMeshes takes meshes whose places in the list are their ids. Other places are nil.
func (s *Scene) addMeshes(ctx context.Context, meshes []*geom.Mesh) (err error) {
	if s.device.GPU != nil && s.members == nil { // the others of several devices need the host's copy to outlive the first
		if s.meshes, err = bvh.BuildDirect(ctx, s.device, meshes); !errors.Is(err, bvh.ErrUnusual) {
			return err
		}
	}
	builder := bvh.NewSoupBuilder(meshes)
	bounds, err := s.checkMeshes(ctx, meshes)
	if err != nil || bounds.IsEmpty() {
		return err
	}
	soup, err := builder.Build(ctx, bounds, s.dropped == 0)
	if err != nil {
		return err
	}
	return s.buildTree(ctx, soup)
}

// checkMeshes returns the box around the sound triangles, and counts the others.
func (s *Scene) checkMeshes(ctx context.Context, meshes []*geom.Mesh) (geom.Box, error) {
	bounds := geom.EmptyBox()
	for id, mesh := range meshes {
		if mesh == nil {
			continue
		}
		sound, box, err := bvh.Check(ctx, mesh)
		if err != nil {
			return bounds, &GeometryError{ID: id, Err: err}
		}
		if s.dropped += mesh.Len() - sound.Len(); !box.IsEmpty() {
			bounds = bounds.Union(box)
		}
	}
	return bounds, nil
}

func (s *Scene) addGrid(ctx context.Context, id int, g *grid.Grid) error {
	if g.Cells.Device != s.device {
		return errors.New("it is on another device than the scene")
	}
	s.hasColoredGrid = s.hasColoredGrid || g.Colors != nil
	if g.Counts.Len == 0 {
		return nil
	}
	tree, err := g.Tree(ctx)
	s.grids, s.bounds = append(s.grids, sceneGrid{Grid: g, id: uint32(id), tree: tree, sheets: sync.OnceValue(func() *sheetMemo { return new(sheetMemo) })}), s.bounds.Union(g.Bounds())
	return err
}

// Bounds returns the box around all triangles and voxels.
func (s *Scene) Bounds() geom.Box { return s.bounds }

// Dropped returns how many triangles were left out for a corner that is not finite.
func (s *Scene) Dropped() int { return s.dropped }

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
func (s *Scene) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.closed.Swap(true) && s.meshes != nil {
		s.meshes.Close()
		for _, placed := range s.placed {
			placed.close(s)
		}
		if s.smooth != nil {
			s.smooth.startsBuffer.Free()
			s.smooth.cornersBuffer.Free()
		}
	}
	for _, m := range s.members {
		m.close()
	}
}
