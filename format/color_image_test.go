package format_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func TestColourImagesOfEachLayout(t *testing.T) {
	column := image.Rect(0, 0, 1, 2)
	for _, c := range []struct {
		picture         image.Image
		isGray, isDepth bool
		want            []uint8
	}{
		{&image.RGBA{Pix: []uint8{1, 2, 3, 255, 4, 5, 6, 255}, Stride: 4, Rect: column}, false, false, []uint8{1, 2, 3, 4, 5, 6}},
		{&image.NRGBA{Pix: []uint8{1, 2, 3, 0, 4, 5, 6, 9}, Stride: 4, Rect: column}, false, false, []uint8{1, 2, 3, 4, 5, 6}},
		{&image.Paletted{Pix: []uint8{1, 0}, Stride: 1, Rect: column, Palette: color.Palette{color.Black, color.RGBA{1, 2, 3, 255}}}, false, false, []uint8{1, 2, 3, 0, 0, 0}},
		{&image.Gray{Pix: []uint8{1, 2}, Stride: 1, Rect: column}, true, false, []uint8{1, 1, 1, 2, 2, 2}},
		{&image.Gray16{Pix: []uint8{1, 1, 2, 2}, Stride: 2, Rect: column}, true, true, []uint8{1, 1, 1, 2, 2, 2}},
	} {
		var content bytes.Buffer
		check(t, png.Encode(&content, c.picture))
		path := save(t, content.String())
		header, err := format.ReadImageHeader(path)
		check(t, err)
		equal(t, header, format.ImageHeader{Width: 1, Height: 2, IsGray: c.isGray, IsDepth: c.isDepth})
		got, err := format.ReadColorImage(t.Context(), path)
		check(t, err)
		equal(t, got, geom.NewArray(c.want, 2, 1, 3))
	}
	path := save(t, "no picture")
	_, err := format.ReadColorImage(t.Context(), path)
	wantError(t, err, path, "not a PNG or JPEG")
}
