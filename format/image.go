package format

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"

	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// ReadImage reads a mask or a depth map. A .npy is read as by ReadArray. A 16-bit grey PNG gives its values as uint16,
// of shape [height, width]. Any other PNG gives uint8: its opacity if it has transparent pixels, as a cut-out does, and
// otherwise each pixel's brightest channel.
func ReadImage(ctx context.Context, path string) (geom.Array, error) {
	return readLarge(ctx, path, func(content *io.SectionReader) (geom.Array, error) {
		start, err := readStart(content)
		if err != nil {
			return geom.Array{}, err
		}
		if numpy.IsArray(start) {
			return numpy.ReadArray(content)
		}
		size, err := png.DecodeConfig(io.NewSectionReader(content, 0, content.Size()))
		if err != nil {
			return geom.Array{}, table.OfKind(ErrUnknownFormat, errors.New("this is not a PNG or .npy image; save it as one"))
		}
		if err := checkImageSize(size); err != nil {
			return geom.Array{}, err
		}
		picture, err := png.Decode(content)
		if err != nil {
			return geom.Array{}, fmt.Errorf("%w; copy or export it again", err)
		}
		return oneChannel(picture.(pngImage)), nil
	})
}

func checkImageSize(size image.Config) error {
	if max(size.Width, size.Height) > geom.MaxImageSide {
		return fmt.Errorf("the image is %dx%d; scale it to at most %d pixels a side", size.Width, size.Height, geom.MaxImageSide)
	}
	const pixelBytes = 9 // 16-bit colour, and the result
	return memory.Need{Count: size.Width * size.Height, Each: pixelBytes, What: "pixels", Remedy: memory.Say("scale the image and its camera down")}.Check(0)
}

// pngImage is what every image from png.Decode can do.
type pngImage interface {
	image.RGBA64Image
	Opaque() bool
}

func oneChannel(picture pngImage) geom.Array {
	if deep, ok := picture.(*image.Gray16); ok {
		values := make([]uint16, len(deep.Pix)/2)
		for i := range values {
			values[i] = binary.BigEndian.Uint16(deep.Pix[2*i:])
		}
		return geom.NewArray(values, deep.Rect.Dy(), deep.Rect.Dx())
	}
	cutOut := !picture.Opaque()
	return eachPixel(picture, func(x, y int) uint8 {
		pixel := picture.RGBA64At(x, y)
		value := max(pixel.R, pixel.G, pixel.B)
		if cutOut {
			value = pixel.A
		}
		return uint8((uint32(value) + 256) / 257) // rounded up, so that only 0 gives 0
	})
}

func eachPixel(picture image.Image, at func(x, y int) uint8) geom.Array {
	size := picture.Bounds().Size()
	values := make([]uint8, 0, size.X*size.Y)
	for y := range size.Y {
		for x := range size.X {
			values = append(values, at(x, y))
		}
	}
	return geom.NewArray(values, size.Y, size.X)
}
