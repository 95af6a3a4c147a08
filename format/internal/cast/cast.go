// Package cast converts slices of numbers from one type to another.
package cast

import (
	"reflect"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// To converts each value as Go does, to a type other than Bool. True becomes 1.
func To(to record.Type, values any) any {
	if to == record.Float64 {
		return table.Floats(values)
	}
	if _, isBool := values.([]bool); isBool {
		values = record.Bytes(values)
	}
	source := reflect.ValueOf(values)
	target := reflect.ValueOf(to.Make(source.Len()))
	for i := range source.Len() {
		switch value, cell := source.Index(i), target.Index(i); {
		case value.CanInt():
			set(cell, value.Int())
		case value.CanUint():
			set(cell, value.Uint())
		default:
			set(cell, value.Float())
		}
	}
	return target.Interface()
}

func set[T int64 | uint64 | float64](cell reflect.Value, value T) {
	switch {
	case cell.CanInt():
		cell.SetInt(int64(value))
	case cell.CanUint():
		cell.SetUint(uint64(value))
	default:
		cell.SetFloat(float64(value))
	}
}
