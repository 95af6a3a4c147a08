package height

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/rasterize"
)

// coarsening is how many times as wide the cells of each level are as those of the one before.
const coarsening = 32

// terrain is the ground's surface at several levels. A point that lies beyond one is measured against the next, which
// is made when that first happens.
type terrain struct {
	dev    *device.Device
	ground *rasterize.Selector
	// finest is the first level, and nil if it is not on a GPU.
	finest *rasterize.OnGPU
	// thinned is the ground, with a point for each cell of the second level.
	thinned *geom.Cloud

	adding sync.Mutex
	levels []*raster
}

func newTerrain(ctx context.Context, c *outofcore.Cloud, means *raster) (_ *terrain, err error) {
	t := &terrain{dev: c.Device, levels: make([]*raster, 1)}
	if t.ground, err = rasterize.NewSelector(c.Schema, groundClasses); err != nil {
		return nil, err
	}
	if t.thinned, err = thin(ctx, means); err != nil {
		return nil, err
	}
	if t.levels[0], err = newSurface(ctx, t.dev, means, true); err != nil {
		return nil, err
	}
	if t.dev.GPU != nil {
		if err := t.upload(ctx); err != nil && !errors.Is(err, gpu.ErrTooLarge) {
			return nil, err
		}
	}
	return t, nil
}

func (t *terrain) close() { t.finest.Close() }

// thin returns the mean of the cells' points in each square of coarsening cells a side.
func thin(ctx context.Context, means *raster) (*geom.Cloud, error) {
	const side = rasterize.PageSide / coarsening
	byPage := make([][]float64, means.Pages())
	err := parallel.For(ctx, means.Pages(), 1, func(page, _, _ int) {
		cells, z := means.Page(page, rasterize.ValueBand)
		_, east := means.Page(page, rasterize.EastBand)
		_, north := means.Page(page, rasterize.NorthBand)
		var squares [side * side]struct{ x, y, z, count float64 }
		for cell := range uint(len(z)) {
			if x, y := cell%rasterize.PageSide, cell/rasterize.PageSide; z[cell] == z[cell] {
				s := &squares[y/coarsening*side+x/coarsening]
				s.x, s.y, s.z, s.count = s.x+float64(x)+float64(east[cell]), s.y+float64(y)+float64(north[cell]), s.z+float64(z[cell]), s.count+1
			}
		}
		for _, s := range squares {
			if s.count > 0 {
				byPage[page] = append(byPage[page], (float64(cells.Min.X)+0.5+s.x/s.count)*means.Size, (float64(cells.Min.Y)+0.5+s.y/s.count)*means.Size, s.z/s.count)
			}
		}
	})
	return geom.NewCloud(slices.Concat(byPage...)), err
}

// level is asked for each number in turn.
func (t *terrain) level(ctx context.Context, number int) (*raster, error) {
	t.adding.Lock()
	defer t.adding.Unlock()
	if number < len(t.levels) {
		return t.levels[number], nil
	}
	points, err := outofcore.Open(ctx, t.dev, t.thinned)
	if err != nil {
		return nil, err
	}
	defer points.Close()
	means, _, err := rasterize.Cloud[float32](ctx, points, rasterize.Options{Size: t.levels[number-1].Size * coarsening, Statistic: rasterize.Mean, Offsets: true})
	if err != nil {
		return nil, err
	}
	surface, err := newSurface(ctx, t.dev, means, false)
	if err != nil {
		return nil, err
	}
	t.levels = append(t.levels, surface)
	return surface, nil
}

// eachLevel calls measure until it has missed no point.
func (t *terrain) eachLevel(ctx context.Context, measure func(surface *raster, isFirst bool) (hasMissed bool, err error)) error {
	for number := 0; ; number++ {
		surface, err := t.level(ctx, number)
		if err != nil {
			return err
		}
		if hasMissed, err := measure(surface, number == 0); err != nil || !hasMissed {
			return err
		}
	}
}

// These are the bits of a point that has no height, and of one that is left for the next level.
const noHeight, missed = 0x7fc00000, 0x7fc00001

// measure leaves a block to the host if the GPU cannot hold the surface beside it.
func (t *terrain) measure(ctx context.Context, block *device.Cloud) (*device.Column, error) {
	if t.finest != nil {
		if heights, err := t.measureGPU(ctx, block); !errors.Is(err, gpu.ErrTooLarge) {
			return heights, err
		}
	}
	host, err := block.View(ctx)
	if err != nil {
		return nil, err
	}
	heights, err := t.measureCPU(ctx, host)
	if err != nil || t.dev.GPU == nil {
		return heights, err
	}
	defer heights.Close()
	return device.LendColumn(ctx, t.dev, record.Float32, 1, heights.Bytes)
}
