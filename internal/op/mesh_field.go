package op

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// Check refuses the arrays of an earlier step that are no field.
func (*meshOptions) Check(job *Job) error {
	if job.Kinds != Arrays {
		return nil
	}
	if distance, ok := job.Earlier[len(job.Earlier)-1].Options.(*distanceOptions); ok && distance.givesField() {
		return nil
	}
	return Usagef("%s is not a field; `distance --resolution N --query signed` gives one", job.Entries[0].Name)
}

// fieldOf returns nil if the entries are something else than one field.
func fieldOf(ctx context.Context, lent input.Given, entries []input.Entry) (*geom.Field, error) {
	if field, ok := entries[0].Value.(*geom.Field); ok {
		return field, nil
	}
	if len(entries) > 1 || entries[0].Value != nil || !lent.MayBeArchive(entries[0].Name) {
		return nil, nil
	}
	field, err := lent.ReadField(ctx, entries[0].Name)
	if errors.Is(err, format.ErrUnknownFormat) {
		return nil, nil
	}
	return field, err
}

func (o *meshOptions) meshField(ctx context.Context, job *Job) (*geom.Mesh, error) {
	field, level := o.field, valueOr(o.Level, 0)
	if field.Kind == geom.OccupancyField {
		level = valueOr(o.Level, 0.5)
	}
	mesh, err := fusion.MeshField(ctx, job.Device, field, level)
	if err != nil {
		return nil, err
	}
	// A sheet may pass midway between two samples, and a shell around it needs one of them inside.
	unbroken := cells.SizeAbove(slices.Max(field.Spacing[:]) / 2)
	if mesh.Len() > 0 {
		if field.Kind == geom.UnsignedField && level < slices.Max(field.Spacing[:])/2 {
			job.Warnf("%s has distances without a sign, so a --level under %g leaves holes", job.Entries[0].Name, unbroken)
		}
		return mesh, nil
	}
	var values valueRange
	for _, value := range field.Values {
		values.add(value)
	}
	switch {
	case field.Kind == geom.UnsignedField && level < unbroken:
		return nil, values.noSurface(level, fmt.Sprintf("they have no sign, so give --level %g or more, or use distance --query signed", unbroken))
	case values.low == values.high:
		return nil, values.noSurface(level, "make the field with a higher --resolution, or over another box")
	}
	return nil, values.noSurface(level, levelBetween)
}
