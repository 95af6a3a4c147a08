package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// StoredType returns the type of a single value that a header names and declares: PCL's packed colour poses as a float.
func StoredType(name string, declared record.Type) record.Type {
	if declared == record.Float32 && isPackedName(name) {
		return record.PackedColor
	}
	return declared
}

func isPackedName(name string) bool {
	return strings.EqualFold(name, "rgb") || strings.EqualFold(name, "rgba")
}

// AssignByName finds the coordinates, colours and normals among fields by their customary names, in any spelling.
// The other fields become attributes under their own names.
func (t *Table) AssignByName(fields []Field) error {
	rest := fieldList(slices.Clone(fields))
	if t.Points = rest.take([]string{"x", "y", "z"}); t.Points == nil {
		return fmt.Errorf("the points need x, y and z, but have only %.200q", rest.names())
	}
	if slices.ContainsFunc(rest, func(f Field) bool { return f.is("x") || f.is("y") || f.is("z") }) {
		return fmt.Errorf("the fields %.200q name a coordinate twice; rename one", fieldList(fields).names())
	}
	if t.Colors = rest.take(attribute.ColorSpellings...); t.Colors == nil {
		var hasAlpha bool
		if t.Colors, hasAlpha = rest.takePackedColor(); hasAlpha {
			t.Omitted = append(t.Omitted, OmittedAlpha)
		}
	} else if slices.ContainsFunc(rest, func(f Field) bool { return f.Name == attribute.FineColorNames[0] }) {
		// In another spelling they have been through a program that did not keep them in step with the colours.
		if fine := rest.take(attribute.FineColorNames); fine != nil {
			t.Colors = fine
		}
	}
	if t.Colors == nil {
		t.shareHarmonics(rest)
	}
	for i, channel := range t.Colors {
		if channel.Type == record.Int8 { // Writers that say char mean a byte.
			t.Colors[i].Type = record.Uint8
		}
	}
	if normals := rest.take(attribute.NormalSpellings...); normals != nil {
		t.Attributes = append(t.Attributes, Field{Name: "normals", Shape: []int{3}, Columns: normals})
	}
	t.Attributes = append(t.Attributes, rest...)
	return nil
}

// shareHarmonics takes the colour of Gaussian splats from fields that stay attributes, since it does not hold all of them.
func (t *Table) shareHarmonics(fields fieldList) {
	others := slices.Clone(fields)
	terms := others.take([]string{"f_dc_0", "f_dc_1", "f_dc_2"})
	if terms == nil || terms[0].Type.Kind() != 'f' {
		return
	}
	t.Colors, t.harmonic = terms, true
	t.white.Store(1)
	for i, field := range fields {
		if column := field.Columns[0]; slices.Contains(terms, column) {
			column.BigEndian = false // Decoding the colours has swapped the bytes.
			fields[i].Columns = []record.Column{column}
		}
	}
}

func (f Field) is(name string) bool {
	if len(name) == 1 { // A coordinate's copy among CloudCompare's scalar fields is no second coordinate.
		return len(f.Columns) == 1 && strings.EqualFold(f.Name, name)
	}
	return len(f.Columns) == 1 && attribute.Same(f.Name, name)
}

type fieldList []Field

func (l fieldList) names() string {
	names := make([]string, len(l))
	for i, field := range l {
		names[i] = field.Name
	}
	return strings.Join(names, " ")
}

// take removes the first group of fields that is all there, and returns its columns.
func (l *fieldList) take(groups ...[]string) []record.Column {
	for _, group := range groups {
		var columns []record.Column
		rest := slices.Clone(*l)
		for _, name := range group {
			if i := slices.IndexFunc(rest, func(f Field) bool { return f.is(name) }); i >= 0 {
				columns = append(columns, rest[i].Columns[0])
				rest = slices.Delete(rest, i, i+1)
			}
		}
		if len(columns) == len(group) {
			*l = rest
			return columns
		}
	}
	return nil
}

// takePackedColor removes a field of 0xAARRGGBB, or of three or four separate channels, and returns the colour's columns.
func (l *fieldList) takePackedColor() (_ []record.Column, hasAlpha bool) {
	for i, field := range *l {
		first, count := field.Columns[0], len(field.Columns)
		var channels []record.Column
		switch {
		case !isPackedName(field.Name):
			continue
		case count == 3 || count == 4:
			channels = field.Columns[:3]
		case count != 1 || first.Type.Size() != 4:
			continue
		case first.BigEndian:
			channels = record.Column{Type: record.Uint8, Part: first.Part, Offset: first.Offset + 1}.Repeat(3)
		default:
			channels = record.Column{Type: record.Uint8, Part: first.Part, Offset: first.Offset}.Repeat(3)
			slices.Reverse(channels)
		}
		*l = slices.Delete(*l, i, i+1)
		return channels, count == 4 || (count == 1 && strings.EqualFold(field.Name, "rgba"))
	}
	return nil, false
}

// ColumnName names the column at an index, for a file that does not.
func ColumnName(index int) string { return fmt.Sprint("column_", index+1) }
