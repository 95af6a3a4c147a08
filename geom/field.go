package geom

import (
	"errors"
	"fmt"
	"slices"
)

// Field is values on a lattice, such as the distances from a raycast.PointLattice to a mesh.
// Sample (i,j,k) lies at Origin + Spacing × (i,j,k).
type Field struct {
	Origin, Spacing Vec3
	// Counts is the number of samples along x, y and z.
	Counts [3]int
	// Values has the shape of Counts, so z varies fastest. NaN is unknown.
	Values []float32
	Kind   FieldKind
}

// FieldKind says what a field's values mean.
type FieldKind int

const (
	// SignedField is lower inside, as a signed distance is.
	SignedField FieldKind = iota
	// UnsignedField holds distances without a sign.
	UnsignedField
	// OccupancyField is higher inside, as an occupancy or a density is.
	OccupancyField
)

// Validate reports a field that spans no volume, or whose values do not fill it.
func (f *Field) Validate() error {
	switch {
	case f == nil:
		return errors.New("the field is nil")
	case slices.Min(f.Counts[:]) < 2:
		return fmt.Errorf("the field has %d by %d by %d samples; it needs at least 2 along each axis", f.Counts[0], f.Counts[1], f.Counts[2])
	case float64(f.Counts[0])*float64(f.Counts[1])*float64(f.Counts[2]) != float64(len(f.Values)):
		return fmt.Errorf("the field has %d values for %d by %d by %d samples", len(f.Values), f.Counts[0], f.Counts[1], f.Counts[2])
	case !f.Origin.IsFinite() || !f.Spacing.IsFinite() || slices.Min(f.Spacing[:]) <= 0:
		return fmt.Errorf("the field has the origin %v and the spacing %v; both must be finite, and the spacing above 0", f.Origin, f.Spacing)
	}
	return nil
}
