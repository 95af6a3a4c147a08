// Package tensor holds arrays and point clouds that live on a device, so that data stays there between steps.
//
// An operation returns a new array on the device of its operands, which the caller closes. Operations on pairs of values
// broadcast: from the last axis, lengths must be equal or 1. A reduction drops its axes, of which -1 is the last.
// An operation that a device cannot do on a type returns [engine.ErrUnsupported].
//
// For factorisations, inverses and solving, read the array and use gonum.org/v1/gonum/mat.
package tensor

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
)

// Element lists the types that an Array can hold.
type Element interface {
	float32 | float64 | int32 | uint32 | int64 | bool
}

type arrayHandle[T Element] = opaque.Handle[device.Array[T]]

// Array is an immutable n-dimensional array on a device, of at most 2^31 values. It is safe for concurrent use.
type Array[T Element] struct {
	arrayHandle[T]
}

// From copies data, whose last axis varies fastest, to a device. Without a shape the array has one axis.
func From[T Element](ctx context.Context, dev *engine.Device, data []T, shape ...int) (*Array[T], error) {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	if err := geom.NewArray(data, shape...).Validate(); err != nil {
		return nil, err
	}
	array, err := device.Copy(ctx, opaque.Unwrap(dev), data)
	if err != nil {
		return nil, err
	}
	array.Shape = slices.Clone(shape)
	return &Array[T]{opaque.Wrap(array)}, nil
}

// Shape returns the length of each axis.
func (a *Array[T]) Shape() []int {
	if array := opaque.Unwrap(a); array != nil {
		return slices.Clone(array.Shape)
	}
	return nil
}

// Read copies the values to the host.
func (a *Array[T]) Read(ctx context.Context) ([]T, error) { return opaque.Unwrap(a).Read(ctx) }

// ReadInto is Read, reusing the memory of a previous slice if it has the capacity, as append does. It may be nil.
func (a *Array[T]) ReadInto(ctx context.Context, previous []T) ([]T, error) {
	return opaque.Unwrap(a).ReadInto(ctx, previous)
}

// Close frees the array's memory on the device.
func (a *Array[T]) Close() error {
	opaque.Unwrap(a).Close()
	return nil
}
