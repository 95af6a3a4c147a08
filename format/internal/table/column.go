package table

import (
	"math/bits"
	"reflect"
	"slices"
	"unsafe"

	"github.com/x448/float16"

	"github.com/voxcast/voxcast/geom"
)

// Column locates one number in every row.
type Column struct {
	Type Type
	// Part is the index of the part that holds the column, and Offset its place in that part's rows, in bytes.
	Part, Offset int
	BigEndian    bool
	// Mask, if set, picks a run of bits from a Uint8.
	Mask uint8
	// Scale, if set, makes the value the float64 stored*Scale + Bias.
	Scale, Bias float64
}

// Repeat returns count columns that lie side by side, c being the first.
func (c Column) Repeat(count int) []Column {
	columns := make([]Column, count)
	for i := range columns {
		columns[i] = c
		columns[i].Offset += i * c.Type.Size()
	}
	return columns
}

// Field is a named value of one or more columns.
type Field struct {
	Name string
	// Shape is that of one row's value; it is empty for a single number.
	Shape   []int
	Columns []Column
}

// Scalar returns the field of a single number.
func Scalar(name string, column Column) Field { return Field{Name: name, Columns: []Column{column}} }

// decodedType is the columns' own type if they share one, else float64.
func (f Field) decodedType() Type {
	first := f.Columns[0].Type
	if slices.ContainsFunc(f.Columns, func(c Column) bool { return c.Type != first || c.Scale != 0 }) {
		return Float64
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
func (b block) decode(data any, columns []Column) {
	if b.rows == 0 {
		return
	}
	if b.isVerbatim(data, columns) {
		copy(Bytes(data), b.parts[columns[0].Part])
		return
	}
	for i, column := range columns {
		source, stride := b.parts[column.Part][column.Offset:], b.strides[column.Part]
		if column.BigEndian {
			SwapBytes(source, column.Type.Size(), stride)
		}
		decodeColumn(data, walk{first: i, step: len(columns), source: source, stride: stride}, column)
	}
}

// isVerbatim reports whether the columns are a whole part that already has data's layout.
func (b block) isVerbatim(data any, columns []Column) bool {
	want := Column{Type: ElementType(data), Part: columns[0].Part}
	for _, column := range columns {
		if column != want {
			return false
		}
		want.Offset += want.Type.Size()
	}
	return want.Type != Bool && want.Offset == b.strides[want.Part]
}

// DecodeAll converts packed little-endian values to a slice made by t.Make.
func DecodeAll(t Type, packed []byte) any {
	count := len(packed) / t.Size()
	data := t.Make(count)
	block{rows: count, parts: [][]byte{packed}, strides: []int{t.Size()}}.decode(data, []Column{{Type: t}})
	return data
}

// walk pairs every step-th output, from first on, with every stride-th byte of source.
type walk struct {
	first, step int
	source      []byte
	stride      int
}

func decodeColumn(data any, w walk, column Column) {
	switch data := data.(type) {
	case []bool:
		for i, at := w.first, 0; i < len(data); i, at = i+w.step, at+w.stride {
			data[i] = w.source[at] != 0
		}
	case []uint8:
		convert(data, w, column.Type)
		if column.Mask != 0 {
			shift := bits.TrailingZeros8(column.Mask)
			for i := w.first; i < len(data); i += w.step {
				data[i] = data[i] & column.Mask >> shift
			}
		}
	case []float64:
		convert(data, w, column.Type)
		if column.Scale != 0 {
			for i := w.first; i < len(data); i += w.step {
				// The conversion forbids a fused multiply-add, whose result would differ between processors.
				data[i] = float64(data[i]*column.Scale) + column.Bias
			}
		}
	case []float32:
		convert(data, w, column.Type)
	case []int8:
		gather[int8](data, w)
	case []int16:
		gather[int16](data, w)
	case []uint16:
		gather[uint16](data, w)
	case []int32:
		gather[int32](data, w)
	case []uint32:
		gather[uint32](data, w)
	case []int64:
		convert(data, w, column.Type)
	case []uint64:
		gather[uint64](data, w)
	}
}

type number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

func convert[To number](data []To, w walk, from Type) {
	switch from {
	case Bool, Uint8:
		gather[uint8](data, w)
	case Int8:
		gather[int8](data, w)
	case Int16:
		gather[int16](data, w)
	case Uint16:
		gather[uint16](data, w)
	case Int32:
		gather[int32](data, w)
	case Uint32, PackedColor:
		gather[uint32](data, w)
	case Int64:
		gather[int64](data, w)
	case Uint64:
		gather[uint64](data, w)
	case Float32:
		gather[float32](data, w)
	case Float64:
		gather[float64](data, w)
	case Float16:
		for i, at := w.first, 0; i < len(data); i, at = i+w.step, at+w.stride {
			data[i] = To(float16.Frombits(uint16(w.source[at]) | uint16(w.source[at+1])<<8).Float32())
		}
	}
}

func gather[From, To number](data []To, w walk) {
	source, step, stride := w.source, w.step, w.stride
	size := int(unsafe.Sizeof(From(0)))
	for i, at := w.first, 0; i < len(data); i, at = i+step, at+stride {
		data[i] = To(*(*From)(unsafe.Pointer(&source[at : at+size][0])))
	}
}

// Integers converts packed little-endian values of type t into all of data.
func Integers(data []int64, t Type, packed []byte) {
	convert(data, walk{step: 1, source: packed, stride: t.Size()}, t)
}
