package workload

import (
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

// meanSlack is two float32 steps at the terrain's far side.
const meanSlack = 1.0 / (1 << 13)

func thin(ctx context.Context, dev *engine.Device, input *geom.Cloud) (*geom.Cloud, error) {
	thinned, _, err := voxel.Downsample(ctx, dev, input, voxel.PoolOptions{Size: terrainVoxel})
	return thinned, err
}

func runDownsample(ctx context.Context, dev *engine.Device, input *geom.Cloud) (Report, error) {
	thinned, timing, err := measure(ctx, "host_to_host", func(ctx context.Context) (*geom.Cloud, error) { return thin(ctx, dev, input) }, leaveToGC)
	if err != nil {
		return Report{}, err
	}
	if timing.Outcome.Sum, err = checkMeans(input, thinned); err != nil {
		return Report{}, fmt.Errorf("wrong output: %w", err)
	}
	return Report{Voxels: thinned.Len(), Timings: []Timing{timing}}, nil
}

// checkMeans requires the mean of each occupied cell's points, in the cells' order. It returns the sum of their coordinates.
func checkMeans(input, thinned *geom.Cloud) (total float64, err error) {
	grid := newViewerTruth(input, terrainVoxel)
	voxels, rowOf := grid.rows()
	if thinned.Len() != voxels {
		return 0, fmt.Errorf("%d points for %d occupied cells", thinned.Len(), voxels)
	}
	cells := make([]struct {
		sum   geom.Vec3
		count float64
	}, voxels)
	for i := range input.Len() {
		p := input.Point(i)
		index := cellOf(grid.inCells(p))
		cell := &cells[rowOf(grid.cellKey(index[:]))]
		cell.sum, cell.count = cell.sum.Add(p), cell.count+1
	}
	for row, cell := range cells {
		got, want := thinned.Point(row), cell.sum.Scale(1/cell.count)
		for axis := range got {
			if !(math.Abs(got[axis]-want[axis]) <= meanSlack) {
				return 0, fmt.Errorf("point %d is %v, but its cell's mean is %v", row, got, want)
			}
			total += got[axis]
		}
	}
	return total, nil
}
