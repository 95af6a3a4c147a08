// Package cells sorts points into the cells of a regular lattice. Voxelize and the sparse grid both start here.
package cells

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
)

const (
	// MaxDims is the most axes of a lattice.
	MaxDims = prim.MaxDims
	// Between these sizes, a GPU that flushes subnormal numbers to zero finds the same cells as one that does not.
	minSize, maxSize = 1e-18, 1e18
	// maxGridIndex leaves room to subtract one index from another in 32 bits.
	maxGridIndex = 1 << 30
)

// Axis is one direction of a lattice. Its numbers are exact in the precision that they are used in.
type Axis struct {
	// Interval holds the coordinates that count, both ends included.
	prim.Interval
	Origin, Size float64
	// First is the index of the lowest cell.
	First int32
	Cells uint32
	// factor is that of the rule scaled.
	factor float64
}

// rule is one of Open3D's ways to find a cell, which differ next to faces.
type rule int

const (
	// ranged is trunc((p - origin) * (1 / size)) in the points' precision.
	ranged rule = iota
	// divided is floor((p - origin) / size) in float64.
	divided
	// scaled is the floor of p * factor, a float64 product that is then rounded to the points' precision.
	scaled
)

// Lattice numbers cells with keys: axis 0 varies fastest, and the batch item slowest.
type Lattice struct {
	Axes []Axis
	// Splits holds where each item starts among the points, and then their number.
	Splits []uint32
	rule   rule
	// ownAxes, after Join, holds each item's. Axes then only number the cells.
	ownAxes [][]Axis
}

// CheckSize reports a voxel size that cannot be used.
func CheckSize(size float64) error {
	if !(size >= minSize && size <= maxSize) {
		return fmt.Errorf("the voxel size is %g; it must be a positive number, from %g to %g", size, minSize, maxSize)
	}
	return nil
}

// OverRange returns the lattice of Open3D's ml.ops.voxelize for points of type T.
func OverRange[T prim.Float](ranges []prim.Interval, sizes []float64, splits []uint32) (Lattice, error) {
	build := func(atLeast float64) (l Lattice, ok bool) {
		l.Splits = splits
		for axis, r := range ranges {
			low, high, size := T(r.Low), T(r.High), T(max(sizes[axis], atLeast))
			cells := math.Ceil(float64(T(high-low) * T(1/size)))
			if whole, ok := wholeCells[T](r, max(sizes[axis], atLeast)); ok {
				cells = min(cells, whole)
			}
			cells = max(1, cells)
			if !(cells <= math.MaxInt32) {
				return l, false
			}
			interval := prim.Interval{Low: float64(low), High: float64(high)}
			l.Axes = append(l.Axes, Axis{Interval: interval, Origin: interval.Low, Size: float64(size), Cells: uint32(cells)})
		}
		return l, l.KeyBits() <= 63
	}
	l, ok := build(0)
	if !ok {
		return l, tooFine(fmt.Sprint(sizes), "2^31 cells an axis and 2^63 in all", build)
	}
	return l, nil
}

// wholeCells reports whether a range is a whole number of cells, but for the rounding of its ends and the size to T.
func wholeCells[T prim.Float](r prim.Interval, size float64) (float64, bool) {
	const mostSlack = 0.01 // of a cell, where T is too coarse for the range
	rounding := 0x1p-24
	if prim.IsDouble[T]() {
		rounding = 0x1p-53
	}
	cells := (r.High - r.Low) / size
	slack := rounding * ((math.Abs(r.Low)+math.Abs(r.High))/size + 3*cells)
	return math.Round(cells), math.Abs(cells-math.Round(cells)) <= min(slack, mostSlack)
}

// OfGrid returns the lattice of Open3D's VoxelGrid for n points within bounds, which are nil if none is finite.
// The default origin lies half a voxel below the bounds.
func OfGrid(bounds []prim.Interval, n int, size float64, origin *geom.Vec3) (Lattice, error) {
	return OfGrids(bounds, []uint32{0, uint32(n)}, size, origin)
}

// OfGrids is OfGrid for a batch, whose items share the origin.
func OfGrids(bounds []prim.Interval, splits []uint32, size float64, origin *geom.Vec3) (Lattice, error) {
	return around(bounds, splits, size, divided, func(a *Axis, axis int) (first, last float64) {
		if origin != nil {
			a.Origin = origin[axis]
		} else if bounds != nil {
			a.Origin = a.Low - a.Size/2
		}
		return math.Floor((a.Low - a.Origin) / a.Size), math.Floor((a.High - a.Origin) / a.Size)
	})
}

// OfStretched is OfGrid for cells that are so many times as high as they are wide.
func OfStretched(bounds []prim.Interval, splits []uint32, size, stretch float64, origin geom.Vec3) (Lattice, error) {
	return around(bounds, splits, size, divided, func(a *Axis, axis int) (first, last float64) {
		if a.Origin = origin[axis]; axis == 2 {
			a.Size *= stretch
		}
		return math.Floor((a.Low - a.Origin) / a.Size), math.Floor((a.High - a.Origin) / a.Size)
	})
}

// OfSquares returns a lattice one cell high, whose other edges lie at the multiples of size from an origin.
func OfSquares(bounds []prim.Interval, splits []uint32, size float64, origin [2]float64) (Lattice, error) {
	return around(bounds, splits, size, divided, func(a *Axis, axis int) (first, last float64) {
		if axis == 2 {
			a.Origin, a.Size = a.Low, min(math.MaxFloat64, max(1, 2*(a.High-a.Low)))
			return 0, 0
		}
		a.Origin = origin[axis]
		return math.Floor((a.Low - a.Origin) / a.Size), math.Floor((a.High - a.Origin) / a.Size)
	})
}

