package grid

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

// CellLimit bounds a voxel's index each way from the origin, exclusively.
const CellLimit = 1 << 30

// Shifted is a grid whose cells count from another origin: By is added to each.
type Shifted struct {
	*Grid
	By [3]int32
}

// Among returns the voxels of s that other holds, or with held false those that it lacks. They keep their own origin.
func (s Shifted) Among(ctx context.Context, other Shifted, held bool) (*Grid, error) {
	return s.Select(ctx, Test{
		CPU: func(row int) bool { return other.holds(s.cell(row)) == held },
		GPU: func(j *gpu.Job, marks *gpu.Buffer) {
			j.Stage("find")
			s.search(j, findVoxelsKernel, other, held, gpu.Arrays{"marks": marks})
		},
	})
}

// Merge returns the voxels of two grids that share none, at g's origin. If only one has colours, the other's are black.
func (g *Grid) Merge(ctx context.Context, other Shifted) (*Grid, error) {
	n := g.Counts.Len + other.Counts.Len
	if n > device.MaxElements/3 {
		return nil, fmt.Errorf("%w: %d voxels, but a grid holds at most %d; use a larger voxel size", gpu.ErrTooLarge, n, device.MaxElements/3)
	}
	merge := mergeGPU
	if g.Cells.Device.GPU == nil {
		merge = mergeCPU
	}
	merged, err := merge(ctx, [2]Shifted{{Grid: g}, other}, n, g.Colors != nil || other.Colors != nil)
	if err != nil {
		return nil, err
	}
	return fromSorted(ctx, g.Origin, g.Size, merged.cells, merged.counts, merged.colors)
}

// Contains reports, for each point of a cloud on the grid's device, whether it lies in a voxel.
func (g *Grid) Contains(ctx context.Context, cloud *device.Cloud) (*device.Array[bool], error) {
	if single := cloud.Single(); single != nil {
		return contains(ctx, g, single)
	}
	return contains(ctx, g, cloud.Double())
}

func contains[T prim.Float](ctx context.Context, g *Grid, points *device.Array[T]) (*device.Array[bool], error) {
	if err := points.Check(); err != nil {
		return nil, err
	}
	if points.Device.GPU == nil {
		return containsCPU(ctx, g, points)
	}
	return containsGPU(ctx, g, points)
}
