// Package polygons finds which points lie in a set of polygons.
//
// A point lies in a polygon if a ray from it towards +x crosses an odd number of its edges. An edge includes its lower
// end and not its upper one, and a point on an edge does not cross it. So a polygon holds its west and south edges.
// An edge is always taken from its lower end, so the polygons on its two sides agree on every point, whatever the rounding.
package polygons

import (
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// The grid has about cellsAnEdge cells for each edge, within these lengths of its side.
	cellsAnEdge, leastSide, mostSide = 256, 64, 2048
	// bandsAnEdge is how many bands list an edge, on average and at most.
	bandsAnEdge = 8
)

// What a cell of the grid says of its points.
const (
	outside uint8 = iota
	inside
	nearEdge
)

// Index answers for most points from a grid. The others are tested against the edges in their band of y.
type Index struct {
	columns, rows, bands axis
	cells                []uint8
	// Band b has the edges listed[starts[b]:starts[b+1]], in the order of their polygons.
	starts, listed []uint32
	edges          []edge
}

// edge mirrors wgsl/polygons/contains.wgsl. Y0 is not above Y1.
type edge struct {
	X0, Y0, X1, Y1 float64
	Polygon        uint64
}

// axis cuts the values from Low up to High into parts. It mirrors wgsl/polygons/contains.wgsl.
type axis struct {
	Low, High, Inverse float64
	Parts, _           uint32
}

func newAxis(low, high float64, parts int) axis {
	return axis{Low: low, High: high, Inverse: min(float64(parts)/(high-low), math.MaxFloat64), Parts: uint32(parts)}
}

func (a *axis) holds(value float64) bool { return value >= a.Low && value < a.High }

// part never falls as the value rises, which is all that the index relies on.
func (a *axis) part(value float64) int { return min(int((value-a.Low)*a.Inverse), int(a.Parts)-1) }

// middle returns a value in a part, unless that is too narrow to find one.
func (a *axis) middle(part int) (value float64, isFound bool) {
	value = a.Low + (float64(part)+0.5)/a.Inverse
	return value, a.holds(value) && a.part(value) == part
}

// Check reports the first polygon that is not valid.
func Check(polygons []geom.Polygon) error {
	for i, polygon := range polygons {
		if err := polygon.Validate(); err != nil {
			return fmt.Errorf("polygon %d: %w", i+1, err)
		}
	}
	return nil
}

// NewIndex indexes the union of valid polygons, for coordinates that were stored in steps of scale, if that is not zero.
func NewIndex(ctx context.Context, polygons []geom.Polygon, scale geom.Vec3) (*Index, error) {
	index, box := &Index{edges: edgesOf(polygons, scale)}, geom.EmptyBox()
	for _, e := range index.edges {
		box = box.Extend(geom.Vec3{e.X0, e.Y0}).Extend(geom.Vec3{e.X1, e.Y1})
	}
	if box.IsEmpty() {
		box = geom.Box{}
	}
	side := min(max(leastSide, int(math.Sqrt(float64(cellsAnEdge*len(index.edges))))), mostSide)
	index.columns, index.rows = newAxis(box.Min[0], box.Max[0], side), newAxis(box.Min[1], box.Max[1], side)
	index.fillBands()
	index.markCellsNearEdges()
	return index, parallel.For(ctx, side, 1, func(row, _, _ int) { index.settleRow(row) })
}

// edgesOf moves the vertices south-west by a hair, so that a stored point on an edge counts as the exact one would.
func edgesOf(polygons []geom.Polygon, scale geom.Vec3) (edges []edge) {
	moved := func(v [2]float64) (x, y float64) {
		return v[0] - record.Slack(v[0], scale[0]), v[1] - record.Slack(v[1], scale[1])
	}
	for number, polygon := range polygons {
		for _, ring := range polygon {
			for i, from := range ring {
				to := ring[(i+1)%len(ring)]
				e := edge{Polygon: uint64(number)}
				e.X0, e.Y0 = moved(from)
				if e.X1, e.Y1 = moved(to); e.Y0 > e.Y1 {
					e.X0, e.Y0, e.X1, e.Y1 = e.X1, e.Y1, e.X0, e.Y0
				}
				edges = append(edges, e)
			}
		}
	}
	return edges
}

// fillBands takes as many bands as keep their lists in proportion to the edges.
func (x *Index) fillBands() {
	for bands := max(1, len(x.edges)); ; bands /= 2 {
		x.bands = newAxis(x.rows.Low, x.rows.High, bands)
		entries := 0
		for _, e := range x.edges {
			entries += x.bands.part(e.Y1) - x.bands.part(e.Y0) + 1
		}
		if entries <= bandsAnEdge*len(x.edges) {
			break
		}
	}
	lists := make([][]uint32, x.bands.Parts)
	for i, e := range x.edges {
		for band := x.bands.part(e.Y0); e.Y0 < e.Y1 && band <= x.bands.part(e.Y1); band++ {
			lists[band] = append(lists[band], uint32(i))
		}
	}
	x.starts = []uint32{0}
	for _, list := range lists {
		x.listed = append(x.listed, list...)
		x.starts = append(x.starts, uint32(len(x.listed)))
	}
}

// markCellsNearEdges marks the box around each edge. Sums of its corners do that in a time that is not its area's.
func (x *Index) markCellsNearEdges() {
	side := int(x.rows.Parts)
	corners := make([]int32, (side+1)*(side+1))
	for _, e := range x.edges {
		left, right := x.columns.part(min(e.X0, e.X1)), x.columns.part(max(e.X0, e.X1))+1
		below, above := corners[x.rows.part(e.Y0)*(side+1):], corners[(x.rows.part(e.Y1)+1)*(side+1):]
		below[left]++
		below[right]--
		above[left]--
		above[right]++
	}
	x.cells = make([]uint8, side*side)
	boxes := make([]int32, side)
	for row := range side {
		change := int32(0)
		for column := range boxes {
			change += corners[row*(side+1)+column]
			if boxes[column] += change; boxes[column] > 0 {
				x.cells[row*side+column] = nearEdge
			}
		}
	}
}

// settleRow tests one point for each run of cells that no edge comes near.
func (x *Index) settleRow(row int) {
	side, state := int(x.rows.Parts), nearEdge
	py, hasY := x.rows.middle(row)
	for column, cells := 0, x.cells[row*side:][:side]; column < side; column++ {
		if cells[column] == nearEdge {
			state = nearEdge
		} else if px, hasX := x.columns.middle(column); state == nearEdge && hasX && hasY {
			if state = outside; x.crossesOddly(px, py) {
				state = inside
			}
		}
		cells[column] = state
	}
}
