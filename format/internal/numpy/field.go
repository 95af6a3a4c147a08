package numpy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// fieldNames are those of a field's values, in the order of geom.FieldKind.
var fieldNames = []string{"signed_distance", "distance", "occupancy"}

// fieldKind is negative if the archive holds no field.
func (z *Archive) fieldKind() geom.FieldKind {
	if !z.has("spacing") || z.has("points") || z.has("vertices") {
		return -1
	}
	return geom.FieldKind(slices.IndexFunc(fieldNames, z.has))
}

// ErrNoField reports other arrays than a field's.
var ErrNoField = table.OfKind(table.ErrUnknownFormat, errors.New("this is not a field, which has the arrays origin, spacing, and signed_distance, distance or occupancy"))

// Field reads values on a lattice.
func (z *Archive) Field() (*geom.Field, error) {
	kind := z.fieldKind()
	if kind < 0 {
		return nil, ErrNoField
	}
	if !z.has("origin") {
		return nil, errors.New("the field has a spacing but no origin; save that with it")
	}
	origin, err := z.numbers("origin", 3)
	if err != nil {
		return nil, err
	}
	spacing, err := z.numbers("spacing", 3)
	if err != nil {
		return nil, err
	}
	field := &geom.Field{Origin: geom.Vec3(origin), Spacing: geom.Vec3(spacing), Kind: kind}
	if err := z.readSamples(field); err != nil {
		return nil, inArray(fieldNames[kind], err)
	}
	return field, field.Validate()
}

func (z *Archive) readSamples(field *geom.Field) error {
	a, err := z.array(fieldNames[field.Kind])
	if err != nil {
		return err
	}
	if len(a.shape) != 3 {
		return fmt.Errorf("its shape is %v; a field's is [nx,ny,nz]", a.shape)
	}
	whole, err := a.whole()
	if err != nil {
		return err
	}
	field.Counts = [3]int(a.shape)
	if single, ok := whole.Data.([]float32); ok {
		field.Values = single
		return nil
	}
	const convertedBytes = 8 + 4
	if err := table.CheckWhole(convertedBytes*int64(a.count()), "save it as float32"); err != nil {
		return err
	}
	field.Values = make([]float32, a.count())
	if flags, ok := whole.Data.([]bool); ok {
		for i, isSet := range flags {
			if isSet {
				field.Values[i] = 1
			}
		}
		return nil
	}
	for i, value := range table.Floats(whole.Data) {
		field.Values[i] = float32(value)
	}
	return nil
}
