package attribute

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Values returns a copy of an attribute's values on the host, with NaN for those that its no-data mark says are missing.
func Values(a geom.NamedArray) []float64 {
	values := record.Floats[float64](a.Data)
	if a.NoData == nil {
		return values
	}
	mark := *a.NoData
	if _, isSingle := a.Data.([]float32); isSingle {
		mark = float64(float32(mark))
	}
	for i, value := range values {
		if value == mark {
			values[i] = math.NaN()
		}
	}
	return values
}

// WithheldRows returns the test of whether a point on the host is withheld, or nil if no attribute says so.
func WithheldRows(attributes []geom.NamedArray) func(row int) bool {
	at, isBit := FindWithheld(attributes)
	if at < 0 {
		return nil
	}
	if flags, ok := attributes[at].Data.([]uint8); ok && isBit && attributes[at].NoData == nil { // Every LAS file has these.
		return func(row int) bool { return flags[row]&WithheldBit != 0 }
	}
	values := Values(attributes[at])
	return func(row int) bool { return values[row] > 0 && (!isBit || int64(values[row])&WithheldBit != 0) }
}
