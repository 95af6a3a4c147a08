package workload

import (
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

// obliqueView looks across the terrain from above one corner, about 25 degrees below the horizon.
func obliqueView(width, height int) (geom.Camera, error) {
	return geom.LookAt(geom.Vec3{-50, -50, 300}, geom.Vec3{370, 370, 25}, geom.Vec3{0, 0, 1}, 60, width, height)
}

func runGrid(ctx context.Context, dev *engine.Device, input *geom.Cloud) (report Report, err error) {
	camera, err := obliqueView(1920, 1080)
	if err != nil {
		return report, err
	}
	cloud, err := tensor.FromCloud(ctx, dev, input)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, cloud.Close()) }()

	built, build, err := measure(ctx, "build", func(ctx context.Context) (gridScene, error) {
		return buildScene(ctx, dev, cloud)
	}, gridScene.close)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, built.close()) }()

	hits, rays, err := timeCast(ctx, "rays", built.scene, raycast.FromCamera(camera))
	if err != nil {
		return report, err
	}
	voxels, err := built.grid.Read(ctx)
	if err != nil {
		return report, err
	}
	dense, err := checkGrid(input, voxels)
	if err != nil {
		return report, fmt.Errorf("wrong grid: %w", err)
	}
	hitCount, err := dense.checkHits(camera, hits)
	if err != nil {
		return report, fmt.Errorf("wrong hits: %w", err)
	}
	return Report{Voxels: voxels.Len(), Rays: len(hits.T), Hits: hitCount, Timings: []Timing{build, rays}}, nil
}

// gridScene is all that stands between resident points and the first ray.
type gridScene struct {
	grid  *voxel.Grid
	scene *raycast.Scene
}

func buildScene(ctx context.Context, dev *engine.Device, points geom.Source) (gridScene, error) {
	grid, err := voxel.NewGrid(ctx, dev, points, voxel.GridOptions{Size: terrainVoxel, Origin: &geom.Vec3{}})
	if err != nil {
		return gridScene{}, err
	}
	scene, err := raycast.NewScene(ctx, dev, grid)
	if err != nil {
		return gridScene{}, errors.Join(err, grid.Close())
	}
	return gridScene{grid, scene}, nil
}

func (g gridScene) close() error { return errors.Join(g.scene.Close(), g.grid.Close()) }
