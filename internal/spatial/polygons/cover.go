package polygons

import (
	"cmp"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

const (
	// A band is cut into leastStrips even strips, and again at each vertex. Its area is then exact, unless polygons
	// overlap. One with more than mostStrips vertices is cut into that many even strips.
	leastStrips, mostStrips = 16, 512
	// roundingShare of a cell is taken for none of it.
	roundingShare = 1e-10
)

// Cover tells how much of each cell of a raster lies in the union of some polygons.
// Its edges are in cells: x counts columns, and y rows from the north.
type Cover struct{ edges []edge }

// NewCover takes valid polygons, and the north-west corner of the raster.
func NewCover(polygons []geom.Polygon, origin [2]float64, cellSize float64) Cover {
	edges := edgesOf(polygons, geom.Vec3{})
	for i, e := range edges {
		edges[i] = edge{
			X0: (e.X1 - origin[0]) / cellSize, Y0: (origin[1] - e.Y1) / cellSize,
			X1: (e.X0 - origin[0]) / cellSize, Y1: (origin[1] - e.Y0) / cellSize, Polygon: e.Polygon,
		}
	}
	return Cover{edges}
}

// Between returns a cover that is the same from one row up to another, and quicker there.
func (c Cover) Between(top, bottom float64) (part Cover) {
	for _, e := range c.edges {
		if e.Y0 < e.Y1 && e.Y0 < bottom && e.Y1 > top {
			part.edges = append(part.edges, e)
		}
	}
	return part
}

// Area returns the cells that are covered from one row up to another. Either may be infinite.
func (c Cover) Area(top, bottom float64) (cells float64) {
	c.eachSpan(top, bottom, func(west, east, height float64) { cells += (east - west) * height })
	return cells
}

// Row sets each cell's share, from 0 to 1, and returns the cells that are covered to the west and east of them.
func (c Cover) Row(row int, shares []float64) (beyond float64) {
	clear(shares)
	width := float64(len(shares))
	// Until they are summed, shares hold the change from each cell to the next.
	step := func(x, height float64) {
		if column, part := math.Modf(max(x, 0)); column < width {
			if shares[int(column)] += height * (1 - part); column+1 < width {
				shares[int(column)+1] += height * part
			}
		}
	}
	c.eachSpan(float64(row), float64(row+1), func(west, east, height float64) {
		step(west, height)
		step(east, -height)
		beyond += (min(east, 0) - min(west, 0) + (max(east, width) - max(west, width))) * height
	})
	sum := 0.0
	for i, change := range shares {
		switch sum += change; {
		case sum < roundingShare:
			shares[i] = 0
		case sum > 1-roundingShare:
			shares[i] = 1
		default:
			shares[i] = sum
		}
	}
	return beyond
}

// eachSpan cuts a band into strips, and visits what the polygons cover of each one's middle line.
func (c Cover) eachSpan(top, bottom float64, visit func(west, east, height float64)) {
	type crossing struct {
		x       float64
		polygon uint64
	}
	var crossings []crossing
	band := c.Between(top, bottom)
	cuts := band.cuts(top, bottom)
	for i := 1; i < len(cuts); i++ {
		y := (cuts[i-1] + cuts[i]) / 2
		crossings = crossings[:0]
		for _, e := range band.edges {
			if e.Y0 <= y && y < e.Y1 {
				crossings = append(crossings, crossing{e.xAt(y), e.Polygon})
			}
		}
		// A polygon's crossings then come in pairs, each around a span of it.
		slices.SortFunc(crossings, func(a, b crossing) int { return cmp.Or(cmp.Compare(a.polygon, b.polygon), cmp.Compare(a.x, b.x)) })
		spans := slices.SortedFunc(slices.Chunk(crossings, 2), func(a, b []crossing) int { return cmp.Compare(a[0].x, b[0].x) })
		reached := math.Inf(-1)
		for _, span := range spans {
			if west, east := max(span[0].x, reached), span[1].x; east > west {
				visit(west, east, cuts[i]-cuts[i-1])
				reached = east
			}
		}
	}
}

// cuts returns the rising edges of the strips.
func (c Cover) cuts(top, bottom float64) (cuts []float64) {
	for _, e := range c.edges {
		cuts = append(cuts, max(e.Y0, top), min(e.Y1, bottom))
	}
	if slices.Sort(cuts); len(cuts) == 0 {
		return nil
	}
	first, last, strips := cuts[0], cuts[len(cuts)-1], leastStrips
	if cuts = slices.Compact(cuts); len(cuts) > mostStrips {
		cuts, strips = []float64{first, last}, mostStrips
	}
	for i := 1; i < strips; i++ {
		cuts = append(cuts, first+(last-first)*float64(i)/float64(strips))
	}
	slices.Sort(cuts)
	return slices.Compact(cuts)
}
