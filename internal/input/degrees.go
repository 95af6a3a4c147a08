package input

import (
	"context"
	"math"
	"regexp"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// WarnOfDegrees is for an operation that makes cubes of an item's points. It warns of the first such item only.
func (r *Reader) WarnOfDegrees(ctx context.Context, item *Item) {
	if !r.sawDegrees && item.isInDegrees(ctx) {
		r.sawDegrees = true
		r.Warnf("%s is in degrees of longitude and latitude, so beside its height it is as thin as a line; reproject it to metres, such as UTM, with PDAL or las2las", item.names[0])
	}
}

// isInDegrees goes by the first piece, and leaves its faults to the reading of the whole. A header alone may be wrong.
func (item *Item) isInDegrees(ctx context.Context) bool {
	if reference := item.Schema.Georeference; reference == nil || !isGeographic(reference) {
		return false
	}
	for piece, err := range item.Points.Pieces(ctx) {
		if err != nil || piece.Len() == 0 {
			return false
		}
		box, _ := piece.Bounds()
		return max(math.Abs(box.Min[0]), math.Abs(box.Min[1])) <= 360 && isThin(box.Size())
	}
	return false
}

// isThin tells land in degrees from a room, a part or a tree in metres.
func isThin(sides geom.Vec3) bool {
	const townDegrees, leastSlenderness = 0.05, 50
	return max(sides[0], sides[1]) <= max(townDegrees, sides[2]/leastSlenderness)
}

// horizontalSystem finds the outermost one in well-known text, since a projected system holds a geographic one.
var horizontalSystem = regexp.MustCompile(`(?i)\b(?:(GEOG)|PROJ|GEOC|GEOD)\w*\s*[\[(]`)

func isGeographic(reference *geom.Georeference) bool {
	if found := horizontalSystem.FindStringSubmatch(reference.WKT); found != nil {
		return found[1] != ""
	}
	const keyLength, modelKey, geographicModel = 4, 1024, 2
	for key := range slices.Chunk(reference.GeoKeys, keyLength) {
		if len(key) == keyLength && key[0] == modelKey {
			return key[3] == geographicModel
		}
	}
	return false
}
