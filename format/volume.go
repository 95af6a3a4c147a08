package format

import (
	"context"
	"io"

	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// ReadVolume reads a fused volume that [Write] has saved. Any other file is [ErrUnknownFormat].
func ReadVolume(ctx context.Context, path string) (*geom.Volume, error) {
	return readLarge(ctx, path, func(content *io.SectionReader) (*geom.Volume, error) {
		start, err := readStart(content)
		if err != nil {
			return nil, err
		}
		if !numpy.IsArchive(start) {
			return nil, table.ErrNoVolume
		}
		return numpy.ReadVolume(content)
	})
}
