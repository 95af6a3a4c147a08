package crs

import (
	"context"
	"errors"
	"math"

	"github.com/voxcast/voxcast/geom"
)

// ErrDegrees reads on from the name of a cloud.
var ErrDegrees = errors.New("is in degrees of longitude and latitude, which are not lengths; reproject it to metres, such as UTM, with PDAL or las2las")

// AreDegrees reports whether points are in degrees, by their reference and their first piece. It leaves the faults of that to the
// reading of the whole. Scanners write a system of degrees over local coordinates, which a column named longitude does not hold.
func AreDegrees(ctx context.Context, reference *geom.Georeference, points geom.Source) bool {
	if !UnitsOf(reference).Horizontal.IsAngle() {
		return false
	}
	for piece, err := range points.Pieces(ctx) {
		if err != nil || piece.Len() == 0 {
			return false
		}
		box, _ := piece.Bounds()
		return max(math.Abs(box.Min[0]), math.Abs(box.Min[1])) <= 360 && (reference.Unit != "" || isLand(box))
	}
	return false
}

// isLand tells land in degrees from a room, a part or a tree in metres: it is thin, or small and away from zero.
func isLand(box geom.Box) bool {
	const townDegrees, countyDegrees, leastSlenderness = 0.05, 2, 50
	sides := box.Size()
	width := max(sides[0], sides[1])
	return width <= max(townDegrees, sides[2]/leastSlenderness) || (width <= countyDegrees && math.Hypot(box.Min[0], box.Min[1]) > 5*countyDegrees)
}
