package record

import (
	"context"

	"github.com/voxcast/voxcast/geom"
)

// ArrayStream is named arrays that are written as their values are made, and so are never held whole.
type ArrayStream struct {
	// Arrays have their names, types and whole shapes, and no values.
	Arrays []geom.NamedArray
	// Fill lends add the next values of every array, as a slice of its type, until all are complete.
	Fill func(ctx context.Context, add func(values ...any) error) error
}
