package rasterize

import (
	"fmt"
	"image"
	"math"

	"github.com/voxcast/voxcast/internal/spatial/cells"
)

const (
	pageBits = 7
	// PageSide is the number of cells along a page, and PageCells that in all of it.
	PageSide  = 1 << pageBits
	PageCells = PageSide * PageSide
	// Reach is how many cells the lattice has each way from zero.
	Reach = 1 << 36
	// A place within a cell is known to one part in offsetSteps.
	offsetBits  = 16
	offsetSteps = 1 << offsetBits
	// A product with the inverse size is less than edgeSteps from the quotient.
	edgeSteps = 4
)

// Lattice is square cells whose edges lie at the multiples of a size. The cell of x is floor(x / size) in float64.
// It is also the struct of that name in wgsl/lib/raster.wgsl, and takes 32 bytes among a kernel's parameters.
type Lattice struct{ Size, Inverse, Limit, _ float64 }

// CheckSize reports a cell size that cannot be used.
func CheckSize(size float64) error {
	if cells.CheckSize(size) != nil {
		return fmt.Errorf("the cell size is %g; it must be a positive number, from 1e-18 to 1e18", size)
	}
	return nil
}

// NewLattice returns the lattice of a valid size.
func NewLattice(size float64) Lattice {
	return Lattice{Size: size, Inverse: 1 / size, Limit: size * Reach}
}

// Locate returns the cell of a point, and how far from that cell's centre it lies, in cells. Every device gives the same
// bits. A point that is not finite, or out of the lattice's reach, has no cell.
func (l Lattice) Locate(x, y float64) (cell image.Point, offset [2]float32, ok bool) {
	if !l.reaches(x, y) {
		return cell, offset, false
	}
	east, north := l.steps(x), l.steps(y)
	return image.Pt(int(east>>offsetBits), int(north>>offsetBits)), [2]float32{offsetOf(float64(uint16(east))), offsetOf(float64(uint16(north)))}, true
}

func (l *Lattice) reaches(x, y float64) bool { return math.Abs(x) < l.Limit && math.Abs(y) < l.Limit }

// steps returns a coordinate in the offsetSteps of a cell. Only next to an edge does that take a division.
func (l *Lattice) steps(x float64) int64 {
	if steps := floor(x * l.Inverse * offsetSteps); uint16(steps+edgeSteps) >= 2*edgeSteps {
		return steps
	}
	return floor(x / l.Size * offsetSteps)
}

// floor avoids math.Floor, which on amd64 may be a call, and so costs the loop around it its registers.
func floor(x float64) int64 {
	whole := int64(x)
	if float64(whole) > x {
		return whole - 1
	}
	return whole
}

// offsetOf turns steps from a cell's edge into cells from its centre.
func offsetOf(steps float64) float32 { return float32((steps + 0.5 - offsetSteps/2) / offsetSteps) }

func pageOf(cell image.Point) image.Point { return image.Pt(cell.X>>pageBits, cell.Y>>pageBits) }

func cellsOf(page image.Point) image.Rectangle {
	return image.Rectangle{page.Mul(PageSide), page.Add(image.Pt(1, 1)).Mul(PageSide)}
}

// pagesOf returns the pages that some cells touch.
func pagesOf(cells image.Rectangle) image.Rectangle {
	if cells.Empty() {
		return image.Rectangle{}
	}
	return image.Rectangle{pageOf(cells.Min), pageOf(cells.Max.Sub(image.Pt(1, 1))).Add(image.Pt(1, 1))}
}

// withinPage returns the number of a cell among those of its page.
func withinPage(cell image.Point) int { return cell.Y&(PageSide-1)<<pageBits | cell.X&(PageSide-1) }
