package numpy

import (
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
)

const rasterVersion = 1

// WriteRaster writes a .npz whose origin is the north-west corner, and whose first row is the northernmost.
func WriteRaster(f *output.File, raster *geom.Raster) error {
	metadata, err := Metadata(&geom.Cloud{Georeference: raster.Georeference.System()})
	if err != nil {
		return err
	}
	return writeArrays(f, append([]geom.NamedArray{
		{Name: "raster", Array: raster.Values},
		{Name: "origin", Array: geom.NewArray(raster.Origin[:], 2)},
		{Name: "cell_size", Array: geom.NewArray([]float64{raster.CellSize})},
		{Name: "format_version", Array: geom.NewArray([]int32{rasterVersion})},
	}, metadata...))
}
