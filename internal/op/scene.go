package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// buildScene returns a scene of the meshes, the saved grids, and a grid of that size for each cloud. The job owns it.
func (j *Job) buildScene(ctx context.Context, items input.Scene, size float64) (scene *raycast.Scene, counts sceneCounts, err error) {
	geometries := make([]raycast.Geometry, len(items))
	for i, item := range items {
		if item.Mesh != nil {
			geometries[i], counts.Triangles = item.Mesh, counts.Triangles+item.Mesh.Len()
		} else if geometries[i], err = j.gridOf(ctx, item, size, &counts.gridCounts); err != nil {
			return nil, counts, item.Blame(tooWideFirst(ctx, items, size, err))
		}
	}
	scene, err = raycast.NewScene(ctx, j.Device, geometries...)
	if bad, ok := errors.AsType[*raycast.GeometryError](err); ok {
		return nil, counts, fmt.Errorf("%s: %w", items[bad.ID].Name(), tooWideFirst(ctx, items, size, bad.Err))
	}
	j.Own(scene)
	return scene, counts, err
}

// tooWideFirst replaces a refusal whose remedy would leave some cloud too wide for rays.
func tooWideFirst(ctx context.Context, items input.Scene, size float64, refusal error) error {
	widest := 0.0
	for _, item := range items {
		if errors.Is(refusal, engine.ErrTooLarge) && item.Kind() == Cloud {
			if box, err := item.Bounds(ctx); err == nil && !box.IsEmpty() {
				sides := box.Size()
				widest = max(widest, slices.Max(sides[:]))
			}
		}
	}
	if least := grid.LeastCastable(widest); size < least {
		return grid.TooWide(math.Ceil(widest/size), fmt.Sprintf("use a size of at least %g", cells.SizeAbove(least)))
	}
	return refusal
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
