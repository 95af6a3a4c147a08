package height

import (
	"context"
	"errors"
	"image"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/gaps"
	"github.com/voxcast/voxcast/internal/spatial/planes"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

type (
	raster = rasterize.Raster[float32]
	array  = device.Array[float32]
)

// Distances are in cells.
const (
	// reach is how far the surface goes beyond the ground. Past the rim it is level.
	reach = 64
	// Windows do not follow the memory, so that it has no bearing on the result. A gap that is wider than their margin may show a seam.
	windowMargin, windowCells = 512, 1 << 26
)

// newSurface returns the ground's height at the centres of cells. With hasRim its slope goes on for a little past its outline.
func newSurface(ctx context.Context, dev *device.Device, means *raster, hasRim bool) (*raster, error) {
	surface := rasterize.New(means.Size, 1, float32(math.NaN()))
	for _, w := range means.Windows(reach, windowMargin, windowCells) {
		heights, err := windowOfSurface(ctx, dev, means, w.Box, hasRim)
		if dev.GPU != nil && errors.Is(err, gpu.ErrTooLarge) {
			heights, err = windowOfSurface(ctx, dev.Host(), means, w.Box, hasRim)
		}
		if err != nil {
			return nil, err
		}
		if err := surface.Put(ctx, dev, w, 0, heights); err != nil {
			return nil, err
		}
	}
	return surface, nil
}

func windowOfSurface(ctx context.Context, dev *device.Device, means *raster, box image.Rectangle, hasRim bool) (_ []float32, err error) {
	w, err := rasterize.DenseMeans(ctx, dev, means, box)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	var heights *array
	defer func() { heights.Close() }()
	step := func(next *array, err error) error {
		heights.Close()
		heights = next
		return err
	}
	if err := step(w.AtCentres(ctx, false)); err != nil {
		return nil, err
	}
	if hasRim {
		if err := step(gaps.Fill(ctx, heights, gaps.Options{Columns: w.Columns})); err != nil {
			return nil, err
		}
		if err := step(w.WithRim(ctx, heights)); err != nil {
			return nil, err
		}
	}
	if err := step(gaps.Fill(ctx, heights, gaps.Options{Columns: w.Columns, Extend: reach - planes.RimWidth})); err != nil {
		return nil, err
	}
	return heights.Take(ctx)
}
