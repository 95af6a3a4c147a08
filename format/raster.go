package format

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/format/internal/relief"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
)

func writeRelief(f *output.File, raster *geom.Raster) error {
	picture, err := relief.Shade(f.Context(), raster)
	if err != nil {
		return err
	}
	return f.AppendFrom(func(w io.Writer) error { return writePNG(w, picture) })
}

// rasterLosses has none for a picture, which nobody takes for the data.
func rasterLosses(path string, raster *geom.Raster) []string {
	if strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".tif") {
		if _, isWhole := crs.ForGeoTIFF(raster.Georeference); !isWhole {
			return []string{"the coordinate system, which has no EPSG code and too long a text"}
		}
	}
	return []string{}
}

// ReadRaster takes the arrays of a raster's .npz, in memory or in a file. Any other is [ErrUnknownFormat].
func (m InMemory) ReadRaster(ctx context.Context, path string) (*geom.Raster, error) {
	return readArchive(ctx, m, path, numpy.ErrNoRaster, (*numpy.Archive).Raster)
}
