package las

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var extraBytesKey = recordKey{"LASF_Spec", 4}

// descriptor describes one field in the bytes that follow a point's standard ones.
type descriptor struct {
	_             uint16
	Type, Options uint8
	Name          [32]byte
	_             [4]byte
	// NoData holds each mark as a uint64, an int64 or a float64, before the scale and offset.
	NoData        [3]uint64
	_             [2 * 24]byte
	Scale, Offset [3]float64
	Description   [descriptionBytes]byte
}

const (
	hasNoData = 1 << 0
	hasScale  = 1 << 3
	hasOffset = 1 << 4
)

// extraTypes are data types 1 to 10. Types 11 to 20 are pairs of them, and 21 to 30 triples.
var extraTypes = []record.Type{
	record.Uint8, record.Int8, record.Uint16, record.Int16, record.Uint32,
	record.Int32, record.Uint64, record.Int64, record.Float32, record.Float64,
}

// addExtraBytes fills the record up to pointBytes with the described fields that fit, then with "extra_bytes".
func (l *layout) addExtraBytes(found records, pointBytes int) error {
	// Programs that add a field to a file may describe it in a record of its own.
	content, err := readJoined(found.of(extraBytesKey))
	if err != nil {
		return err
	}
	descriptors, err := decodeAll[descriptor](content)
	if err != nil {
		return err
	}
	for _, d := range descriptors {
		t, width := record.Uint8, int(d.Options) // Type 0 is that many plain bytes.
		if d.Type > 0 {
			t, width = extraTypes[int(d.Type-1)%len(extraTypes)], int(d.Type-1)/len(extraTypes)+1
		}
		if int(d.Type) > 3*len(extraTypes) || width == 0 || l.bytes+width*t.Size() > pointBytes {
			break
		}
		l.addExtra(d, l.next(t, width))
	}
	if rest := pointBytes - l.bytes; rest > 0 {
		l.addExtra(descriptor{}, l.next(record.Uint8, rest))
	}
	l.joinNormals()
	l.attributes = flat.Regroup(l.attributes)
	return nil
}

// normalNames are PDAL's.
var normalNames = []string{"NormalX", "NormalY", "NormalZ"}

func (l *layout) joinNormals() {
	isAxis := func(f table.Field, name string) bool { return len(f.Columns) == 1 && attribute.Same(f.Name, name) }
	for i := range len(l.attributes) - 2 {
		axes := l.attributes[i : i+3]
		if slices.ContainsFunc(attribute.NormalSpellings, func(names []string) bool { return slices.EqualFunc(axes, names, isAxis) }) {
			l.attributes = slices.Replace(l.attributes, i, i+3, table.Join("normals", axes))
			return
		}
	}
}

// decodeAll decodes as many whole values as content holds.
func decodeAll[T any](content []byte) ([]T, error) {
	values := make([]T, len(content)/binary.Size(new(T)))
	_, err := binary.Decode(content, binary.LittleEndian, values)
	return values, err
}

// addExtra adds the field that a descriptor gives to some columns.
func (l *layout) addExtra(d descriptor, columns []record.Column) {
	parts := make([]table.Field, len(columns))
	for i, column := range columns {
		if parts[i].Description = cString(d.Description[:]); d.Type != 0 {
			column, parts[i].Packing = d.scaled(column, i)
			parts[i].NoData = d.noData(column, i)
		}
		parts[i].Columns = []record.Column{column}
	}
	l.attributes = append(l.attributes, table.Join(cmp.Or(cString(d.Name[:]), "extra_bytes"), parts))
}

func (d *descriptor) scaled(column record.Column, i int) (record.Column, *geom.Packing) {
	if d.Options&(hasScale|hasOffset) == 0 {
		return column, nil
	}
	if column.Scale = 1; d.Options&hasScale != 0 {
		column.Scale = cmp.Or(d.Scale[i], 1)
	}
	if d.Options&hasOffset != 0 {
		column.Bias = d.Offset[i]
	}
	return column, &geom.Packing{Type: column.Type.String(), Scale: column.Scale, Offset: column.Bias}
}

// noData returns the value that a column's mark is decoded as, if it has one.
func (d *descriptor) noData(column record.Column, i int) *float64 {
	if d.Options&hasNoData == 0 {
		return nil
	}
	mark := math.Float64frombits(d.NoData[i])
	switch {
	case column.Type.Kind() == 'u':
		mark = float64(d.NoData[i])
	case column.Type.Kind() == 'i':
		mark = float64(int64(d.NoData[i]))
	case column.Type == record.Float32:
		mark = float64(float32(mark))
	}
	if column.Scale != 0 {
		mark = lattice{column.Scale, column.Bias}.value(mark)
	}
	return &mark
}
