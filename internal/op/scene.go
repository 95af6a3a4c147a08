package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// readScene opens a scene's members, unless it is kept.
func (j *Job) readScene(ctx context.Context, reader *input.Reader, entries []input.Entry, options input.SceneOptions) (input.Scene, error) {
	if kept := j.keptScene(); kept != nil {
		reader.Unit = kept.unit
		return kept.items, nil
	}
	return reader.Scene(ctx, entries, options)
}

func (j *Job) sceneBounds(ctx context.Context, items input.Scene, size float64) (geom.Box, error) {
	if kept := j.keptScene(); kept != nil {
		return kept.bounds, nil
	}
	return items.Bounds(ctx, size)
}

// buildScene returns the kept scene, or else a new one that the job owns.
func (j *Job) buildScene(ctx context.Context, items input.Scene, size float64) (*raycast.Scene, sceneCounts, error) {
	if kept := j.keptScene(); kept != nil {
		return kept.scene, kept.counts, nil
	}
	scene, counts, err := j.newScene(ctx, items, size)
	j.Own(scene)
	return scene, counts, err
}

// newScene returns a scene of the meshes, the saved grids, and a grid of that size for each cloud.
func (j *Job) newScene(ctx context.Context, items input.Scene, size float64) (scene *raycast.Scene, counts sceneCounts, err error) {
	geometries := make([]raycast.Geometry, len(items))
	for i, item := range items {
		if item.Mesh != nil {
			geometries[i] = item.Mesh
			counts.addMesh(item)
		} else if geometries[i], err = j.gridOf(ctx, item, size, &counts.gridCounts); err != nil {
			return nil, counts, item.Blame(j.tooWideFirst(ctx, items, size, err))
		}
	}
	scene, err = raycast.NewScene(ctx, j.Device, geometries...)
	if bad, ok := errors.AsType[*raycast.GeometryError](err); ok {
		return nil, counts, fmt.Errorf("%s: %w", items[bad.ID].Name(), j.tooWideFirst(ctx, items, size, bad.Err))
	}
	return scene, counts, err
}

// tooWideFirst replaces a refusal whose remedy would leave some cloud too wide for rays.
func (j *Job) tooWideFirst(ctx context.Context, items input.Scene, size float64, refusal error) error {
	if !errors.Is(refusal, engine.ErrTooLarge) {
		return refusal
	}
	var clouds []geom.Source
	for _, item := range items {
		if item.Kind() == Cloud {
			clouds = append(clouds, item.Points)
		}
	}
	return cmp.Or(grid.CheckCastable(ctx, opaque.Unwrap(j.Device), size, clouds...), refusal)
}

func (j *Job) gridOf(ctx context.Context, item *input.Item, size float64, counts *gridCounts) (grid *voxel.Grid, err error) {
	if item.Voxels != nil {
		grid, err = voxel.GridFromVoxels(ctx, j.Device, item.Voxels)
	} else {
		grid, err = voxel.NewGrid(ctx, j.Device, item.Points, voxel.GridOptions{Size: size})
	}
	if err != nil {
		return nil, err
	}
	if j.Own(grid); item.Voxels == nil {
		return grid, j.countGrid(ctx, item, grid, counts)
	}
	counts.Voxels, counts.Size = counts.Voxels+grid.Len(), cmp.Or(counts.Size, grid.Size())
	return grid, nil
}

// cellsIn estimates how many cells of that size a box holds.
func cellsIn(box geom.Box, size float64) float64 {
	if box.IsEmpty() {
		return 0
	}
	sides := box.Size().Scale(1 / size)
	return (sides[0] + 1) * (sides[1] + 1) * (sides[2] + 1)
}
