package record

import (
	"math/bits"
	"unsafe"

	"github.com/x448/float16"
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

// Decode converts the column of so many records into every step-th value of data, from first on.
// It swaps big-endian values in place, so such a column can be decoded only once.
func (c Column) Decode(data any, first, step int, records []byte, stride, rows int) {
	if rows == 0 {
		return
	}
	if c.BigEndian {
		SwapBytes(records[c.Offset:rows*stride], c.Type.Size(), stride)
	}
	element := ElementType(data)
	to, from := valuesIn(data, first, step, rows), c.in(records, stride, rows)
	switch {
	case element == Bool:
		decodeBools(to, from, rows)
	case c.Type == Float16:
		decodeHalves(to, element, from, rows)
	case c.Mask != 0 && element == Uint8:
		decodeBits(to, from, rows, c.Mask)
	case c.Scale != 0 && c.Type == Int32 && element == Float64:
		decodeScaled[int32](to, from, rows, c.Scale, c.Bias)
	default:
		convert(to, element, from, c.Type, rows, false)
		if c.Scale != 0 && element == Float64 {
			decodeScaled[float64](to, to, rows, c.Scale, c.Bias)
		}
	}
}

// DecodeAll converts packed little-endian values to a slice made by t.Make.
func DecodeAll(t Type, packed []byte) any {
	count := len(packed) / t.Size()
	data := t.Make(count)
	Column{Type: t}.Decode(data, 0, 1, packed, t.Size(), count)
	return data
}

// Floats returns a copy of an array's data, of any element type, as T.
func Floats[T float32 | float64](data any) []T {
	stored, packed := ElementType(data), Bytes(data)
	floats := make([]T, len(packed)/stored.Size())
	Column{Type: stored}.Decode(floats, 0, 1, packed, stored.Size(), len(floats))
	return floats
}

// Integers converts packed little-endian values of type t into all of data.
func Integers(data []int64, t Type, packed []byte) {
	Column{Type: t}.Decode(data, 0, 1, packed, t.Size(), len(data))
}

// strided is values that lie so many bytes apart. Their bounds are checked once, when it is made.
type strided struct {
	first unsafe.Pointer
	step  int
}

func stridedIn(memory []byte, offset, size, step, count int) strided {
	_ = memory[offset+(count-1)*step+size-1]
	return strided{unsafe.Pointer(&memory[offset]), step}
}

func (c Column) in(records []byte, stride, rows int) strided {
	return stridedIn(records, c.Offset, c.Type.Size(), stride, rows)
}

func valuesIn(data any, first, step, count int) strided {
	size := ElementType(data).Size()
	return stridedIn(Bytes(data), first*size, size, step*size, count)
}

func (s strided) from(i int) strided { return strided{unsafe.Add(s.first, i*s.step), s.step} }

func at[T any](s strided, i int) *T { return (*T)(unsafe.Add(s.first, i*s.step)) }

func decodeBools(to, from strided, n int) {
	for i := range n {
		*at[bool](to, i) = *at[uint8](from, i) != 0
	}
}

func decodeHalves(to strided, element Type, from strided, n int) {
	singles := make([]float32, n)
	for i := range singles {
		singles[i] = float16.Frombits(*at[uint16](from, i)).Float32()
	}
	convert(to, element, valuesIn(singles, 0, 1, n), Float32, n, false)
}

func decodeBits(to, from strided, n int, mask uint8) {
	shift := uint(bits.TrailingZeros8(mask)) & 7
	for i := range n {
		*at[uint8](to, i) = *at[uint8](from, i) & mask >> shift
	}
}

func decodeScaled[From int32 | float64](to, from strided, n int, scale, bias float64) {
	for i := range n {
		// The conversion forbids a fused multiply-add, whose result would differ between processors.
		*at[float64](to, i) = float64(float64(*at[From](from, i))*scale) + bias
	}
}
