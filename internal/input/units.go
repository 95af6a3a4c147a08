package input

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
)

// NoteUnits is for an operation that makes cubes of an item's points. It sets the reader's Unit, and warns of the first
// item whose axes differ in theirs.
func (r *Reader) NoteUnits(ctx context.Context, item *Item) {
	units := item.Units(ctx)
	if r.Unit.Name == "" {
		r.Unit = units.Horizontal
	} else if units.Horizontal.Name != "" && (crs.Units{Horizontal: r.Unit, Vertical: units.Horizontal}).AreMixed() {
		r.Warnf("%s is in %s, but an earlier input is in %s; bring them to one unit with transform --scale", item.Name(), units.Horizontal.Plural(), r.Unit.Plural())
	}
	switch {
	case r.warnedOfUnits:
	case units.Horizontal.IsAngle():
		r.warnedOfUnits = true
		r.Warnf("%s is in degrees of longitude and latitude, so beside its height it is as thin as a line; reproject it to metres, such as UTM, with PDAL or las2las", item.names[0])
	case units.AreMixed():
		r.warnedOfUnits = true
		r.Warnf("%s has x and y in %s but z in %s, so its voxels are not cubes; first bring z to that unit with transform --scale 1,1,%.10g",
			item.names[0], units.Horizontal.Plural(), units.Vertical.Plural(), units.Vertical.Metres/units.Horizontal.Metres)
	}
}

// Units returns those that the item states, but no degrees that its points speak against.
func (item *Item) Units(ctx context.Context) crs.Units {
	units := crs.UnitsOf(item.Schema.Georeference)
	if units.Horizontal.IsAngle() && !crs.AreDegrees(ctx, item.Schema.Georeference, item.Points) {
		return crs.Units{}
	}
	return units
}

// NoteGivenDegrees warns if the reader's CRS is in degrees and the item's points cannot be. Whoever gave it has
// probably hoped that they would be converted.
func (r *Reader) NoteGivenDegrees(ctx context.Context, item *Item) {
	if !crs.UnitsOf(&geom.Georeference{WKT: r.CRS}).Horizontal.IsAngle() {
		return
	}
	for piece, err := range item.Points.Pieces(ctx) {
		if err != nil {
			return
		}
		if box, _ := piece.Bounds(); !box.IsEmpty() && max(math.Abs(box.Min[0]), math.Abs(box.Min[1])) > 360 {
			r.Warnf("--crs names a system in degrees, but %s has coordinates past 360; it converts nothing, so give the system that the points are in", item.Name())
		}
		return
	}
}

// LiesOnMap holds if the item's first points are too far from zero to be in degrees, or in a site's own coordinates.
func (item *Item) LiesOnMap(ctx context.Context) bool {
	const far = 1e5
	for piece, err := range cmp.Or(item.whole, item.Points).Pieces(ctx) {
		if err != nil {
			return false
		}
		if box, _ := piece.Bounds(); !box.IsEmpty() {
			return max(-box.Min[0], -box.Min[1], box.Max[0], box.Max[1]) > far
		}
	}
	return false
}

// CheckLengths refuses an item in degrees, for an operation that measures across and up in one way.
func (item *Item) CheckLengths(ctx context.Context) error {
	if item.Units(ctx).Horizontal.IsAngle() {
		return fmt.Errorf("%s %w", item.names[0], crs.ErrDegrees)
	}
	return nil
}
