package record

type number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

// convert casts n values as Go does. If asked to check, it reports whether each kept its value.
func convert(to strided, toType Type, from strided, fromType Type, n int, check bool) (exact bool) {
	check = check && toType != fromType
	switch toType {
	case Bool, Uint8:
		return convertTo[uint8](to, from, fromType, n, check)
	case Int8:
		return convertTo[int8](to, from, fromType, n, check)
	case Int16:
		return convertTo[int16](to, from, fromType, n, check)
	case Uint16:
		return convertTo[uint16](to, from, fromType, n, check)
	case Int32:
		return convertTo[int32](to, from, fromType, n, check)
	case Uint32, PackedColor:
		return convertTo[uint32](to, from, fromType, n, check)
	case Int64:
		return convertTo[int64](to, from, fromType, n, check)
	case Uint64:
		return convertTo[uint64](to, from, fromType, n, check)
	case Float32:
		return convertTo[float32](to, from, fromType, n, check)
	}
	return convertTo[float64](to, from, fromType, n, check)
}

func convertTo[To number](to, from strided, fromType Type, n int, check bool) bool {
	switch fromType {
	case Bool, Uint8:
		return cast[To, uint8](to, from, n, check)
	case Int8:
		return cast[To, int8](to, from, n, check)
	case Int16:
		return cast[To, int16](to, from, n, check)
	case Uint16:
		return cast[To, uint16](to, from, n, check)
	case Int32:
		return cast[To, int32](to, from, n, check)
	case Uint32, PackedColor:
		return cast[To, uint32](to, from, n, check)
	case Int64:
		return cast[To, int64](to, from, n, check)
	case Uint64:
		return cast[To, uint64](to, from, n, check)
	case Float32:
		return cast[To, float32](to, from, n, check)
	}
	return cast[To, float64](to, from, n, check)
}

//go:noinline
func cast[To, From number](to, from strided, n int, check bool) bool {
	i := 0
	for ; i+4 <= n; i += 4 { // Finding the places would take longer than moving one value.
		into, out := to.from(i), from.from(i)
		*at[To](into, 0), *at[To](into, 1) = To(*at[From](out, 0)), To(*at[From](out, 1))
		*at[To](into, 2), *at[To](into, 3) = To(*at[From](out, 2)), To(*at[From](out, 3))
	}
	for ; i < n; i++ {
		*at[To](to, i) = To(*at[From](from, i))
	}
	for i := 0; check && i < n; i++ {
		// Integers of one size survive the way there and back even if their signs do not.
		was, is := *at[From](from, i), *at[To](to, i)
		kept := From(is) == was && float64(is) == float64(was)
		// So does the largest integer that a float rounds up, on a processor whose conversions saturate.
		kept = kept && (was+1 >= was || is-1 != is)
		if bothNaN := was != was && is != is; !kept && !bothNaN { //nolint:staticcheck // only NaN differs from itself
			return false
		}
	}
	return true
}
