package format

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// pictureName is that of a picture's array.
const pictureName = "image"

// ArraysOf returns the arrays that [Write] would put into a .npz, which may share the value's memory. A picture is the
// array "image": uint8 of shape [height, width, 3], or uint16 of shape [height, width] if it is 16-bit grey.
// A []image.Image of one size and type has one more axis in front.
func ArraysOf(value any) ([]geom.NamedArray, error) {
	if err := validate(value); err != nil {
		return nil, err
	}
	switch value := value.(type) {
	case []geom.NamedArray:
		return value, nil
	case *geom.Cloud, *geom.Mesh:
		cloud, mesh := partsOf(value)
		if cloud.PartlyColored {
			cloud = output.Blackened(cloud)
		}
		return numpy.CloudArrays(cloud, mesh)
	case *geom.Voxels:
		return numpy.GridArrays(value)
	case *geom.Volume:
		return numpy.VolumeArrays(value)
	case *geom.Raster:
		return numpy.RasterArrays(value)
	case image.Image:
		return []geom.NamedArray{{Name: pictureName, Array: pixelsOf(value)}}, nil
	case []image.Image:
		return stacked(value)
	}
	return nil, table.OfKind(ErrUnknownFormat, fmt.Errorf("no arrays hold a %T%s", value, remedyFor(value)))
}

func pixelsOf(picture image.Image) geom.Array {
	if deep, ok := picture.(*image.Gray16); ok {
		return oneChannel(deep)
	}
	return threeChannels(picture)
}

func stacked(pictures []image.Image) ([]geom.NamedArray, error) {
	all := geom.NewArray([]uint8{}, 0)
	for i, picture := range pictures {
		pixels := pixelsOf(picture)
		if i == 0 {
			all.Shape = slices.Concat([]int{len(pictures)}, pixels.Shape)
			all.Data = record.ElementType(pixels.Data).Make(len(pictures) * record.Width(all.Shape))
		}
		if !slices.Equal(pixels.Shape, all.Shape[1:]) {
			return nil, fmt.Errorf("picture %d differs from the first in its size or type", i+1)
		}
		values := record.Bytes(pixels.Data)
		copy(record.Bytes(all.Data)[i*len(values):], values)
	}
	return []geom.NamedArray{{Name: pictureName, Array: all}}, nil
}

// ReadArrays reads every array of a .npz, as [ReadArray] reads one.
func ReadArrays(ctx context.Context, path string) ([]geom.NamedArray, error) {
	return readArchive(ctx, nil, path, ErrUnknownFormat, (*numpy.Archive).ReadAll)
}

// readArchive gives the error other for a file that is no archive.
func readArchive[T any](ctx context.Context, m InMemory, path string, other error, read func(*numpy.Archive) (T, error)) (T, error) {
	with := func(z *numpy.Archive, err error) (value T, _ error) {
		if err != nil {
			return value, err
		}
		return read(z)
	}
	if arrays, ok := m[path]; ok && !isBare(arrays) {
		value, err := with(numpy.Borrow(arrays))
		return value, inFile(path, err)
	} else if ok {
		value, err := with(nil, other)
		return value, inFile(path, err)
	}
	return readLarge(ctx, path, func(content *io.SectionReader) (T, error) {
		if start, err := readStart(content); err != nil || !numpy.IsArchive(start) {
			return with(nil, cmp.Or(err, other))
		}
		return with(numpy.NewArchive(content))
	})
}
