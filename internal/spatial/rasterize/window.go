package rasterize

import (
	"context"
	"image"
	"maps"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// Window is a box of cells to work on, in order to have the results for those of its core.
type Window struct{ Box, Core image.Rectangle }

// Windows returns cores that share no cell, and that cover all cells within reach of a value. A box is its core with a margin,
// as far as that is within reach of the extent. It has at most so many cells, unless its core lies in one page.
// There is one window if that is enough, and if not most of it would lie far from any value.
func (r *Raster[T]) Windows(reach, margin, mostCells int) (windows []Window) {
	if r.Extent.Empty() {
		return nil
	}
	all, covered := r.Extent.Inset(-reach), map[image.Point]bool{}
	for _, page := range r.table.pages {
		for near := range within(pagesOf(cellsOf(page).Inset(-reach).Intersect(all))) {
			covered[near] = true
		}
	}
	var cut func(pages []image.Point)
	cut = func(pages []image.Point) {
		var whole image.Rectangle
		for _, page := range pages {
			whole = whole.Union(cellsOf(page))
		}
		w := Window{Core: whole.Intersect(all), Box: whole.Inset(-margin).Intersect(all)}
		side := math.Sqrt(float64(len(pages)*PageCells)) + 2*float64(margin)
		const mostWaste = 3
		if len(pages) == 1 || Area(w.Box) <= min(float64(mostCells), mostWaste*side*side) {
			windows = append(windows, w)
			return
		}
		middle := pageOf(whole.Min).Add(whole.Size().Div(2 * PageSide))
		var halves [2][]image.Point
		for _, page := range pages {
			if whole.Dx() > whole.Dy() && page.X < middle.X || whole.Dx() <= whole.Dy() && page.Y < middle.Y {
				halves[0] = append(halves[0], page)
			} else {
				halves[1] = append(halves[1], page)
			}
		}
		cut(halves[0])
		cut(halves[1])
	}
	cut(slices.Collect(maps.Keys(covered)))
	return windows
}

// Area returns the number of cells in a box, which may be more than an int holds.
func Area(box image.Rectangle) float64 { return float64(box.Dx()) * float64(box.Dy()) }

func within(box image.Rectangle) func(yield func(image.Point) bool) {
	return func(yield func(image.Point) bool) {
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				if !yield(image.Pt(x, y)) {
					return
				}
			}
		}
	}
}

// ReadRow copies the values of one band to row, from a cell eastwards.
func (r *Raster[T]) ReadRow(row []T, first image.Point, band int) {
	for len(row) > 0 {
		part := row[:min(len(row), PageSide-first.X&(PageSide-1))]
		if number := r.table.find(pageOf(first)); number != noPage {
			copy(part, r.values[number][band*PageCells+withinPage(first):])
		} else {
			fill(part, r.Empty)
		}
		row, first.X = row[len(part):], first.X+len(part)
	}
}

func fill[T any](values []T, value T) {
	for done := copy(values, []T{value}); done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
}

// Read returns one band of a box of cells, on the host.
func (r *Raster[T]) Read(ctx context.Context, dev *device.Device, box image.Rectangle, band int) ([]T, error) {
	width := box.Dx()
	need := memory.Need{Count: width * box.Dy(), Each: r.pageBytes() / r.Bands / PageCells, What: "cells", Remedy: largerCells}
	if err := need.Check(dev.HostMemory); err != nil {
		return nil, err
	}
	values := memory.Large[T](need.Count)
	return values, parallel.For(ctx, box.Dy(), 16, func(_, start, end int) {
		for y := start; y < end; y++ {
			r.ReadRow(values[y*width:][:width], box.Min.Add(image.Pt(0, y)), band)
		}
	})
}

// Dense is Read for an array on the device.
func (r *Raster[T]) Dense(ctx context.Context, dev *device.Device, box image.Rectangle, band int) (*device.Array[T], error) {
	values, err := r.Read(ctx, dev, box, band)
	if err != nil {
		return nil, err
	}
	return device.Lend(ctx, dev, values)
}

// Put sets one band of a window's core, from values for all of its box. It makes the pages that are missing.
func (r *Raster[T]) Put(ctx context.Context, dev *device.Device, w Window, band int, values []T) error {
	before := r.Pages()
	numbers, err := r.makePages(dev, w.Core)
	if err != nil {
		return err
	}
	r.Extent = r.Extent.Union(w.Core)
	return parallel.For(ctx, len(numbers), 1, func(i, _, _ int) {
		if numbers[i] >= before {
			fill(r.values[numbers[i]], r.Empty)
		}
		cells, page := r.Page(numbers[i], band)
		cells = cells.Intersect(w.Core)
		for y := cells.Min.Y; y < cells.Max.Y; y++ {
			copy(page[withinPage(image.Pt(cells.Min.X, y)):][:cells.Dx()], values[(y-w.Box.Min.Y)*w.Box.Dx()+cells.Min.X-w.Box.Min.X:])
		}
	})
}

// makePages returns the numbers of the pages that hold a box, and adds those that are missing.
func (r *Raster[T]) makePages(dev *device.Device, box image.Rectangle) (numbers []int, err error) {
	for page := range within(pagesOf(box)) {
		number := r.table.find(page)
		if number == noPage {
			if err := checkRoom(dev, r.Pages(), r.pageBytes()); err != nil {
				return nil, err
			}
			number, r.values = r.table.add(page), append(r.values, r.slabs.take(r.Bands*PageCells))
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

var largerCells = memory.Say("use larger cells")

// checkRoom refuses a further page beside so many. It asks for the room of several at a time.
func checkRoom(dev *device.Device, pages, pageBytes int) error {
	const bytesAtOnce = 4 << 20
	ahead := max(1, bytesAtOnce/pageBytes)
	if pages%ahead != 0 {
		return nil
	}
	if int64(pages+ahead)*int64(pageBytes) > dev.HostBudget() { // Only our own programs count what is allocated already.
		ahead += pages
	}
	return memory.Need{Count: ahead * PageCells, Each: pageBytes / PageCells, What: "further cells", Remedy: largerCells}.Check(dev.HostMemory)
}
