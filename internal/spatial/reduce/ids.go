package reduce

import (
	"regexp"

	"github.com/voxcast/voxcast/geom"
)

// docs/downsampling.md lists these names.
var (
	idNames          = regexp.MustCompile(`(?i)(^|_)(labels?|class|classification|ring|id)$`)
	measurementNames = regexp.MustCompile(`(?i)(^|_)(features|normals|intensity|reflectivity|reflectance|amplitude|ambient|nir|range|angle|angle_rank|t|time|timestamp)$`)
)

// IsID reports whether an attribute holds ids, which take the majority, and not measurements, which have a mean.
// Its type decides, unless its name does.
func IsID(attribute geom.NamedArray) bool {
	switch attribute.Data.(type) {
	case []float32, []float64:
		return IsNamedLikeID(attribute.Name)
	}
	return !measurementNames.MatchString(attribute.Name)
}

// IsNamedLikeID reports whether an attribute's name alone says that it holds ids.
func IsNamedLikeID(name string) bool { return idNames.MatchString(name) }
