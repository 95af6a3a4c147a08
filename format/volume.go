package format

import (
	"context"

	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// ReadVolume reads a fused volume that [Write] has saved. Any other file is [ErrUnknownFormat].
func ReadVolume(ctx context.Context, path string) (*geom.Volume, error) {
	return InMemory(nil).ReadVolume(ctx, path)
}

// ReadVolume takes the arrays of such a file.
func (m InMemory) ReadVolume(ctx context.Context, path string) (*geom.Volume, error) {
	return readArchive(ctx, m, path, table.ErrNoVolume, (*numpy.Archive).Volume)
}
