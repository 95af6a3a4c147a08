package attribute

import (
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// WithheldBit is the one of classification_flags by which LAS marks a point as deleted.
const WithheldBit = 1 << 2

// MarksWithheld reports whether an attribute of that name says which points are withheld.
func MarksWithheld(name string) bool {
	return Same(name, "withheld") || Same(name, "classification_flags")
}

// FindWithheld returns the index of the attribute that says which points are withheld, or -1. They are those whose value
// has WithheldBit if isBit is set, and otherwise those whose value is above 0.
func FindWithheld(attributes []geom.NamedArray) (at int, isBit bool) {
	for _, name := range []string{"withheld", "classification_flags"} {
		if at := Find(attributes, name); at >= 0 && !slices.ContainsFunc(attributes[at].Shape[1:], func(length int) bool { return length != 1 }) {
			return at, name != "withheld"
		}
	}
	return -1, false
}
