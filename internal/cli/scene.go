package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// sceneFiles are the files that become a scene's geometries, in order.
type sceneFiles struct {
	paths []string
	// meshes holds each file. A cloud has no triangles, and a mesh without triangles has no vertices either.
	// A saved grid is the cloud of its voxels' centres, by which a camera frames it.
	meshes []*geom.Mesh
	// isCloud marks the files that become grids, with voxels of the given size.
	isCloud []bool
	size    float64
	// saved holds the voxels of each saved grid, and nil for other files.
	saved []*geom.Voxels
	// large holds each cloud that stays in its file, and nil for other files. Its mesh is empty, or its outline.
	large []*largeCloud
}

// readScene reads meshes, clouds and saved grids. A cloud is not read if refuseCloud, which may be nil, objects to it.
func (a *app) readScene(ctx context.Context, paths []string, size float64, refuseCloud func(path string) error) (sceneFiles, error) {
	return a.readSceneWith(ctx, paths, format.Options{SkipAttributes: true}, size, math.MaxInt, refuseCloud)
}

// readSceneWith leaves in their files the clouds that would bring the points in memory past room.
func (a *app) readSceneWith(ctx context.Context, paths []string, options format.Options, size float64, room int, refuseCloud func(path string) error) (sceneFiles, error) {
	files := sceneFiles{paths, make([]*geom.Mesh, len(paths)), make([]bool, len(paths)), size, make([]*geom.Voxels, len(paths)), make([]*largeCloud, len(paths))}
	for i, path := range paths {
		err := a.withInput(ctx, path, options, func(file *format.File) (err error) {
			if file.IsGrid() {
				if files.saved[i], err = file.Voxels(ctx); err == nil {
					files.meshes[i] = &geom.Mesh{Vertices: *files.saved[i].Centers()}
				}
				return err
			}
			if file.IsMesh() && !file.HasFaces() {
				a.warnf("%s is a mesh without triangles, so it adds nothing to the scene", path)
			}
			// A file without points may be meant as either, and so needs no size.
			files.isCloud[i] = !file.IsMesh() && (file.Len() > 0 || size > 0)
			if files.isCloud[i] && refuseCloud != nil {
				if err := refuseCloud(path); err != nil {
					return err
				}
			}
			if files.isCloud[i] && file.Len() > room {
				files.large[i], files.meshes[i] = &largeCloud{cloudFile: cloudFile{a, path, options}, points: file.Len()}, emptyMesh()
				return nil
			} else if files.isCloud[i] {
				room -= file.Len()
			}
			files.meshes[i], err = file.Mesh(ctx)
			return err
		})
		if err == nil {
			err = require3D(path, &files.meshes[i].Vertices)
		}
		if err != nil {
			return files, err
		}
		if !files.isCloud[i] && files.saved[i] == nil && files.meshes[i].Len() == 0 {
			files.meshes[i] = emptyMesh()
		}
		cloud, _ := files.cloud(i)
		a.warnOfDegrees(ctx, path, cloud)
	}
	return files, nil
}

func emptyMesh() *geom.Mesh { return &geom.Mesh{Vertices: *geom.NewCloud[float32](nil)} }

// cloud returns the points of a file that is a cloud, and their number.
func (s sceneFiles) cloud(i int) (geom.Source, int) {
	if large := s.large[i]; large != nil {
		return large, large.Len()
	}
	return &s.meshes[i].Vertices, s.meshes[i].Vertices.Len()
}

func (s sceneFiles) hasCloud() bool { return slices.Contains(s.isCloud, true) }

// hasGrid reports whether the scene will hold a grid.
func (s sceneFiles) hasGrid() bool {
	return s.hasCloud() || slices.ContainsFunc(s.saved, func(voxels *geom.Voxels) bool { return voxels != nil })
}

// vertices returns each cloud's points and each mesh's vertices.
func (s sceneFiles) vertices() []*geom.Cloud {
	clouds := make([]*geom.Cloud, len(s.meshes))
	for i, mesh := range s.meshes {
		clouds[i] = &mesh.Vertices
	}
	return clouds
}

// bounds returns a box around the meshes, and around the voxels that the clouds will fill.
func (s sceneFiles) bounds() geom.Box {
	whole := geom.EmptyBox()
	for i, mesh := range s.meshes {
		box, size := mesh.Bounds(), s.size
		if s.saved[i] != nil {
			size = s.saved[i].Size
		}
		if (s.isCloud[i] || s.saved[i] != nil) && !box.IsEmpty() {
			for axis, length := range box.Size() {
				box.Min[axis] -= size / 2
				box.Max[axis] = box.Min[axis] + size*(math.Round(length/size)+1)
			}
		}
		whole = whole.Union(box)
	}
	return whole
}

// withScene lends work a scene of the meshes, the saved grids, and one grid for each cloud.
func (a *app) withScene(ctx context.Context, dev *engine.Device, files sceneFiles, work func(*raycast.Scene, sceneCounts) error) (err error) {
	var counts sceneCounts
	var grids []*voxel.Grid
	defer func() {
		for _, grid := range grids {
			err = errors.Join(err, grid.Close())
		}
	}()
	geometries := make([]raycast.Geometry, len(files.meshes))
	for i, mesh := range files.meshes {
		if saved := files.saved[i]; saved != nil {
			grid, err := voxel.GridFromVoxels(ctx, dev, saved)
			if err != nil {
				return fmt.Errorf("%s: %w", files.paths[i], err)
			}
			counts.Voxels, counts.Size = counts.Voxels+grid.Len(), cmp.Or(counts.Size, saved.Size)
			grids, geometries[i] = append(grids, grid), grid
			continue
		}
		if !files.isCloud[i] {
			geometries[i] = mesh
			counts.Triangles += mesh.Len()
			continue
		}
		cloud, points := files.cloud(i)
		grid, err := voxel.NewGrid(ctx, dev, cloud, voxel.GridOptions{Size: files.size, Origin: files.large[i].origin(files.size)})
		if err != nil {
			return blame(files.paths[i], err)
		}
		a.countGrid(files.paths[i], points, grid, files.size, &counts.gridCounts)
		grids, geometries[i] = append(grids, grid), grid
	}
	scene, err := raycast.NewScene(ctx, dev, geometries...)
	if bad, ok := errors.AsType[*raycast.GeometryError](err); ok {
		return fmt.Errorf("%s: %w", files.paths[bad.ID], bad.Err)
	} else if err != nil {
		return err
	}
	return errors.Join(work(scene, counts), scene.Close())
}

// defaultSize returns the voxel size for a scene that was given none.
func (a *app) defaultSize(survey picture.Survey) float64 {
	size := survey.VoxelSize()
	if survey.IsCoarsened() {
		a.warnf("a few points far from the rest force a coarse voxel size of %g; remove them to see detail (`voxcast info` shows the bounds)", size)
	}
	return size
}
