package rasterize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Statistic is what a cell makes of its points' values.
type Statistic int

// The statistics.
const (
	Max Statistic = iota
	Min
	Mean
	Count
)

// The bands of a raster that Cloud makes.
const (
	ValueBand = iota
	// EastBand and NorthBand are offsets from the cell's centre, in cells.
	EastBand
	NorthBand
)

// Options say what Cloud makes. Points that are withheld, are not finite or lack the value are never used.
type Options struct {
	Size      float64
	Statistic Statistic
	// Of names the attribute whose values are taken. The default is z.
	Of string
	// Classes, if set, are the only ones that are used, and a cloud without classes has none of them.
	// The default is all but noise, which is 7 and 18.
	Classes []uint8
	// Offsets adds EastBand and NorthBand: for Mean the mean place of the cell's points, and for Max and Min, which must
	// then be float32, the place of the point that has the value.
	Offsets bool

	// accept, if set, is asked before each new page, and may end the work.
	accept func(growth) error
}

// growth is how far a raster has come.
type growth struct {
	box           image.Rectangle
	isWider       bool
	pages, points int
}

// Value lists the types of a raster that Cloud makes. Only Count may be uint32.
type Value interface{ float32 | float64 | uint32 }

// emptyValue is NaN, or 0 for an integer.
func emptyValue[T Value]() T {
	if _, isInteger := any(T(0)).(uint32); isInteger {
		return 0
	}
	return T(math.NaN())
}

// Tally counts the points that a raster was made from.
type Tally struct {
	// Points is all that the cloud has.
	Points, Used int
	// Far were left out only for lying past the lattice's Reach, and Huge only for a value that the statistic cannot hold.
	Far, Huge int
}

// Cloud returns a statistic of the points in each cell, and NaN (or the integer 0) for cells without any.
// A GPU that runs out of room for the pages hands them to the host, which goes on from there.
func Cloud[T Value](ctx context.Context, c *outofcore.Cloud, options Options) (*Raster[T], Tally, error) {
	if err := cmp.Or(c.Check3D(), CheckSize(options.Size)); err != nil {
		return nil, Tally{}, err
	}
	s, err := newSelection(c.Schema, options)
	if err != nil {
		return nil, Tally{}, err
	}
	g := &gathering{dev: c.Device, Lattice: NewLattice(options.Size), selection: s, accept: options.accept, table: new(pageTable)}
	_, isDouble := any(T(0)).(float64)
	if g.totals, err = newTotals(options, isDouble, s.isCoarse); err != nil {
		return nil, Tally{}, err
	}
	if c.Device.GPU != nil {
		if g.onGPU, err = newTotalsOnGPU(ctx, c.Device.GPU); err != nil {
			return nil, Tally{}, err
		}
		defer g.onGPU.close()
	}
	needed := s.narrow(c)
	defer needed.Close()
	if err := needed.Each(ctx, 0, func(block *device.Cloud) error { return g.add(ctx, block) }); err != nil {
		return nil, Tally{}, err
	}
	r, err := finish[T](ctx, g)
	return r, g.tally, err
}

// gathering is a raster while points arrive. Its pages of totals are either all on a GPU, or all on the host.
type gathering struct {
	dev *device.Device
	Lattice
	selection
	totals
	tally  Tally
	accept func(growth) error

	table  *pageTable
	box    image.Rectangle
	onGPU  *totalsOnGPU
	onHost totalsOnHost
}

func (g *gathering) add(ctx context.Context, block *device.Cloud) error {
	g.tally.Points += block.Len
	if g.onGPU != nil {
		if err := g.addGPU(ctx, block); !errors.Is(err, errNoRoom) {
			return err
		}
		if err := g.moveToHost(ctx); err != nil {
			return err
		}
	}
	host, err := block.View(ctx)
	if err != nil {
		return err
	}
	return g.addCPU(ctx, host)
}

// mostPages keeps the number of every cell below 2^32 - 1.
const mostPages = math.MaxUint32 / PageCells

func (g *gathering) addPage(page image.Point) (int, error) {
	if len(g.table.pages) == mostPages {
		return noPage, fmt.Errorf("%w: the points cover over 4 billion cells; use larger cells", gpu.ErrTooLarge)
	}
	if box := g.box.Union(cellsOf(page)); g.accept != nil {
		if err := g.accept(growth{box, box != g.box, len(g.table.pages), g.tally.Points}); err != nil {
			return noPage, err
		}
		g.box = box
	}
	return g.table.add(page), nil
}

func finish[T Value](ctx context.Context, g *gathering) (*Raster[T], error) {
	r := New(g.Size, g.bands(), emptyValue[T]())
	r.table, r.values = g.table, make([][]T, len(g.table.pages))
	use := func(first int, pages [][]uint32, isOwn bool) error {
		return parallel.Try(ctx, len(pages), 1, func(i, _, _ int) error {
			values := device.Reinterpret[T](pages[i])
			if !isOwn || g.Statistic == Mean || g.Offsets || len(values) != PageCells {
				if err := checkRoom(g.dev, first+i, r.pageBytes()); err != nil {
					return err
				}
				values = make([]T, r.Bands*PageCells)
			}
			finishPage(g.totals, values, pages[i])
			r.values[first+i], pages[i] = values, nil
			return nil
		})
	}
	var err error
	if g.onGPU != nil {
		err = g.readPages(ctx, func(first int, pages [][]uint32) error { return use(first, pages, false) })
	} else {
		err = use(0, g.onHost.pages, true)
	}
	if err != nil {
		return nil, err
	}
	return r, r.measure(ctx)
}
