package rasterize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/gaps"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// ErrNoPoints is raster.ErrNoPoints.
var ErrNoPoints = errors.New("there is no point to make a raster of")

// MapOptions are raster.Options.
type MapOptions struct {
	Size      float64
	Statistic Statistic
	Of        string
	Classes   []uint8
	Fill      bool
	// AtCentres corrects a Mean of z for where in its cell the points lie.
	AtCentres bool
}

// Check reports options that cannot work on a cloud of that schema, or with nil, on any cloud.
func (o MapOptions) Check(schema *geom.Cloud) error {
	switch {
	case o.Statistic < Max || o.Statistic > Count:
		return fmt.Errorf("the statistic is %d; it must be Max, Min, Mean or Count", o.Statistic)
	case o.Fill && o.Statistic == Count:
		return errors.New("counts have no gaps to fill, since an empty cell has 0")
	case schema != nil:
		if _, err := valueSelection(schema, o.Of); err != nil {
			return err
		}
	}
	return CheckSize(o.Size)
}

// Map is one dense raster of a cloud, on the host.
type Map struct {
	Raster *geom.Raster
	// Measured is the raster before its gaps were filled.
	Measured *geom.Raster
	Tally
	// Cells counts those that have points, and Filled those that were interpolated.
	Cells, Filled int
}

// NewMap returns the smallest raster that holds the points that are used. With ErrNoPoints it returns one empty cell.
func NewMap(ctx context.Context, c *outofcore.Cloud, o MapOptions) (Map, error) {
	if err := c.CheckLengths(ctx); err != nil {
		return Map{}, err
	}
	if err := o.Check(c.Schema); err != nil {
		return Map{}, err
	}
	s, err := newSelection(c.Schema, o.options())
	switch {
	case err != nil:
		return Map{}, err
	case o.Statistic == Count:
		return newMap[uint32](ctx, c, o, &s)
	case s.needsDouble:
		return newFilledMap[float64](ctx, c, o, &s)
	}
	return newFilledMap[float32](ctx, c, o, &s)
}

func (o MapOptions) options() Options {
	return Options{Size: o.Size, Statistic: o.Statistic, Of: o.Of, Classes: o.Classes, Offsets: o.AtCentres}
}

func newMap[T Value](ctx context.Context, c *outofcore.Cloud, o MapOptions, s *selection) (m Map, err error) {
	limit, err := newMapLimit(c, o, s, int(unsafe.Sizeof(T(0))))
	if err != nil {
		return m, err
	}
	r, tally, err := withinLimit[T](ctx, c, o.options(), limit)
	if err != nil {
		return m, err
	}
	if tally.Huge > 0 {
		return m, fmt.Errorf("%s is beyond ±%.2g at %d of the points, which is more than a cell holds; leave them out with filter",
			cmp.Or(o.Of, "z"), limit.valueLimit, tally.Huge)
	}
	if means, isSingle := any(r).(*Raster[float32]); isSingle && o.AtCentres {
		centres, err := atCentres(ctx, c.Device, means)
		if err != nil {
			return m, err
		}
		*means = *centres
	}
	box := r.Extent
	if tally.Used == 0 {
		box = image.Rect(0, 0, 1, 1)
	}
	values := memory.Large[T](box.Dx() * box.Dy())
	m.Tally, m.Raster = tally, &geom.Raster{
		Values: geom.NewArray(values, box.Dy(), box.Dx()), CellSize: o.Size, Georeference: c.Schema.Georeference.System(),
		Origin: [2]float64{float64(box.Min.X) * o.Size, float64(box.Max.Y) * o.Size},
	}
	m.Measured = m.Raster
	m.Cells, err = sumOverRows(ctx, box.Dy(), func(row int) int {
		own := values[row*box.Dx():][:box.Dx()]
		r.ReadRow(own, image.Pt(box.Min.X, box.Max.Y-1-row), ValueBand)
		return countGiven(own)
	})
	if err == nil && tally.Used == 0 {
		err = noPoints(tally.Points, o.Classes)
	}
	return m, err
}

func noPoints(points int, classes []uint8) error {
	switch {
	case points == 0:
		return ErrNoPoints
	case classes != nil:
		return fmt.Errorf("%w: none that is finite and not withheld has a class in %v", ErrNoPoints, classes)
	}
	return fmt.Errorf("%w: all are withheld, are noise (classes 7 and 18) or lack a finite value", ErrNoPoints)
}

// countGiven returns the number of values that are not empty.
func countGiven[T Value](values []T) (count int) {
	if emptyValue[T]() == 0 {
		for _, value := range values {
			if value != 0 {
				count++
			}
		}
		return count
	}
	for _, value := range values {
		if !math.IsNaN(float64(value)) {
			count++
		}
	}
	return count
}

// sumOverRows adds up what count returns for each row, on all cores.
func sumOverRows(ctx context.Context, rows int, count func(row int) int) (int, error) {
	var sum atomic.Int64
	err := parallel.For(ctx, rows, 16, func(_, start, end int) {
		own := 0
		for row := start; row < end; row++ {
			own += count(row)
		}
		sum.Add(int64(own))
	})
	return int(sum.Load()), err
}

func newFilledMap[T prim.Float](ctx context.Context, c *outofcore.Cloud, o MapOptions, s *selection) (Map, error) {
	m, err := newMap[T](ctx, c, o, s)
	if err != nil || !o.Fill {
		return m, err
	}
	values, columns := m.Measured.Values.Data.([]T), m.Measured.Columns()
	filled, err := fillOn(ctx, c.Device, values, columns)
	if c.Device.GPU != nil && errors.Is(err, gpu.ErrTooLarge) {
		filled, err = fillOn(ctx, c.Device.Host(), values, columns)
	}
	if err != nil {
		return Map{}, err
	}
	given, err := sumOverRows(ctx, m.Measured.Rows(), func(row int) int { return countGiven(filled[row*columns:][:columns]) })
	m.Raster = new(*m.Measured)
	m.Raster.Values.Data, m.Filled = filled, given-m.Cells
	return m, err
}

func fillOn[T prim.Float](ctx context.Context, dev *device.Device, values []T, columns int) ([]T, error) {
	cells, err := device.Lend(ctx, dev, values)
	if err != nil {
		return nil, err
	}
	defer cells.Close()
	filled, err := gaps.Fill(ctx, cells, gaps.Options{Columns: columns})
	if err != nil {
		return nil, err
	}
	return filled.Take(ctx)
}
