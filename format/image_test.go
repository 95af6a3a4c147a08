package format_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func TestReadImageTakesMasksAsPeopleSaveThem(t *testing.T) {
	path, two := filepath.Join(t.TempDir(), "image.png"), image.Rect(0, 0, 2, 1)
	read := func(picture image.Image, spoil func([]byte) []byte) (geom.Array, error) {
		var file bytes.Buffer
		if err := errors.Join(png.Encode(&file, picture), os.WriteFile(path, spoil(file.Bytes()), 0o600)); err != nil {
			t.Fatal(err)
		}
		return format.ReadImage(t.Context(), path)
	}
	for name, c := range map[string]struct {
		picture image.Image
		want    any
	}{
		"grey":    {&image.Gray{Pix: []uint8{0, 1}, Stride: 2, Rect: two}, []uint8{0, 1}},
		"depth":   {&image.Gray16{Pix: []uint8{0, 0, 1, 2}, Stride: 4, Rect: two}, []uint16{0, 258}},
		"colour":  {&image.NRGBA{Pix: []uint8{0, 0, 0, 255, 0, 3, 200, 255}, Stride: 8, Rect: two}, []uint8{0, 200}},
		"cut-out": {&image.NRGBA{Pix: []uint8{9, 9, 9, 0, 0, 0, 0, 255}, Stride: 8, Rect: two}, []uint8{0, 255}},
		"palette": {&image.Paletted{Pix: []uint8{0, 1}, Stride: 2, Rect: two, Palette: color.Palette{color.Black, color.White}}, []uint8{0, 255}},
	} {
		if got, err := read(c.picture, bytes.Clone); err != nil || !reflect.DeepEqual(got, geom.Array{Shape: []int{1, 2}, Data: c.want}) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
	_, cut := read(image.NewGray(two), func(file []byte) []byte { return file[:len(file)-20] })
	_, other := read(image.NewGray(two), func(file []byte) []byte { return file[1:] })
	_, wide := read(image.NewGray(image.Rect(0, 0, geom.MaxImageSide+1, 1)), bytes.Clone)
	for want, err := range map[string]error{"export it again": cut, "not a PNG": other, "at most 16384": wide} {
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want the file and %q", err, want)
		}
	}
}
