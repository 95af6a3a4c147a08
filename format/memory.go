package format

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/voxcast/voxcast/format/internal/beams"
	"github.com/voxcast/voxcast/format/internal/camera"
	"github.com/voxcast/voxcast/format/internal/geojson"
	"github.com/voxcast/voxcast/format/internal/matrix"
	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/poses"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// InMemory lets names stand for arrays where a path is expected: those of a .npz, or one without a name for a .npy.
// Its methods are the functions of the same names, and read any other name from its file. They never change the
// arrays, but what they return may share their memory. A nil InMemory has no names.
type InMemory map[string][]geom.NamedArray

func isBare(arrays []geom.NamedArray) bool { return len(arrays) == 1 && arrays[0].Name == "" }

func borrowTable(arrays []geom.NamedArray) (*table.Table, error) {
	if isBare(arrays) {
		return numpy.BorrowPoints(arrays[0].Array)
	}
	z, err := numpy.Borrow(arrays)
	if err != nil {
		return nil, err
	}
	return z.Table()
}

// fromArrays converts what a name stands for, or else reads its file.
func fromArrays[T any](m InMemory, path string, read func(string) (T, error), convert func([]geom.NamedArray) (T, error)) (value T, err error) {
	arrays, ok := m[path]
	if !ok {
		return read(path)
	}
	for _, a := range arrays {
		if err := a.Validate(); err != nil {
			return value, inFile(path, err)
		}
	}
	value, err = convert(arrays)
	return value, inFile(path, err)
}

// fromOne is fromArrays for what is a single array, whatever its name.
func fromOne[T any](m InMemory, path string, read func(string) (T, error), convert func(geom.Array) (T, error)) (T, error) {
	return fromArrays(m, path, read, func(arrays []geom.NamedArray) (value T, err error) {
		if len(arrays) != 1 {
			return value, fmt.Errorf("there are %d arrays; give one", len(arrays))
		}
		return convert(arrays[0].Array)
	})
}

func within[T any](ctx context.Context, read func(context.Context, string) (T, error)) func(string) (T, error) {
	return func(path string) (T, error) { return read(ctx, path) }
}

func unchanged(array geom.Array) (geom.Array, error) { return array, nil }

// ReadArray takes one array.
func (m InMemory) ReadArray(ctx context.Context, path string) (geom.Array, error) {
	return fromOne(m, path, within(ctx, ReadArray), unchanged)
}

// ReadImage takes one array.
func (m InMemory) ReadImage(ctx context.Context, path string) (geom.Array, error) {
	return fromOne(m, path, within(ctx, ReadImage), unchanged)
}

// ReadColorImage takes uint8 of shape [height, width, 3].
func (m InMemory) ReadColorImage(ctx context.Context, path string) (geom.Array, error) {
	return fromOne(m, path, within(ctx, ReadColorImage), func(array geom.Array) (geom.Array, error) {
		if header, err := headerOf(array); err != nil || header.IsGray {
			return array, fmt.Errorf("it is %v of shape %v; colours must be uint8 of shape [height,width,3]", record.ElementType(array.Data), array.Shape)
		}
		return array, nil
	})
}

// ReadImageHeader takes colours, or an array of shape [height, width], which holds depths if it is uint16 or floats.
func (m InMemory) ReadImageHeader(path string) (ImageHeader, error) {
	return fromOne(m, path, ReadImageHeader, headerOf)
}

func headerOf(array geom.Array) (header ImageHeader, err error) {
	element, shape := record.ElementType(array.Data), array.Shape
	header.IsGray = len(shape) == 2
	header.IsDepth = header.IsGray && (element == record.Uint16 || element.Kind() == 'f')
	if !header.IsDepth && (element != record.Uint8 || !header.IsGray && (len(shape) != 3 || shape[2] != 3)) || slices.Contains(shape, 0) {
		return header, fmt.Errorf("it is %v of shape %v; depths must be uint16 or floats of shape [height,width], and colours uint8 of shape [height,width,3]", element, shape)
	}
	header.Height, header.Width = shape[0], shape[1]
	return header, checkImageSize(image.Config{Width: header.Width, Height: header.Height})
}

// ReadAffine takes an array of shape [4,4] or [3,4].
func (m InMemory) ReadAffine(path string) (geom.Affine, error) {
	return fromOne(m, path, ReadAffine, matrix.FromArray)
}

// ReadTrajectory takes an array with a pose in each row.
func (m InMemory) ReadTrajectory(path string) (geom.Trajectory, error) {
	return fromOne(m, path, ReadTrajectory, poses.FromArray)
}

// ReadLidar takes an array of shape [beams] with their elevations in degrees, or [beams,2] with their azimuths too.
func (m InMemory) ReadLidar(path string) (geom.Lidar, error) {
	return fromOne(m, path, ReadLidar, beams.FromArray)
}

// ReadCamera takes the arrays "intrinsic" [3,3], "extrinsic" [4,4], "width" and "height".
func (m InMemory) ReadCamera(path string) (geom.Camera, error) {
	return fromArrays(m, path, ReadCamera, camera.FromArrays)
}

// ReadIntrinsics takes the arrays "intrinsic" [3,3], "width" and "height".
func (m InMemory) ReadIntrinsics(path string) (geom.Camera, error) {
	return fromArrays(m, path, ReadIntrinsics, camera.IntrinsicsFromArrays)
}

// ReadPolygons takes an array of shape [N,2] or [N,3] for each polygon, which then has no holes. An array named
// "geojson" has the bytes of such a file.
func (m InMemory) ReadPolygons(path string) ([]geom.Polygon, error) {
	return fromArrays(m, path, ReadPolygons, func(arrays []geom.NamedArray) (polygons []geom.Polygon, err error) {
		for _, a := range arrays {
			if text, isText := a.Data.([]byte); isText && a.Name == "geojson" {
				more, err := geojson.Read(io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text))))
				if err != nil {
					return nil, err
				}
				polygons = append(polygons, more...)
				continue
			}
			if len(a.Shape) != 2 || (a.Shape[1] != 2 && a.Shape[1] != 3) {
				return nil, fmt.Errorf("the polygon has shape %v; it must be [N,2], with x and y of each vertex", a.Shape)
			}
			var ring [][2]float64
			for vertex := range slices.Chunk(table.Floats(a.Data), a.Shape[1]) {
				ring = append(ring, [2]float64(vertex))
			}
			polygons = append(polygons, geom.Polygon{ring})
			if err := polygons[len(polygons)-1].Validate(); err != nil {
				return nil, err
			}
		}
		return polygons, nil
	})
}
