package table

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Field is a named value of one or more columns.
type Field struct {
	Name string
	// Shape is that of one row's value; it is empty for a single number.
	Shape       []int
	Columns     []record.Column
	Role        geom.Role
	NoData      *float64
	Description string
	Packing     *geom.Packing
}

// Scalar returns the field of a single number.
func Scalar(name string, column record.Column) Field {
	return Field{Name: name, Columns: []record.Column{column}}
}

// Join makes one field of several. It has the no-data mark and the packing that they share.
func Join(name string, parts []Field) Field {
	whole := Field{Name: name, NoData: parts[0].NoData, Packing: parts[0].Packing}
	var descriptions []string
	for _, part := range parts {
		whole.Columns, descriptions = append(whole.Columns, part.Columns...), append(descriptions, part.Description)
		if !SameMark(part.NoData, whole.NoData) {
			whole.NoData = nil
		}
		if !reflect.DeepEqual(part.Packing, whole.Packing) {
			whole.Packing = nil
		}
	}
	if whole.Description = descriptions[0]; slices.Max(descriptions) != slices.Min(descriptions) {
		whole.Description = strings.Join(descriptions, "\n")
	}
	if len(whole.Columns) > 1 {
		whole.Shape = []int{len(whole.Columns)}
	}
	return whole
}

// SameMark reports whether two no-data marks are equal, or both absent.
func SameMark(a, b *float64) bool {
	return a == b || (a != nil && b != nil && cmp.Compare(*a, *b) == 0)
}

// decodedType is the columns' own type if they share one, else float64.
func (f Field) decodedType() record.Type {
	first := f.Columns[0].Type
	if slices.ContainsFunc(f.Columns, func(c record.Column) bool { return c.Type != first || c.Scale != 0 }) {
		return record.Float64
	}
	return first
}

// block holds some consecutive rows of every part.
type block struct {
	rows    int
	parts   [][]byte
	strides []int
}

// array decodes a field into the front of storage.
func (b block) array(field Field, storage any) geom.Array {
	data := reflect.ValueOf(storage).Slice(0, b.rows*len(field.Columns)).Interface()
	b.decode(data, field.Columns)
	return geom.Array{Shape: append([]int{b.rows}, field.Shape...), Data: data}
}

// decode interleaves columns into data. It swaps big-endian values in place, so a column can be decoded only once.
func (b block) decode(data any, columns []record.Column) {
	if b.rows == 0 {
		return
	}
	if b.isVerbatim(data, columns) {
		copy(record.Bytes(data), b.parts[columns[0].Part])
		return
	}
	for i, column := range columns {
		column.Decode(data, i, len(columns), b.parts[column.Part], b.strides[column.Part], b.rows)
	}
}

// isVerbatim reports whether the columns are a whole part that already has data's layout.
func (b block) isVerbatim(data any, columns []record.Column) bool {
	want := record.Column{Type: record.ElementType(data), Part: columns[0].Part}
	for _, column := range columns {
		if column != want {
			return false
		}
		want.Offset += want.Type.Size()
	}
	return want.Type != record.Bool && want.Offset == b.strides[want.Part]
}
