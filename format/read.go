package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/voxcast/voxcast/format/internal/beams"
	"github.com/voxcast/voxcast/format/internal/camera"
	"github.com/voxcast/voxcast/format/internal/geojson"
	"github.com/voxcast/voxcast/format/internal/matrix"
	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

// ReadArray reads a .npy of any shape. Values keep their type, except that float16 becomes float32.
func ReadArray(ctx context.Context, path string) (geom.Array, error) {
	return readLarge(ctx, path, readArray)
}

func readArray(content *io.SectionReader) (geom.Array, error) {
	start, err := readStart(content)
	if err != nil {
		return geom.Array{}, err
	}
	if !numpy.IsArray(start) {
		return geom.Array{}, table.OfKind(ErrUnknownFormat, errors.New("this is not a .npy file; save one array with numpy.save"))
	}
	return numpy.ReadArray(content)
}

// ReadCamera reads a camera in Open3D's PinholeCameraParameters JSON.
func ReadCamera(path string) (geom.Camera, error) { return readWhole(path, camera.Read) }

// ReadIntrinsics reads the size and the intrinsic matrix in Open3D's PinholeCameraIntrinsic or PinholeCameraParameters
// JSON. The camera stands at the origin, and is not turned.
func ReadIntrinsics(path string) (geom.Camera, error) { return readWhole(path, camera.ReadIntrinsics) }

// ReadLidar reads a spinning LiDAR's beams from a table of angles, Ouster's JSON metadata or the YAML calibration of
// Velodyne's ROS driver. It stands level at the origin, with no limit in range, and 1024 columns unless the file says.
func ReadLidar(path string) (geom.Lidar, error) { return readWhole(path, beams.Read) }

// ReadPolygons reads the polygons of a GeoJSON file: a Polygon, a MultiPolygon, or features or collections of them.
// Coordinates are taken as they are, in whatever system, and heights are left out.
func ReadPolygons(path string) ([]geom.Polygon, error) { return readWhole(path, geojson.Read) }

// ReadAffine reads a 4×4 matrix that ends in 0 0 0 1: rows of text, or JSON whose "transformation" has them.
func ReadAffine(path string) (geom.Affine, error) { return readWhole(path, matrix.Read) }

// readWhole is for text that is parsed in memory, where it takes several times its size.
func readWhole[T any](path string, read func(*io.SectionReader) (T, error)) (T, error) {
	const parsedGrowth = 16
	return withContent(path, func(content *io.SectionReader) (value T, err error) {
		if err := table.CheckWhole(parsedGrowth*content.Size(), "check that this is the right file"); err != nil {
			return value, err
		}
		return read(content)
	})
}

func withContent[T any](path string, read func(*io.SectionReader) (T, error)) (value T, err error) {
	file, content, err := openRegular(path)
	if err == nil {
		value, err = read(content)
		_ = file.Close() // Nothing was written.
	}
	return value, inFile(path, err)
}

// readLarge is withContent that stops when ctx ends.
func readLarge[T any](ctx context.Context, path string, read func(*io.SectionReader) (T, error)) (T, error) {
	return withContent(path, func(content *io.SectionReader) (T, error) {
		value, err := read(io.NewSectionReader(&meter{ctx: ctx, content: content, progress: &progress{}}, 0, content.Size()))
		return value, cmp.Or(ctx.Err(), err) // read may have taken the interruption for a fault of the file
	})
}

// openRegular looks before it opens, since opening a pipe would wait for its writer.
func openRegular(path string) (*os.File, *io.SectionReader, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil, fmt.Errorf("%w; check the path", fs.ErrNotExist)
	case err != nil:
		return nil, nil, err
	case info.IsDir():
		return nil, nil, errors.New("this is a folder; name a file in it")
	case !info.Mode().IsRegular():
		return nil, nil, errors.New("a pipe or device cannot be read twice; save its data to a file")
	case info.Size() == 0:
		return nil, nil, errors.New("the file is empty; copy or export it again")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	return file, io.NewSectionReader(file, 0, info.Size()), nil
}
