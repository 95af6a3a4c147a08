package polygons

import (
	"cmp"
	"context"
	"fmt"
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
		edges := edgesOf(polygons[i:i+1], geom.Vec3{})
		slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.Y0, b.Y0) })
		for k, a := range edges {
			if err := ctx.Err(); err != nil {
				return err
			}
			for _, b := range edges[k+1:] {
				if b.Y0 >= a.Y1 {
					break
				}
				if at, crosses := a.crossing(b); crosses {
					return fmt.Errorf("polygon %d crosses itself near %.10g,%.10g; put its vertices in their order around it, and keep its holes inside it", i+1, at[0], at[1])
				}
			}
		}
	}
	return nil
}

// side is positive to the left of the edge's line, and grows with the distance from it.
func (e edge) side(x, y float64) float64 {
	return float64((e.X1-e.X0)*(y-e.Y0)) - float64((e.Y1-e.Y0)*(x-e.X0))
}

func (e edge) crossing(other edge) (at [2]float64, crosses bool) {
	from, to := other.side(e.X0, e.Y0), other.side(e.X1, e.Y1)
	if from*to >= 0 || e.side(other.X0, other.Y0)*e.side(other.X1, other.Y1) >= 0 {
		return at, false
	}
	along := from / (from - to)
	return [2]float64{e.X0 + (e.X1-e.X0)*along, e.Y0 + (e.Y1-e.Y0)*along}, true
}
