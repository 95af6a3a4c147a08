package numpy

import (
	"cmp"
	"errors"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

const rasterVersion = 1

// WriteRaster writes a .npz whose origin is the north-west corner, and whose first row is the northernmost.
func WriteRaster(f *output.File, raster *geom.Raster) error {
	arrays, err := RasterArrays(raster)
	if err != nil {
		return err
	}
	return writeArrays(f, arrays)
}

// RasterArrays returns what WriteRaster writes.
func RasterArrays(raster *geom.Raster) ([]geom.NamedArray, error) {
	metadata, err := Metadata(&geom.Cloud{Georeference: raster.Georeference.System()})
	if err != nil {
		return nil, err
	}
	return append([]geom.NamedArray{
		{Name: "raster", Array: raster.Values},
		{Name: "origin", Array: geom.NewArray(raster.Origin[:], 2)},
		{Name: "cell_size", Array: geom.NewArray([]float64{raster.CellSize})},
		{Name: "format_version", Array: geom.NewArray([]int32{rasterVersion})},
	}, metadata...), nil
}

// ErrNoRaster reports other arrays than a raster's.
var ErrNoRaster = table.OfKind(table.ErrUnknownFormat, errors.New("this is not a raster, which has the arrays raster, origin and cell_size"))

func (z *Archive) isRaster() bool { return z.has("raster") && z.has("origin") && z.has("cell_size") }

// Raster reads what WriteRaster wrote.
func (z *Archive) Raster() (*geom.Raster, error) {
	if !z.isRaster() {
		return nil, ErrNoRaster
	}
	origin, originErr := z.numbers("origin", 2)
	size, sizeErr := z.numbers("cell_size", 1)
	metadata, metadataErr := z.metadata()
	values, err := z.array("raster")
	if err = cmp.Or(z.checkVersion("raster", rasterVersion), originErr, sizeErr, metadataErr, err); err != nil {
		return nil, err
	}
	var described table.Table
	metadata.describe(&described)
	raster := &geom.Raster{Origin: [2]float64(origin), CellSize: size[0], Georeference: described.Georeference}
	if raster.Values, err = values.whole(); err != nil {
		return nil, inArray("raster", err)
	}
	return raster, raster.Validate()
}
