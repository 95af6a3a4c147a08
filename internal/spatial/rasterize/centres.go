package rasterize

import (
	"context"
	"errors"
	"image"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/planes"
)

// DenseMeans returns a box of a raster of means with Offsets. Its caller closes it.
func DenseMeans(ctx context.Context, dev *device.Device, means *Raster[float32], box image.Rectangle) (_ *planes.Means, err error) {
	m := &planes.Means{Columns: box.Dx()}
	for band, array := range [...]**device.Array[float32]{ValueBand: &m.Z, EastBand: &m.East, NorthBand: &m.North} {
		if *array, err = means.Dense(ctx, dev, box, band); err != nil {
			m.Close()
			return nil, err
		}
	}
	return m, nil
}

// atCentres turns means with Offsets into the heights at the cells' centres.
func atCentres(ctx context.Context, dev *device.Device, means *Raster[float32]) (*Raster[float32], error) {
	const windowCells = 1 << 21
	centres := New(means.Size, 1, float32(math.NaN()))
	for _, w := range means.Windows(0, planes.Reach, windowCells) {
		heights, err := windowOfCentres(ctx, dev, means, w.Box)
		if dev.GPU != nil && errors.Is(err, gpu.ErrTooLarge) {
			heights, err = windowOfCentres(ctx, dev.Host(), means, w.Box)
		}
		if err != nil {
			return nil, err
		}
		if err := centres.Put(ctx, dev, w, ValueBand, heights); err != nil {
			return nil, err
		}
	}
	return centres, nil
}

func windowOfCentres(ctx context.Context, dev *device.Device, means *Raster[float32], box image.Rectangle) ([]float32, error) {
	dense, err := DenseMeans(ctx, dev, means, box)
	if err != nil {
		return nil, err
	}
	defer dense.Close()
	heights, err := dense.AtCentres(ctx, true)
	if err != nil {
		return nil, err
	}
	return heights.Take(ctx)
}
