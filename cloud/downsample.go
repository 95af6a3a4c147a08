package cloud

import (
	"context"

	"github.com/voxcast/voxcast/internal/spatial/downsample"
	"github.com/voxcast/voxcast/voxel"
)

// DownsampleSummary tells what Downsample did not use.
type DownsampleSummary struct {
	LeftOut
}

// Downsample is voxel.Downsample with a result that stays on the device. It does not read c after it has returned.
//
// A cloud that does not fit is sorted into ranges of voxels, which wait in memory and in temporary files until the
// result is closed. Each use of the result then reduces them one after another.
func Downsample(ctx context.Context, c *Cloud, options voxel.PoolOptions) (*Cloud, DownsampleSummary, error) {
	inside, err := c.usable()
	if err != nil {
		return nil, DownsampleSummary{}, err
	}
	result, left, err := downsample.Cloud(ctx, inside, downsample.Options{
		Size: options.Size, Cells: downsample.Rule(options.Cells), Position: downsample.Mode(options.Position), Feature: downsample.Mode(options.Feature),
	})
	if err != nil {
		return nil, DownsampleSummary{}, err
	}
	return wrap(result), DownsampleSummary{LeftOut(left)}, nil
}
