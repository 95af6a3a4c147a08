package prim

import "math"

// Float lists the types of coordinates.
type Float interface{ float32 | float64 }

// IsDouble reports whether T is float64.
func IsDouble[T Float]() bool {
	_, double := any(T(0)).(float64)
	return double
}

// Bits returns the bit pattern of x.
func Bits[T Float](x T) uint64 {
	if IsDouble[T]() {
		return math.Float64bits(float64(x))
	}
	return uint64(math.Float32bits(float32(x)))
}

// Ordinal returns an integer that sorts like x: the function of that name in wgsl/lib/real.wgsl.
func Ordinal[T Float](x T) uint64 {
	bits, sign := Bits(x), signBit[T]()
	if bits&sign != 0 {
		return bits ^ (sign | (sign - 1))
	}
	return bits | sign
}

func fromOrdinal[T Float](ordinal uint64) float64 {
	sign := signBit[T]()
	bits := ordinal &^ sign
	if ordinal&sign == 0 {
		bits = ^ordinal
	}
	if IsDouble[T]() {
		return math.Float64frombits(bits)
	}
	return float64(math.Float32frombits(uint32(bits)))
}

func signBit[T Float]() uint64 {
	if IsDouble[T]() {
		return 1 << 63
	}
	return 1 << 31
}
