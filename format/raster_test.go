package format_test

import (
	"archive/zip"
	"image"
	"image/png"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// pyramid has an empty first cell, and sides that rise by so much for each cell.
func pyramid(rise float32) *geom.Raster {
	values := make([]float32, 9*9)
	for i := range values {
		values[i] = -rise * float32(max(i%9-4, 4-i%9, i/9-4, 4-i/9))
	}
	values[0] = float32(math.NaN())
	return &geom.Raster{Values: geom.NewArray(values, 9, 9), Origin: [2]float64{100, 200}, CellSize: 2}
}

func reliefOf(t *testing.T, raster *geom.Raster) *image.NRGBA {
	t.Helper()
	path := filepath.Join(t.TempDir(), "relief.png")
	check(t, format.Write(t.Context(), path, raster))
	picture, err := png.Decode(strings.NewReader(contentOf(t, path)))
	check(t, err)
	return picture.(*image.NRGBA)
}

func TestReliefIsLitFromTheNorthWest(t *testing.T) {
	picture := reliefOf(t, pyramid(1))
	north, west, south, east := picture.NRGBAAt(4, 2), picture.NRGBAAt(2, 4), picture.NRGBAAt(4, 6), picture.NRGBAAt(6, 4)
	if north != west || south != east || int(north.G) < int(south.G)+50 || north.A != 255 || picture.NRGBAAt(0, 0).A != 0 {
		t.Errorf("the sides are %v, %v, %v and %v, and the empty cell is %v", north, west, south, east, picture.NRGBAAt(0, 0))
	}
	mixed := pyramid(1000)
	mixed.Georeference = &geom.Georeference{Unit: "metre", HeightUnit: "millimetre"}
	equal(t, reliefOf(t, mixed).Pix, picture.Pix)
}

func TestRasterArchive(t *testing.T) {
	raster, path := pyramid(1), filepath.Join(t.TempDir(), "a.npz")
	raster.Georeference = &geom.Georeference{WKT: `PROJCS["Site"]`}
	check(t, format.Write(t.Context(), path, raster))
	archive, err := zip.OpenReader(path)
	check(t, err)
	defer func() { check(t, archive.Close()) }()
	read := func(name string) geom.Array {
		content, err := fs.ReadFile(archive, name+".npy")
		check(t, err)
		array, err := format.ReadArray(t.Context(), save(t, string(content)))
		check(t, err)
		return array
	}
	equal(t, read("raster"), raster.Values)
	equal(t, read("origin"), geom.NewArray([]float64{100, 200}, 2))
	equal(t, read("cell_size"), geom.NewArray([]float64{2}))
	equal(t, read("format_version"), geom.NewArray([]int32{1}))
	equal(t, string(read("voxcast_metadata").Data.([]uint8)), `{"version":1,"georeference":{"wkt":"PROJCS[\"Site\"]"}}`)
}

func TestABadRasterIsNotWritten(t *testing.T) {
	folder, cell := t.TempDir(), geom.NewArray([]float32{1}, 1, 1)
	for cause, raster := range map[string]*geom.Raster{
		"is nil":            nil,
		"at least one cell": {Values: geom.NewArray([]float32{}, 0, 3), CellSize: 1},
		"not []int8":        {Values: geom.NewArray([]int8{1}, 1, 1), CellSize: 1},
		"cell size":         {Values: cell},
		"origin":            {Values: cell, CellSize: 1, Origin: [2]float64{math.Inf(1)}},
	} {
		wantError(t, format.Write(t.Context(), filepath.Join(folder, "a.tif"), raster), filepath.Join(folder, "a.tif"), cause)
	}
	wantError(t, format.Write(t.Context(), filepath.Join(folder, "a.las"), pyramid(1)), filepath.Join(folder, "a.las"), ".tif, .tiff, .npz or .png")
	left, err := os.ReadDir(folder)
	check(t, err)
	equal(t, len(left), 0)
}

// Every later release must read this file, so it is never written again.
func TestRasterOfVersion1Opens(t *testing.T) {
	got, err := format.InMemory(nil).ReadRaster(t.Context(), "testdata/raster-v1.npz")
	check(t, err)
	equal(t, got.Values, geom.NewArray([]float32{3, 5, 1, 2}, 2, 2))
	equal(t, got.Origin, [2]float64{500000, 5400002})
	equal(t, got.CellSize, 1.0)
	equal(t, got.Georeference != nil, true)
}
