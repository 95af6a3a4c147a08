package input

import (
	"image"
	"math"

	"github.com/voxcast/voxcast/geom"
)

// cellOwners shares out the cells of a raster. Each goes to the first of the tiles that are nearest to its centre, and
// to one whose area reaches into it if any does. Distances along x and y are added, so a grid of tiles gets whole rectangles.
type cellOwners struct {
	own int
	// These hold each tile's distance from each column, and from each row, in cells.
	across, along [][]float64
}

// tieSlack is the share of a cell within which tiles count as touching its centre. Otherwise, where tiles meet at the
// centres of a line of cells, chance would give those to one side here and to the other there.
const tieSlack = 0.07

// firstCell returns the numbers of a raster's west and north edges. Centres come from these, so all tiles get the same.
func firstCell(r *geom.Raster) (west, north float64) {
	return math.Round(r.Origin[0] / r.CellSize), math.Round(r.Origin[1] / r.CellSize)
}

func (b *Buffered) cellOwners(r *geom.Raster) cellOwners {
	west, north := firstCell(r)
	distances := func(area *Area, axis, count int, first, step float64) []float64 {
		all, low, high := make([]float64, count), area.Min[axis]/r.CellSize, area.Max[axis]/r.CellSize
		for i := range all {
			center := first + step*(float64(i)+0.5)
			if all[i] = max(0, max(low-center, center-high)-tieSlack); center < math.Floor(low) || center > math.Floor(high)+1 {
				all[i]++
			}
		}
		return all
	}
	o := cellOwners{own: b.Own}
	for _, tile := range b.Tiles {
		o.across, o.along = append(o.across, distances(tile.Area, 0, r.Columns(), west, 1)), append(o.along, distances(tile.Area, 1, r.Rows(), north, -1))
	}
	return o
}

func (o cellOwners) distance(tile, row, column int) float64 {
	return o.across[tile][column] + o.along[tile][row]
}

func (o cellOwners) isOwn(row, column int) bool {
	own := o.distance(o.own, row, column)
	for tile := range o.across {
		if other := o.distance(tile, row, column); other < own || other == own && tile < o.own {
			return false
		}
	}
	return true
}

func (b *Buffered) ownRaster(all *geom.Raster) *geom.Raster {
	switch values := all.Values.Data.(type) {
	case []float32:
		return ownCells(b, all, values, float32(math.NaN()))
	case []float64:
		return ownCells(b, all, values, math.NaN())
	}
	return ownCells(b, all, all.Values.Data.([]uint32), 0)
}

// ownCells returns the box of the tile's cells that have a value or lie in its area. Others' cells in it are empty.
// If there are none, it is one empty cell in the middle of the tile.
func ownCells[T float32 | float64 | uint32](b *Buffered, all *geom.Raster, values []T, empty T) *geom.Raster {
	owners, columns := b.cellOwners(all), all.Columns()
	isOwn := make([]bool, len(values))
	var box image.Rectangle
	for row := range all.Rows() {
		first, end := columns, 0
		for column, value := range values[row*columns:][:columns] {
			isGiven := value != empty && !math.IsNaN(float64(value))
			if (isGiven || owners.distance(b.Own, row, column) == 0) && owners.isOwn(row, column) {
				isOwn[row*columns+column], first, end = true, min(first, column), column+1
			}
		}
		box = box.Union(image.Rectangle{image.Pt(first, row), image.Pt(end, row+1)})
	}
	own, size := *all, all.CellSize
	if box.Empty() {
		area := b.Tiles[b.Own].Area
		own.Origin = [2]float64{math.Floor((area.Min[0]+area.Max[0])/2/size) * size, (math.Floor((area.Min[1]+area.Max[1])/2/size) + 1) * size}
		own.Values = geom.NewArray([]T{empty}, 1, 1)
		return &own
	}
	kept := make([]T, 0, box.Dx()*box.Dy())
	for row := box.Min.Y; row < box.Max.Y; row++ {
		for at := row*columns + box.Min.X; at < row*columns+box.Max.X; at++ {
			if kept = append(kept, empty); isOwn[at] {
				kept[len(kept)-1] = values[at]
			}
		}
	}
	west, north := firstCell(all)
	own.Origin, own.Values = [2]float64{(west + float64(box.Min.X)) * size, (north - float64(box.Min.Y)) * size}, geom.NewArray(kept, box.Dy(), box.Dx())
	return &own
}

// gapReach is about how many times its distance from the data a filled cell looks around it.
const gapReach = 4

// BufferForGaps returns about the buffer with which the tile's filled cells would have seen all points that bear on them.
func (b *Buffered) BufferForGaps(measured, filled *geom.Raster) (needed float64) {
	owners, hasPoints, hasValue := b.cellOwners(filled), hasValues(measured), hasValues(filled)
	columns, size, area := filled.Columns(), filled.CellSize, *b.Tiles[b.Own].Area
	for at, steps := range stepsFrom(hasPoints, filled.Rows(), columns) {
		row, column, reach := at/columns, at%columns, (gapReach*float64(steps)+1)*size
		if steps == 0 || reach <= b.Distance || !hasValue(at) || !owners.isOwn(row, column) {
			continue
		}
		center := geom.Vec3{filled.Origin[0] + (float64(column)+0.5)*size, filled.Origin[1] - (float64(row)+0.5)*size}
		for i, tile := range b.Tiles {
			for axis := 0; axis < 2 && i != b.Own && tile.Area.distanceTo(center) <= reach; axis++ {
				needed = max(needed, min(center[axis]+reach, tile.Area.Max[axis])-area.Max[axis], area.Min[axis]-max(center[axis]-reach, tile.Area.Min[axis]))
			}
		}
	}
	return math.Ceil(needed/size) * size
}

func hasValues(r *geom.Raster) func(at int) bool {
	if singles, ok := r.Values.Data.([]float32); ok {
		return func(at int) bool { return !math.IsNaN(float64(singles[at])) }
	}
	doubles := r.Values.Data.([]float64)
	return func(at int) bool { return !math.IsNaN(doubles[at]) }
}

// stepsFrom returns how far each cell is from the nearest that holds, along rows and columns.
func stepsFrom(holds func(at int) bool, rows, columns int) []int32 {
	steps := make([]int32, rows*columns)
	for at := range steps {
		if !holds(at) {
			steps[at] = int32(rows + columns)
		}
	}
	for _, step := range []int{1, -1} {
		first := min(0, step) * -(len(steps) - 1)
		for row := range rows {
			for column := range columns {
				at := first + step*(row*columns+column)
				if column > 0 {
					steps[at] = min(steps[at], steps[at-step]+1)
				}
				if row > 0 {
					steps[at] = min(steps[at], steps[at-step*columns]+1)
				}
			}
		}
	}
	return steps
}
