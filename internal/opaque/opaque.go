// Package opaque lets an exported type carry a value that this module's packages can reach and its users cannot.
package opaque

// Handle is embedded in the exported type, under an unexported alias.
type Handle[T any] struct{ value *T }

// Wrap returns a handle to value.
func Wrap[T any](value *T) Handle[T] { return Handle[T]{value} }

func (h Handle[T]) unwrap() *T { return h.value } //nolint:unused // Unwrap calls it, through a generic interface

// Unwrap returns the value of the handle that carrier embeds.
func Unwrap[T any](carrier interface{ unwrap() *T }) *T { return carrier.unwrap() }
