// Package rasterize puts the points of a cloud of any size into square cells, whose edges lie at multiples of their size.
//
// Cloud makes a Raster in one pass, with the same bits on every device, in any order of the points and wherever blocks
// are cut. Cell (0, 0) has its south-west corner at zero, X runs east and Y north. Cells are image.Points, and boxes of
// them image.Rectangles. Dense arrays go row by row from the south.
//
// A raster lies on the host, in square pages that exist only where there are values, so its memory follows the area that
// is covered. Work on neighbouring cells goes through dense windows:
//
//	result := rasterize.New(lowest.Size, 1, float32(math.NaN()))
//	for _, w := range lowest.Windows(0, margin, mostCells) {
//		heights, err := lowest.Dense(ctx, dev, w.Box, rasterize.ValueBand)
//		...
//		err = result.Put(ctx, dev, w, 0, smoothed)
//	}
//
// Points find their cells with Locate and At on the host, and on a GPU with Upload and wgsl/lib/raster_pages.wgsl.
package rasterize

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// Raster is a value in each of some bands, for every cell of a lattice. Any number of callers may read it at once.
type Raster[T gpu.Word] struct {
	Lattice
	Bands int
	// Empty is the value of cells that were given none.
	Empty T
	// Extent holds all cells that were given a value.
	Extent image.Rectangle

	table *pageTable
	// A page holds one band after another.
	values [][]T
	slabs  slabs[T]
}

// New returns a raster of empty cells.
func New[T gpu.Word](size float64, bands int, empty T) *Raster[T] {
	return &Raster[T]{Lattice: NewLattice(size), Bands: bands, Empty: empty, table: new(pageTable)}
}

// Pages returns the number of pages.
func (r *Raster[T]) Pages() int { return len(r.values) }

// Page returns the cells of the page with a number below Pages, and their values in one band, which may be changed.
func (r *Raster[T]) Page(number, band int) (image.Rectangle, []T) {
	return cellsOf(r.table.pages[number]), r.values[number][band*PageCells:][:PageCells]
}

// At returns the value of a cell.
func (r *Raster[T]) At(cell image.Point, band int) T {
	number := r.table.find(pageOf(cell))
	if number == noPage {
		return r.Empty
	}
	return r.values[number][band*PageCells+withinPage(cell)]
}

// Squares gives, for each of some cells, the first band's values in it and to its east, north and north-east.
// The loads come in a loop of their own, where the processor waits for many at once.
func (r *Raster[T]) Squares(squares [][4]T, cells []image.Point) {
	const last, batch = PageSide - 1, 64
	var inPage [batch]*[PageSide + 2]T
	for first := 0; first < len(cells); first += batch {
		own := squares[first:min(first+batch, len(cells))]
		for i, cell := range cells[first:][:len(own)] {
			if number := r.table.find(pageOf(cell)); number != noPage && cell.X&last != last && cell.Y&last != last {
				inPage[i] = (*[PageSide + 2]T)(r.values[number][withinPage(cell):])
				continue
			}
			inPage[i] = nil
			own[i] = [4]T{r.At(cell, 0), r.At(cell.Add(image.Pt(1, 0)), 0), r.At(cell.Add(image.Pt(0, 1)), 0), r.At(cell.Add(image.Pt(1, 1)), 0)}
		}
		for i, v := range inPage[:len(own)] {
			if v != nil {
				square := &own[i]
				square[0], square[1], square[2], square[3] = v[0], v[1], v[PageSide], v[PageSide+1]
			}
		}
	}
}

// Gather gives the first band's value at each of some places. As in Squares, the loads have a loop of their own.
func (r *Raster[T]) Gather(values []T, places []Place) {
	var addresses [placesAtOnce]*T
	slots := r.table.current()
	for own := range slices.Chunk(places, len(addresses)) {
		for i, place := range own {
			if cell := place.Cell(); place.East == nowhere {
				addresses[i] = &r.Empty
			} else if number := findAtOnce(slots, pageOf(cell)); number != noPage {
				addresses[i] = &r.values[number][withinPage(cell)]
			} else {
				addresses[i] = r.Address(cell, 0)
			}
		}
		for i, address := range addresses[:len(own)] {
			values[i] = *address
		}
		values = values[len(own):]
	}
}

// Address returns where the value of a cell lies, or Empty if it has no page.
func (r *Raster[T]) Address(cell image.Point, band int) *T {
	number := r.table.find(pageOf(cell))
	if number == noPage {
		return &r.Empty
	}
	return &r.values[number][band*PageCells+withinPage(cell)]
}

func (r *Raster[T]) pageBytes() int {
	return r.Bands * PageCells * len(device.Reinterpret[byte]([]T{0}))
}

// OnGPU is a raster as wgsl/lib/raster_pages.wgsl reads it.
type OnGPU struct{ Table, Values *gpu.Buffer }

// Upload returns a copy that outlives the job, and that its caller closes. If there is no room, the job fails with
// gpu.ErrTooLarge.
func (r *Raster[T]) Upload(j *gpu.Job) *OnGPU {
	size := r.pageBytes()
	held := &OnGPU{Table: r.table.upload(j), Values: j.Alloc(r.Pages() * size)}
	j.Write(held.Values, 0, r.Pages()*size, func(at int, staged []byte) error {
		first := at / size
		parallel.Do(parallel.Blocks(at+len(staged), size)-first, func(i int) {
			start := (first+i)*size - at
			copy(staged[max(0, start):], device.Reinterpret[byte](r.values[first+i])[max(0, -start):])
		})
		return nil
	})
	j.Keep(held.Table, held.Values)
	return held
}

// Close frees the copy. A nil one is left alone.
func (r *OnGPU) Close() {
	if r != nil {
		r.Table.Free()
		r.Values.Free()
	}
}

// isEmpty also holds for a NaN, if that is the empty value.
func (r *Raster[T]) isEmpty(value T) bool {
	return value == r.Empty || math.IsNaN(float64(value)) && math.IsNaN(float64(r.Empty))
}

// measure sets the extent to that of the values in the first band.
func (r *Raster[T]) measure(ctx context.Context) error {
	var all image.Rectangle
	for _, page := range r.table.pages {
		all = all.Union(cellsOf(page))
	}
	boxes, isGiven := make([]image.Rectangle, r.Pages()), func(value T) bool { return !r.isEmpty(value) }
	err := parallel.For(ctx, r.Pages(), 1, func(number, _, _ int) {
		cells, values := r.Page(number, 0)
		if cells.In(all.Inset(1)) { // Every page has a value, so only the outermost ones count.
			return
		}
		for y := range PageSide {
			row := values[y*PageSide:][:PageSide]
			if first := slices.IndexFunc(row, isGiven); first >= 0 {
				end := PageSide
				for !isGiven(row[end-1]) {
					end--
				}
				boxes[number] = boxes[number].Union(image.Rect(first, y, end, y+1).Add(cells.Min))
			}
		}
	})
	for _, box := range boxes {
		r.Extent = r.Extent.Union(box)
	}
	return err
}
