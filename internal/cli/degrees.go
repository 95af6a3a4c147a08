package cli

import (
	"context"
	"math"
	"regexp"
	"slices"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// mayStateDegrees is true of the one format that can.
func mayStateDegrees(path string) bool {
	return hasExtension(path, ".las") || hasExtension(path, ".laz")
}

// warnOfDegrees is for a command that makes cubes of a file's points. It warns of the first such file only.
func (a *app) warnOfDegrees(ctx context.Context, path string, points geom.Source) {
	if !a.sawDegrees && mayStateDegrees(path) && isInDegrees(ctx, points) {
		a.sawDegrees = true
		a.warnf("%s", degreesWarning(path))
	}
}

func degreesWarning(path string) string {
	return path + " is in degrees of longitude and latitude, so beside its height it is as thin as a line; reproject it to metres, such as UTM, with PDAL or las2las"
}

// isInDegrees goes by the first piece, and leaves its faults to the reading of the whole. A header alone may be wrong.
func isInDegrees(ctx context.Context, points geom.Source) bool {
	for piece, err := range points.Pieces(ctx) {
		if err != nil || piece.Len() == 0 || piece.Georeference == nil || !isGeographic(piece.Georeference) {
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

// noteDegrees looks at the first survey file only. It comes after the URL, which then does not wait for it.
func (v *viewing) noteDegrees(ctx context.Context) {
	at := slices.IndexFunc(v.paths, mayStateDegrees)
	if at >= 0 && isInDegrees(ctx, cloudFile{new(app), v.paths[at], format.Options{SkipAttributes: true}}) {
		v.options.Warn(degreesWarning(v.paths[at]))
	}
}
