package cli

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/picture"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// sceneFiles are the clouds that become a scene's geometries, in order.
type sceneFiles struct {
	paths  []string
	clouds []*geom.Cloud
	size   float64
}

// withScene lends work a scene of one grid for each file.
func (a *app) withScene(ctx context.Context, dev *engine.Device, files sceneFiles, work func(*raycast.Scene, gridCounts) error) (err error) {
	var counts gridCounts
	var grids []*voxel.Grid
	defer func() {
		for _, grid := range grids {
			err = errors.Join(err, grid.Close())
		}
	}()
	geometries := make([]raycast.Geometry, len(files.clouds))
	for i, cloud := range files.clouds {
		grid, err := a.newGrid(ctx, dev, files.paths[i], cloud, voxel.GridOptions{Size: files.size}, &counts)
		if err != nil {
			return err
		}
		grids, geometries[i] = append(grids, grid), grid
	}
	scene, err := raycast.NewScene(ctx, dev, geometries...)
	if err != nil {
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
