package gpu_test

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

// A realJob goes from host data to a host result through the public packages, and closes all that it makes.
type realJob func(context.Context, *engine.Device) (any, error)

var realJobs = map[string]realJob{
	"tensor": func(ctx context.Context, dev *engine.Device) (_ any, err error) {
		values, err := tensor.From(ctx, dev, coordinates, len(coordinates))
		if err != nil {
			return nil, err
		}
		doubled, err := tensor.Add(ctx, values, values)
		if err = errors.Join(err, values.Close()); err != nil {
			return nil, err
		}
		result, err := doubled.Read(ctx)
		return result, errors.Join(err, doubled.Close())
	},
	"voxelize": func(ctx context.Context, dev *engine.Device) (any, error) {
		return voxel.VoxelizeHost(ctx, dev, geom.NewCloud(coordinates).Points, voxel.Options{Size: []float64{0.25}})
	},
	"downsample": func(ctx context.Context, dev *engine.Device) (any, error) {
		thinned, _, err := voxel.Downsample(ctx, dev, geom.NewCloud(coordinates), voxel.PoolOptions{Size: 0.25, Cells: voxel.MinCells})
		return thinned, err
	},
	"cast at a grid": func(ctx context.Context, dev *engine.Device) (_ any, err error) {
		grid, err := voxel.NewGrid(ctx, dev, geom.NewCloud(coordinates), voxel.GridOptions{Size: 0.25})
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, grid.Close()) }()
		return ask(ctx, dev, grid, func(scene *raycast.Scene) (any, error) {
			return scene.Cast(ctx, raycast.FromArray(geom.NewArray(coordinates, len(coordinates)/6, 6)), raycast.CastOptions{})
		})
	},
	"distance to a mesh": func(ctx context.Context, dev *engine.Device) (any, error) {
		mesh := &geom.Mesh{Vertices: *geom.NewCloud(coordinates[:12]), Triangles: []uint32{0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2}}
		return ask(ctx, dev, mesh, func(scene *raycast.Scene) (any, error) {
			return scene.Distance(ctx, raycast.PointArray(geom.NewCloud(coordinates).Points))
		})
	},
}

// coordinates are enough to go through staging.
var coordinates = func() []float32 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float32, 1200)
	for i := range values {
		values[i] = 2*random.Float32() - 1
	}
	return values
}()

func ask(ctx context.Context, dev *engine.Device, geometry raycast.Geometry, query func(*raycast.Scene) (any, error)) (any, error) {
	scene, err := raycast.NewScene(ctx, dev, geometry)
	if err != nil {
		return nil, err
	}
	answer, err := query(scene)
	return answer, errors.Join(err, scene.Close())
}
