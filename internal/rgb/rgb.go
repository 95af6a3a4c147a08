// Package rgb holds the rule for whether a cloud or a list of voxels has colours.
package rgb

// Covers reports whether colors has red, green and blue for each of so many rows. Where there are no rows, that is
// any slice but nil, so that an empty result keeps the fields of a full one.
func Covers(colors []float32, rows int) bool { return colors != nil && len(colors) == 3*rows }
