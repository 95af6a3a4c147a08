package table

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Borrow returns all rows of a table that has Parts. An array that lies there as a cloud has it is not copied.
func (t *Table) Borrow(ctx context.Context) (*geom.Cloud, error) {
	parts, err := t.Parts()
	if err != nil {
		return nil, err
	}
	rows := block{rows: t.Rows, parts: parts, strides: t.Strides}
	hasFinalColors := len(t.Colors) > 0 && rows.isVerbatim([]float32{}, t.Colors) && areFractions(record.Float32.Slice(parts[t.Colors[0].Part]).([]float32))
	if hasFinalColors {
		t.white.Store(1)
	}
	white, err := t.findWhite(ctx)
	if err != nil {
		return nil, err
	}
	cloud := t.newDecoder(AllArrays, 0, white)(block{})
	fields := t.fields(AllArrays)
	take := func(number int, own geom.Array) any {
		field, element := fields[number], record.ElementType(own.Data)
		if len(field.Columns) == 0 {
			return own.Data
		}
		if rows.isVerbatim(own.Data, field.Columns) && (number != record.Colors || hasFinalColors) {
			return element.Slice(parts[field.Columns[0].Part])
		}
		data := element.Make(t.Rows * len(field.Columns))
		if rows.decode(data, field.Columns); number == record.Colors {
			normalizeColors(data.([]float32), white, false)
		}
		return data
	}
	return record.WithArrays(cloud, t.Rows, take), nil
}

func areFractions(values []float32) bool {
	return !slices.ContainsFunc(values, func(value float32) bool { return !(value >= 0 && value <= 1) })
}
