package voxel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// Union returns a new grid of the voxels that are in g, in other, or in both. A voxel of both keeps g's count and
// colour. If only one grid has colours, the voxels taken from the other are black.
//
// The grids must be on one device and one lattice: their sizes are equal, and their origins are a whole number of
// voxels apart. The result has g's origin.
func (g *Grid) Union(ctx context.Context, other *Grid) (*Grid, error) {
	own, theirs, err := g.alignWith(other)
	if err != nil {
		return nil, err
	}
	var union *grid.Grid
	added, err := theirs.Among(ctx, own, false)
	if err == nil {
		union, err = grid.In(own.Georeference)(own.Merge(ctx, grid.Shifted{Grid: added, By: theirs.By}))
		added.Close()
	}
	n := g.Len() + other.Len()
	sizes := slices.Concat(grid.ArraySizes(other.Len(), other.HasColor()), grid.ArraySizes(n, g.HasColor() || other.HasColor()), []int{4 * n, 4 * n})
	return wrapGrid(union, own.Cells.Device.Explain(ctx, err, fmt.Sprintf("the union of %d and %d voxels", g.Len(), other.Len()), sizes...))
}

// Intersection returns a new grid of g's voxels that are also in other. The grids must agree as for Union.
func (g *Grid) Intersection(ctx context.Context, other *Grid) (*Grid, error) {
	return g.among(ctx, other, true)
}

// Difference returns a new grid of g's voxels that are not in other. The grids must agree as for Union.
func (g *Grid) Difference(ctx context.Context, other *Grid) (*Grid, error) {
	return g.among(ctx, other, false)
}

func (g *Grid) among(ctx context.Context, other *Grid, held bool) (*Grid, error) {
	own, theirs, err := g.alignWith(other)
	if err != nil {
		return nil, err
	}
	return wrapGrid(own.Among(ctx, theirs, held))
}

// inside returns the inside of a grid that can be used.
func (g *Grid) inside() (*grid.Grid, error) {
	if opaque.Unwrap(g) == nil {
		return nil, errors.New("the grid is nil or was never built")
	}
	return opaque.Unwrap(g), opaque.Unwrap(g).Cells.Check()
}

// alignWith counts the cells of both grids from g's origin.
func (g *Grid) alignWith(other *Grid) (own, theirs grid.Shifted, err error) {
	if own.Grid, err = g.inside(); err != nil {
		return own, theirs, err
	}
	if theirs.Grid, err = other.inside(); err != nil {
		return own, theirs, err
	}
	if own.Cells.Device != theirs.Cells.Device {
		return own, theirs, errors.New("the grids are on different devices; Read one, and put it on the other's with GridFromVoxels")
	}
	theirs.By, err = cellsBetween(own.Grid, theirs.Grid)
	return own, theirs, err
}

// cellsBetween returns the cell of a's lattice at which b's origin lies.
func cellsBetween(a, b *grid.Grid) (shift [3]int32, err error) {
	// Slack, in voxels, allows for the rounding of origins at map coordinates.
	const slack = 1e-5
	remedy := fmt.Sprintf("build the second with the first one's size %v and origin %v,%v,%v", a.Size, a.Origin[0], a.Origin[1], a.Origin[2])
	if a.Size != b.Size {
		return shift, fmt.Errorf("the grids have voxel sizes %v and %v; %s", a.Size, b.Size, remedy)
	}
	for axis, apart := range b.Origin.Sub(a.Origin).Scale(1 / a.Size) {
		whole := math.Round(apart)
		if !(math.Abs(apart-whole) <= slack) {
			return shift, fmt.Errorf("the grids' origins are not a whole number of voxels apart along %c; %s", "xyz"[axis], remedy)
		}
		if b.Counts.Len == 0 {
			continue
		}
		if first := whole + float64(b.First[axis]); first <= -grid.CellLimit || first+float64(b.Extent[axis]) > grid.CellLimit {
			return shift, fmt.Errorf("%w: the second grid reaches past 2^30 cells from the first one's origin; build both with a larger voxel size", gpu.ErrTooLarge)
		}
		shift[axis] = int32(whole)
	}
	return shift, nil
}
