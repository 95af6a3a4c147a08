// Package geotiff writes rasters as tiled, compressed GeoTIFF.
package geotiff

import (
	"math"
	"runtime"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// tilesPerCore are compressed before any is written.
const tilesPerCore = 8

// Write saves a valid raster, as BigTIFF if it passes 4 GiB.
func Write(f *output.File, raster *geom.Raster) error { return write(f, raster, math.MaxUint32) }

// write puts the directory last, since the size of the tiles decides its form.
func write(f *output.File, raster *geom.Raster, largestClassic uint64) error {
	image := imageOf(raster)
	offsets, sizes, err := writeTiles(f, image)
	if err != nil {
		return err
	}
	end := offsets[len(offsets)-1] + sizes[len(sizes)-1]
	at := end + end%2
	fields := append(image.fields(offsets, sizes), placeFields(raster)...)
	if image.isFloat {
		fields = append(fields, field{noDataTag, "nan"})
	}
	form := classic
	directory := form.directory(fields, at)
	if at+uint64(len(directory)) > largestClassic {
		form = big
		directory = form.directory(fields, at)
	}
	if err := f.Put(directory, int64(at)); err != nil {
		return err
	}
	return f.Put(form.header(at), 0)
}

func imageOf(raster *geom.Raster) image {
	_, isCount := raster.Values.Data.([]uint32)
	return image{
		cells: record.Bytes(raster.Values.Data), rows: raster.Rows(), columns: raster.Columns(),
		cellBytes: record.ElementType(raster.Values.Data).Size(), isFloat: !isCount,
	}
}

func writeTiles(f *output.File, image image) (offsets, sizes []uint64, err error) {
	at := uint64(headerBytes)
	packed := make([][]byte, tilesPerCore*runtime.GOMAXPROCS(0))
	for first := 0; first < image.tiles(); first += len(packed) {
		round := packed[:min(len(packed), image.tiles()-first)]
		err := parallel.Try(f.Context(), len(round), 1, func(i, _, _ int) (err error) {
			round[i], err = image.appendTile(round[i][:0], first+i)
			return err
		})
		if err != nil {
			return nil, nil, err
		}
		for _, tile := range round {
			offsets, sizes, at = append(offsets, at), append(sizes, uint64(len(tile))), at+uint64(len(tile))
		}
		if err := parallel.Try(f.Context(), len(round), 1, func(i, _, _ int) error { return f.Put(round[i], int64(offsets[first+i])) }); err != nil {
			return nil, nil, err
		}
	}
	return offsets, sizes, nil
}

// placeFields tie the first cell's outer corner to the origin.
func placeFields(raster *geom.Raster) []field {
	fields := []field{
		{pixelScaleTag, []float64{raster.CellSize, raster.CellSize, 0}},
		{tiepointTag, []float64{0, 0, 0, raster.Origin[0], raster.Origin[1], 0}},
	}
	keys, _ := crs.ForGeoTIFF(raster.Georeference)
	if keys == nil {
		return fields
	}
	fields = append(fields, field{keysTag, keys.GeoKeys})
	if len(keys.GeoDoubles) > 0 {
		fields = append(fields, field{doublesTag, keys.GeoDoubles})
	}
	if keys.GeoASCII != "" {
		fields = append(fields, field{asciiTag, keys.GeoASCII})
	}
	return fields
}
