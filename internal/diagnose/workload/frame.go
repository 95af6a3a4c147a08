package workload

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

// runFrame times the calls of a data loader, each with a new result. bench/python_calls.py makes the same ones.
func runFrame(ctx context.Context, dev *engine.Device, input *geom.Cloud) (Report, error) {
	batch, voxelize, err := measure(ctx, "voxelize", func(ctx context.Context) (*voxel.Batch, error) {
		return framesJob.hostToHost(ctx, nil, dev, input)
	}, leaveToGC)
	if err != nil {
		return Report{}, err
	}
	if err := framesJob.check(input, batch); err != nil {
		return Report{}, fmt.Errorf("wrong output: %w", err)
	}
	thinned, err := runDownsample(ctx, dev, input)
	if err != nil {
		return Report{}, err
	}
	downsample := thinned.Timings[0]
	downsample.Name, downsample.Outcome.Found = "downsample", thinned.Voxels
	return Report{Voxels: len(batch.Coords) / 3, Checksum: checksum(batch), Timings: []Timing{voxelize, downsample}}, nil
}
