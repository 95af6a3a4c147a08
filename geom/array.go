package geom

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
)

// Element lists the types that an Array can hold.
type Element interface {
	bool | int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

// Array is an n-dimensional array on the host. It keeps the type that its values were stored in.
type Array struct {
	// Shape is the length of each axis. No axes means one value.
	Shape []int
	// Data is a slice of an Element type. The last axis varies fastest.
	Data any
}

// NamedArray is an Array with a name: an attribute of a cloud, or an entry of an archive.
type NamedArray struct {
	Name string
	Array
	// Role is what an attribute means.
	Role Role
	// NoData, if set, is the value by which the attribute's file marks a point that lacks it.
	NoData *float64
	// Description is the file's own words on the attribute. If it has some for each value in a row, each is a line.
	Description string
	// Packing is set if the file stored the attribute with a scale or an offset. LAS output does so again.
	Packing *Packing
}

// Packing made each float64 of an attribute from a stored number, as number*Scale + Offset.
type Packing struct {
	// Type is that of the stored numbers, as Go names it, such as "int16".
	Type          string
	Scale, Offset float64
}

// NewArray wraps data, without copying it, as an array of the given shape. Without a shape it is one value,
// so a list is NewArray(data, len(data)).
func NewArray[T Element](data []T, shape ...int) Array { return Array{Shape: shape, Data: data} }

// Rows returns the length of the first axis, or 0 if there is none.
func (a Array) Rows() int {
	if len(a.Shape) == 0 {
		return 0
	}
	return a.Shape[0]
}

// Validate reports an array whose Data is not a slice of elements that fills its Shape.
func (a Array) Validate() error {
	switch a.Data.(type) {
	case []bool, []int8, []uint8, []int16, []uint16, []int32, []uint32, []int64, []uint64, []float32, []float64:
	default:
		return fmt.Errorf("an array cannot hold %T; use a slice of numbers", a.Data)
	}
	want := 1
	for _, length := range a.Shape {
		if length < 0 || (length > 0 && want > math.MaxInt/length) {
			return fmt.Errorf("shape %v has a negative or overflowing length", a.Shape)
		}
		want *= length
	}
	if got := reflect.ValueOf(a.Data).Len(); got != want {
		if len(a.Shape) == 0 {
			return fmt.Errorf("an array without a shape is one value, but there are %d; give its shape", got)
		}
		return fmt.Errorf("shape %v needs %d values, but there are %d", a.Shape, want, got)
	}
	return nil
}

// emptyLike returns an array of a's type and width, with no rows but room for that many.
func (a Array) emptyLike(rows int) Array {
	for _, length := range a.Shape[1:] {
		rows *= length
	}
	return Array{Shape: append([]int{0}, a.Shape[1:]...), Data: reflect.MakeSlice(reflect.TypeOf(a.Data), 0, rows).Interface()}
}

// appendRows returns a followed by b's rows. Like append, it may reuse a's storage, but never b's.
func (a Array) appendRows(b Array) (Array, error) {
	if reflect.TypeOf(a.Data) != reflect.TypeOf(b.Data) || !slices.Equal(a.Shape[1:], b.Shape[1:]) {
		return a, errors.New("its pieces differ in type or width")
	}
	a.Shape[0] += b.Shape[0]
	a.Data = reflect.AppendSlice(reflect.ValueOf(a.Data), reflect.ValueOf(b.Data)).Interface()
	return a, nil
}
