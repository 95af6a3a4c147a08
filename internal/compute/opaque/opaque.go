// Package opaque lets an exported type carry a value that this module's packages can reach and its users cannot.
package opaque

import "reflect"

// Handle is embedded in the exported type, under an unexported alias.
type Handle[T any] struct{ value *T }

// Wrap returns a handle to value.
func Wrap[T any](value *T) Handle[T] { return Handle[T]{value} }

func (h Handle[T]) unwrap() *T { return h.value } //nolint:unused // Unwrap calls it, through a generic interface

func (h *Handle[T]) set(value *T) { h.value = value } //nolint:unused // as above, by Fill

// Fill gives a new carrier its value, for a package that cannot name the carrier's handle.
func Fill[T any, Carrier interface{ set(*T) }](carrier Carrier, value *T) Carrier {
	carrier.set(value)
	return carrier
}

// Unwrap returns the value of the handle that carrier embeds, or nil for a nil carrier.
func Unwrap[T any, Carrier interface {
	comparable
	unwrap() *T
}](carrier Carrier) *T {
	var none Carrier
	if carrier == none {
		return nil
	}
	return carrier.unwrap()
}

func (h Handle[T]) inside() any { return h.value }

// Inside returns the value of the handle that a pointer's struct embeds, or nil. A handle that lies deeper does not
// count: a user's type that embeds one of ours may replace its methods.
func Inside(carrier any) any {
	handle, ok := carrier.(interface{ inside() any })
	pointer := reflect.ValueOf(carrier)
	if !ok || pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return nil
	}
	for field := range pointer.Type().Elem().Fields() {
		if field.Anonymous && field.Type.PkgPath() == reflect.TypeFor[Handle[int]]().PkgPath() {
			return handle.inside()
		}
	}
	return nil
}
