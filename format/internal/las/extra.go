package las

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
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
	_             [descriptionBytes]byte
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
	content, err := readJoined(found[extraBytesKey])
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
		columns := d.scaled(l.next(t, width))
		l.addArray(cString(d.Name[:]), columns, d.noData(columns))
	}
	if rest := pointBytes - l.bytes; rest > 0 {
		l.addArray("", l.next(record.Uint8, rest), nil)
	}
	l.joinNormals()
	return nil
}

// normalNames are PDAL's.
var normalNames = []string{"NormalX", "NormalY", "NormalZ"}

func (l *layout) joinNormals() {
	isAxis := func(f table.Field, name string) bool { return f.Name == name && len(f.Columns) == 1 }
	for i := range len(l.attributes) - 2 {
		if axes := l.attributes[i : i+3]; slices.EqualFunc(axes, normalNames, isAxis) {
			columns := slices.Concat(axes[0].Columns, axes[1].Columns, axes[2].Columns)
			l.attributes = slices.Replace(l.attributes, i, i+3, table.Field{Name: "normals", Shape: []int{3}, Columns: columns, NoData: sharedMark(axes[0].NoData, axes[1].NoData, axes[2].NoData)})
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

func (d *descriptor) scaled(columns []record.Column) []record.Column {
	if d.Type == 0 || d.Options&(hasScale|hasOffset) == 0 {
		return columns
	}
	for i := range columns {
		columns[i].Scale = 1
		if d.Options&hasScale != 0 {
			columns[i].Scale = cmp.Or(d.Scale[i], 1)
		}
		if d.Options&hasOffset != 0 {
			columns[i].Bias = d.Offset[i]
		}
	}
	return columns
}

// noData returns the value that a field's mark is decoded as, if it has one.
func (d *descriptor) noData(columns []record.Column) *float64 {
	if d.Type == 0 || d.Options&hasNoData == 0 {
		return nil
	}
	var marks []*float64
	for i, column := range columns {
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
		marks = append(marks, &mark)
	}
	return sharedMark(marks...)
}

// sharedMark returns the mark of an attribute's columns, or nil unless they all have the same.
func sharedMark(marks ...*float64) *float64 {
	if slices.Contains(marks, nil) || slices.ContainsFunc(marks, func(mark *float64) bool { return cmp.Compare(*mark, *marks[0]) != 0 }) {
		return nil
	}
	return marks[0]
}

func (l *layout) addArray(name string, columns []record.Column, noData *float64) {
	field := table.Field{Name: cmp.Or(name, "extra_bytes"), Columns: columns, NoData: noData}
	if len(columns) > 1 {
		field.Shape = []int{len(columns)}
	}
	l.attributes = append(l.attributes, field)
}
