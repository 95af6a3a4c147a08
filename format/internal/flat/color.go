package flat

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// addColors stores colours in the first of 8 bits, 16 bits and floats from which a reader gets the same values.
func (r *Rows) addColors(colors []float32) {
	array := geom.NewArray(colors, r.Len, 3)
	bytes, fitBytes := quantize[uint8](colors, 2)
	if fitBytes {
		array.Data = bytes
	} else if words, fitWords := quantize[uint16](colors, math.MaxUint8+1); fitWords {
		array.Data = words
	}
	if r.rules.PackColor {
		packed := make([]byte, 4*r.Len)
		for i := range r.Len {
			packed[4*i], packed[4*i+1], packed[4*i+2] = bytes[3*i+2], bytes[3*i+1], bytes[3*i]
		}
		r.Fields = append(r.Fields, Field{Name: "rgb", Type: record.Float32, Count: 1, data: packed, stride: 4})
		if fitBytes {
			r.names.Reserve("red") // With green and blue, an attribute of that name would pass for the colour.
			return
		}
	}
	r.addParts(whole("", array), "red", "green", "blue")
}

// quantize rounds colours to T, and reports whether that loses nothing. Readers tell the scale from the brightest
// value, so unless all are black, that must reach least.
func quantize[T uint8 | uint16](colors []float32, least T) (stored []T, exact bool) {
	stored, exact = make([]T, len(colors)), true
	var brightest T
	for i, value := range colors {
		stored[i] = Level[T](value)
		exact = exact && float32(stored[i])/float32(^T(0)) == value
		brightest = max(brightest, stored[i])
	}
	return stored, exact && (brightest == 0 || brightest >= least)
}

// Level rounds a colour value from 0 to 1 to the range of T.
func Level[T uint8 | uint16](value float32) T {
	if !(value > 0) {
		return 0
	}
	return T(math.Round(float64(min(value, 1)) * float64(^T(0))))
}
