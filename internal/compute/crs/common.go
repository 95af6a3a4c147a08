package crs

import (
	"cmp"
	"fmt"

	"github.com/voxcast/voxcast/geom"
)

// Common returns the system and units of two surveys that are to be compared, and refuses two that differ. What one
// leaves unsaid is taken from the other, and isInDoubt if that may well be wrong. Either may be nil.
func Common(first, second *geom.Georeference) (common *geom.Georeference, isInDoubt bool, err error) {
	if first, second = first.System(), second.System(); first == nil || second == nil {
		return cmp.Or(first, second), false, nil
	}
	a, b := Of(first), Of(second)
	const different = "the surveys are in different coordinate systems: one has %s, and the other %s; reproject one with PDAL or las2las"
	ourFact, theirFact, differ := a.Difference(b)
	ourName, _ := LabelsOf(first)
	if theirName, _ := LabelsOf(second); differ && ourName.IsNamedOtherThan(theirName) {
		return nil, false, fmt.Errorf(different, fmt.Sprintf("%.100q", ourName), fmt.Sprintf("%.100q", theirName))
	}
	ours, theirs := UnitsOf(first), UnitsOf(second)
	if x, y := ours.Horizontal, theirs.Horizontal; x.Name != "" && y.Name != "" && rounded(x.Metres) != rounded(y.Metres) {
		return nil, false, fmt.Errorf("one survey is in %s and the other in %s; bring them to one unit with transform --scale", x.Plural(), y.Plural())
	}
	if heights := (Units{ours.Vertical, theirs.Vertical}); heights.AreMixed() {
		return nil, false, fmt.Errorf("one survey has heights in %s and the other in %s; bring the first to the second's with transform --scale 1,1,%.10g",
			ours.Vertical.Plural(), theirs.Vertical.Plural(), 1/heights.HeightScale())
	}
	if differ {
		return nil, false, fmt.Errorf(different, ourFact, theirFact)
	}
	if common = first; !a.IsStated() && b.IsStated() {
		common = second
	}
	if UnitsOf(common).Horizontal.Name == "" {
		common.Unit = cmp.Or(ours.Horizontal, theirs.Horizontal).Name
	}
	if UnitsOf(common).Vertical.Name == "" {
		common.HeightUnit = cmp.Or(ours.Vertical, theirs.Vertical).Name
	}
	heightsInDoubt := ours.Horizontal.Name != "" && theirs.Horizontal.Name != "" && ours.AreMixed() != theirs.AreMixed()
	return common, heightsInDoubt || a.IsStated() && b.IsStated() && !a.Matches(b), nil
}
