package volume

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// window is a rectangle of cells. Its sides are counted in cells from the map's zero.
type window struct{ west, south, east, north int }

func windowOf(r *geom.Raster) window {
	west, north := int(math.Round(r.Origin[0]/r.CellSize)), int(math.Round(r.Origin[1]/r.CellSize))
	return window{west, north - r.Rows(), west + r.Columns(), north}
}

func (w window) rows() int     { return w.north - w.south }
func (w window) columns() int  { return w.east - w.west }
func (w window) isEmpty() bool { return w.rows() <= 0 || w.columns() <= 0 }

func (w window) origin(cellSize float64) [2]float64 {
	return [2]float64{float64(w.west) * cellSize, float64(w.north) * cellSize}
}

func (w window) intersect(other window) window {
	return window{max(w.west, other.west), max(w.south, other.south), min(w.east, other.east), min(w.north, other.north)}
}

// around returns the part of the window that a box touches.
func (w window) around(box geom.Box, cellSize float64) window {
	within := func(cells float64, low, high int) int { return int(min(max(cells, float64(low)), float64(high))) }
	return window{
		within(math.Floor(box.Min[0]/cellSize), w.west, w.east), within(math.Floor(box.Min[1]/cellSize), w.south, w.north),
		within(math.Ceil(box.Max[0]/cellSize), w.west, w.east), within(math.Ceil(box.Max[1]/cellSize), w.south, w.north),
	}
}
