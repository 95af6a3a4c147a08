package format

import (
	"context"

	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/geom"
)

// ReadField reads a .npz as `voxcast distance --resolution` writes it: origin, spacing, and one of signed_distance,
// distance and occupancy, of shape [nx,ny,nz] and any type. Any other file is ErrUnknownFormat.
func ReadField(ctx context.Context, path string) (*geom.Field, error) {
	return InMemory(nil).ReadField(ctx, path)
}

// ReadField takes the arrays of such a file.
func (m InMemory) ReadField(ctx context.Context, path string) (*geom.Field, error) {
	return readArchive(ctx, m, path, numpy.ErrNoField, (*numpy.Archive).Field)
}
