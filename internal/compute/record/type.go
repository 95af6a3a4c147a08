package record

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// Type is how a file stores one number.
type Type uint8

// The types. The zero Type is none.
const (
	Bool Type = iota + 1
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float16
	Float32
	Float64
	// PackedColor is four bytes, blue first, that PCL declares to be a float.
	PackedColor
)

var types = [...]struct {
	name   string
	size   int
	kind   byte
	memory reflect.Type
}{
	Bool:        {"bool", 1, 'b', reflect.TypeFor[[]bool]()},
	Int8:        {"int8", 1, 'i', reflect.TypeFor[[]int8]()},
	Uint8:       {"uint8", 1, 'u', reflect.TypeFor[[]uint8]()},
	Int16:       {"int16", 2, 'i', reflect.TypeFor[[]int16]()},
	Uint16:      {"uint16", 2, 'u', reflect.TypeFor[[]uint16]()},
	Int32:       {"int32", 4, 'i', reflect.TypeFor[[]int32]()},
	Uint32:      {"uint32", 4, 'u', reflect.TypeFor[[]uint32]()},
	Int64:       {"int64", 8, 'i', reflect.TypeFor[[]int64]()},
	Uint64:      {"uint64", 8, 'u', reflect.TypeFor[[]uint64]()},
	Float32:     {"float32", 4, 'f', reflect.TypeFor[[]float32]()},
	Float64:     {"float64", 8, 'f', reflect.TypeFor[[]float64]()},
	Float16:     {"float16", 2, 'f', reflect.TypeFor[[]float32]()},
	PackedColor: {"packed colour", 4, 'p', reflect.TypeFor[[]uint32]()},
}

// TypeOf returns the type of a kind (b, i, u or f) and a size in bytes, or 0 if there is none.
func TypeOf(kind byte, size int) Type {
	for t := Bool; t <= Float64; t++ {
		if t.Kind() == kind && t.Size() == size {
			return t
		}
	}
	return 0
}

// TypeNamed returns the type whose String is name, or 0 if there is none.
func TypeNamed(name string) Type {
	for t := Bool; t <= Float64; t++ {
		if t.String() == name {
			return t
		}
	}
	return 0
}

// ElementType returns the type that stores the elements of a geom.Array's data as they are.
func ElementType(data any) Type {
	for t := Bool; t <= Float64; t++ {
		if t != Float16 && types[t].memory == reflect.TypeOf(data) {
			return t
		}
	}
	return 0
}

func (t Type) String() string { return types[t].name }

// Size returns the bytes of one value.
func (t Type) Size() int { return types[t].size }

// Kind returns b for bool, i and u for integers and f for floats.
func (t Type) Kind() byte { return types[t].kind }

// IsInteger reports whether t is a signed or unsigned integer.
func (t Type) IsInteger() bool { return t.Kind() == 'i' || t.Kind() == 'u' }

// Range returns the least value of an integer type, and the number after its greatest.
func (t Type) Range() (least, end float64) {
	if end = math.Ldexp(1, 8*t.Size()); t.Kind() == 'i' {
		return -end / 2, end / 2
	}
	return 0, end
}

// Store returns the bytes of a number as a float32, a float64 or an integer, or nil if it is no such integer.
func (t Type) Store(value float64) []byte {
	var bits uint64
	switch least, end := t.Range(); {
	case t == Float32:
		bits = uint64(math.Float32bits(float32(value)))
	case t == Float64:
		bits = math.Float64bits(value)
	case value == end && t.Size() == 8: // The greatest integers of 64 bits round up to a float that is just past them.
		bits = uint64(end/2)*2 - 1
	case value != math.Trunc(value) || value < least || value >= end:
		return nil
	case value < 0:
		bits = uint64(int64(value))
	default:
		bits = uint64(value)
	}
	return binary.LittleEndian.AppendUint64(nil, bits)[:t.Size()]
}

// Make returns a slice for n decoded values. Go has no float16, so those widen to float32.
func (t Type) Make(n int) any { return reflect.MakeSlice(types[t].memory, n, n).Interface() }

// Bytes returns the memory of a slice of numbers, which is little-endian on every supported processor.
func Bytes(data any) []byte {
	slice := reflect.ValueOf(data)
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

// SwapBytes reverses, in place, the size bytes at the start of every stride.
func SwapBytes(data []byte, size, stride int) {
	for at := 0; at < len(data); at += stride {
		switch value := data[at : at+size]; size {
		case 4:
			binary.LittleEndian.PutUint32(value, binary.BigEndian.Uint32(value))
		case 8:
			binary.LittleEndian.PutUint64(value, binary.BigEndian.Uint64(value))
		default:
			slices.Reverse(value)
		}
	}
}

// Slice is the reverse of Bytes, for memory that is aligned for t.
func (t Type) Slice(memory []byte) any {
	if len(memory) == 0 {
		return t.Make(0)
	}
	return reflect.SliceAt(types[t].memory.Elem(), unsafe.Pointer(&memory[0]), len(memory)/t.Size()).Interface()
}
