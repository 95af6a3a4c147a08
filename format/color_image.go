package format

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg" // for image.Decode
	"io"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// ImageHeader is what an image's first bytes say of it.
type ImageHeader struct {
	Width, Height int
	// IsGray says that a pixel has one value, and IsDepth that it has 16 bits too.
	IsGray, IsDepth bool
}

// ReadImageHeader reads the header of a PNG or a JPEG.
func ReadImageHeader(path string) (ImageHeader, error) { return withContent(path, readImageHeader) }

func readImageHeader(content *io.SectionReader) (ImageHeader, error) {
	config, _, err := image.DecodeConfig(io.NewSectionReader(content, 0, content.Size()))
	if errors.Is(err, image.ErrFormat) {
		return ImageHeader{}, table.OfKind(ErrUnknownFormat, errors.New("this is not a PNG or JPEG image; save it as one"))
	} else if err != nil {
		return ImageHeader{}, fmt.Errorf("%w; copy or export it again", err)
	}
	_, isPalette := config.ColorModel.(color.Palette) // which cannot be compared
	isDepth := !isPalette && config.ColorModel == color.Gray16Model
	isGray := isDepth || !isPalette && config.ColorModel == color.GrayModel
	return ImageHeader{Width: config.Width, Height: config.Height, IsGray: isGray, IsDepth: isDepth}, checkImageSize(config)
}

// ReadColorImage reads a PNG or a JPEG as uint8 of shape [height, width, 3]: red, green and blue.
func ReadColorImage(ctx context.Context, path string) (geom.Array, error) {
	return readLarge(ctx, path, func(content *io.SectionReader) (geom.Array, error) {
		if _, err := readImageHeader(content); err != nil {
			return geom.Array{}, err
		}
		picture, _, err := image.Decode(content)
		if err != nil {
			return geom.Array{}, fmt.Errorf("%w; copy or export it again", err)
		}
		return threeChannels(picture), nil
	})
}

// threeChannels leaves out opacity, which some cameras' programs fill with zeros.
func threeChannels(picture image.Image) geom.Array {
	size := picture.Bounds().Size()
	values := make([]uint8, 3*size.X*size.Y)
	if straight, ok := picture.(*image.NRGBA); ok {
		picture = (*image.RGBA)(straight)
	}
	row := image.NewRGBA(image.Rect(0, 0, size.X, 1))
	for y := range size.Y {
		draw.Draw(row, row.Rect, picture, picture.Bounds().Min.Add(image.Pt(0, y)), draw.Src)
		to := values[3*size.X*y:]
		for x := range size.X {
			*(*[3]uint8)(to[3*x:]) = [3]uint8(row.Pix[4*x:])
		}
	}
	return geom.NewArray(values, size.Y, size.X, 3)
}
