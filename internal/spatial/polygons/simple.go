package polygons

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// CheckSimple is Check that also reports a polygon whose edges cross, since its area is then in doubt. Edges may touch,
// and different polygons may overlap.
func CheckSimple(ctx context.Context, polygons []geom.Polygon) error {
	if err := Check(polygons); err != nil {
		return err
	}
	for i := range polygons {
		edges, levels := shearedEdges(polygons[i : i+1])
		if at, crosses := findCrossing(ctx, edges, levels); crosses {
			return fmt.Errorf("polygon %d crosses itself near %.10g,%.10g; put its vertices in their order around it, and keep its holes inside it", i+1, at[0], at[1])
		}
	}
	return ctx.Err()
}

// shear is added to y for each unit of x, so that a drawing's edges are not level and do not cross at a vertex's y.
const shear = math.Pi / 256

// shearedEdges also returns the vertices' y in their order, without repeats.
func shearedEdges(polygons []geom.Polygon) (edges []edge, levels []float64) {
	for _, e := range edgesOf(polygons, geom.Vec3{}) {
		if e.Y0, e.Y1 = e.Y0+float64(shear*e.X0), e.Y1+float64(shear*e.X1); e.Y0 > e.Y1 {
			e.X0, e.Y0, e.X1, e.Y1 = e.X1, e.Y1, e.X0, e.Y0
		}
		if e.Y0 < e.Y1 {
			edges, levels = append(edges, e), append(levels, e.Y0, e.Y1)
		}
	}
	slices.Sort(levels)
	return edges, slices.Compact(levels)
}

// findCrossing reorders the edges that reach into the band from the first level to the last. Those that span it have an order
// from west to east, in which any edge need only be tried against its two neighbours. The others go on to the band's halves.
// So n edges take n log² n steps, however they lie.
func findCrossing(ctx context.Context, edges []edge, levels []float64) (at [2]float64, crosses bool) {
	if len(edges) < 2 || len(levels) > 1<<10 && ctx.Err() != nil {
		return at, false
	}
	low, high := levels[0], levels[len(levels)-1]
	spanning := moveToFront(edges, func(e edge) bool { return e.Y0 <= low && e.Y1 >= high })
	slices.SortFunc(spanning, func(a, b edge) int { return cmp.Compare(a.xAt((low+high)/2), b.xAt((low+high)/2)) })
	for i, e := range edges {
		neighbours := spanning[:0]
		if i < len(spanning) {
			neighbours = spanning[max(0, i-1):i]
		} else if len(spanning) > 0 {
			y := (max(e.Y0, low) + min(e.Y1, high)) / 2
			east, _ := slices.BinarySearchFunc(spanning, e.xAt(y), func(other edge, x float64) int { return cmp.Compare(other.xAt(y), x) })
			neighbours = spanning[max(0, east-1):min(east+1, len(spanning))]
		}
		for _, other := range neighbours {
			if at, crosses = e.crossing(other); crosses {
				return at, true
			}
		}
	}
	rest, middle := edges[len(spanning):], len(levels)/2
	if at, crosses = findCrossing(ctx, moveToFront(rest, func(e edge) bool { return e.Y0 < levels[middle] }), levels[:middle+1]); crosses {
		return at, true
	}
	return findCrossing(ctx, moveToFront(rest, func(e edge) bool { return e.Y1 > levels[middle] }), levels[middle:])
}

func moveToFront(edges []edge, isWanted func(edge) bool) (wanted []edge) {
	count := 0
	for i, e := range edges {
		if isWanted(e) {
			edges[i], edges[count] = edges[count], e
			count++
		}
	}
	return edges[:count]
}

func (e edge) xAt(y float64) float64 { return e.X0 + (e.X1-e.X0)*((y-e.Y0)/(e.Y1-e.Y0)) }

// side is the distance from the edge's line, and positive to its left.
func (e edge) side(x, y float64) float64 {
	return (float64((e.X1-e.X0)*(y-e.Y0)) - float64((e.Y1-e.Y0)*(x-e.X0))) / math.Hypot(e.X1-e.X0, e.Y1-e.Y0)
}

// crossing takes sheared edges, and returns a place without the shear. A vertex that was put on an edge may lie past it
// by the rounding of its coordinates, which is no crossing.
func (e edge) crossing(other edge) (at [2]float64, crosses bool) {
	const roundingShare = 0x1p-44
	size := 0.0
	for _, value := range [...]float64{e.X0, e.Y0, e.X1, e.Y1, other.X0, other.Y0, other.X1, other.Y1} {
		size = max(size, math.Abs(value))
	}
	areApart := func(a, b float64) bool { return min(a, b) < -roundingShare*size && max(a, b) > roundingShare*size }
	from, to := other.side(e.X0, e.Y0), other.side(e.X1, e.Y1)
	if !areApart(from, to) || !areApart(e.side(other.X0, other.Y0), e.side(other.X1, other.Y1)) {
		return at, false
	}
	along := from / (from - to)
	at[0] = e.X0 + (e.X1-e.X0)*along
	at[1] = e.Y0 + (e.Y1-e.Y0)*along - shear*at[0]
	for axis, value := range at {
		if math.Abs(value) < roundingShare*size {
			at[axis] = 0
		}
	}
	return at, true
}