// OfQuotients returns the lattice of Open3D's tensor voxel_down_sample: floor(p / size) in the precision T.
func OfQuotients[T prim.Float](bounds []prim.Interval, splits []uint32, size float64) (Lattice, error) {
	if prim.IsDouble[T]() {
		return OfGrids(bounds, splits, size, &geom.Vec3{})
	}
	// A quotient of two float32 lies at least 2^-49 of itself from where its rounding changes. The product with
	// a float64 reciprocal is within 2^-52 of it, and so rounds to the IEEE quotient.
	return ofFactor(bounds, splits, size, func(size T) float64 { return 1 / float64(size) })
}

// OfProducts returns the lattice of Open3D's ml.ops.voxel_pooling: floor(p * (1 / size)) in the precision T.
func OfProducts[T prim.Float](bounds []prim.Interval, splits []uint32, size float64) (Lattice, error) {
	return ofFactor(bounds, splits, size, func(size T) float64 { return float64(1 / size) })
}

func ofFactor[T prim.Float](bounds []prim.Interval, splits []uint32, size float64, factor func(size T) float64) (Lattice, error) {
	return around(bounds, splits, size, scaled, func(a *Axis, _ int) (first, last float64) {
		a.Size, a.factor = float64(T(a.Size)), factor(T(a.Size))
		return scaledCell(T(a.Low), a.factor), scaledCell(T(a.High), a.factor)
	})
}

func scaledCell[T prim.Float](x T, factor float64) float64 {
	return math.Floor(float64(T(float64(x) * factor)))
}

// around returns a 3D lattice that covers bounds. Place completes an axis, and returns the cells of its ends.
func around(bounds []prim.Interval, splits []uint32, size float64, r rule, place func(a *Axis, axis int) (first, last float64)) (Lattice, error) {
	build := func(atLeast float64) (l Lattice, ok bool) {
		l = Lattice{Axes: make([]Axis, 3), Splits: splits, rule: r}
		for axis := range l.Axes {
			a := &l.Axes[axis]
			a.Size, a.Cells = max(size, atLeast), 1
			if bounds != nil {
				a.Interval = bounds[axis]
			}
			first, last := place(a, axis)
			if bounds == nil {
				continue
			}
			if !(first > -maxGridIndex && last < maxGridIndex) {
				return l, false
			}
			a.First, a.Cells = int32(first), uint32(last-first+1)
		}
		return l, l.KeyBits() <= 63
	}
	l, ok := build(0)
	if !ok {
		return l, tooFine(fmt.Sprint(size), "2^30 cells each way from the origin and 2^63 in all", build)
	}
	return l, nil
}

// RoundsToPoints reports whether the lattice's arithmetic has the points' precision, and not always float64.
func (l Lattice) RoundsToPoints() bool { return l.rule != divided }

// tooFine returns the error for a lattice past its limit, with the smallest size for which build succeeds.
func tooFine(size, limit string, build func(atLeast float64) (Lattice, bool)) error {
	remedy := "narrow the range of the points"
	for candidate := minSize; candidate <= maxSize; candidate = SizeAbove(candidate) {
		if _, ok := build(candidate); ok {
			remedy = fmt.Sprintf("use a size of at least %g", candidate)
			break
		}
	}
	return fmt.Errorf("%w: voxel size %s passes the limit of %s; %s", gpu.ErrTooLarge, size, limit, remedy)
}

// SizeAbove returns a number of two significant digits that is a little above size.
func SizeAbove(size float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(size*1.051, 'e', 1, 64), 64) // it parses what it printed
	return rounded
}

// Items returns the number of batch items.
func (l Lattice) Items() int { return len(l.Splits) - 1 }

// Points returns the number of points in all items.
func (l Lattice) Points() int { return int(l.Splits[l.Items()]) }

// KeyBits returns the width of a key, which leaves all ones free for the void key. It is 64 for anything past 63.
func (l Lattice) KeyBits() int {
	keys := uint64(max(l.Items(), 1))
	for _, axis := range l.Axes {
		var overflow uint64
		if overflow, keys = bits.Mul64(keys, uint64(axis.Cells)); overflow != 0 {
			return 64
		}
	}
	return bits.Len64(keys)
}

// Key returns the key of a cell of an item.
func (l Lattice) Key(item int, cell []int32) uint64 {
	key := uint64(item)
	for axis := len(cell) - 1; axis >= 0; axis-- {
		key = key*uint64(l.Axes[axis].Cells) + uint64(cell[axis]-l.Axes[axis].First)
	}
	return key
}

// ItemKeys returns how many keys each item has.
func (l Lattice) ItemKeys() uint64 { return l.Key(1, l.firstCell()) }

func (l Lattice) firstCell() (cell []int32) {
	for _, axis := range l.Axes {
		cell = append(cell, axis.First)
	}
	return cell
}

// Cell is the reverse of Key.
func (l Lattice) Cell(key uint64) (item int, cell []int32) {
	for _, axis := range l.Axes {
		cell, key = append(cell, int32(key%uint64(axis.Cells))+axis.First), key/uint64(axis.Cells)
	}
	return int(key), cell
}
