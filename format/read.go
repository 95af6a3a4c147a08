package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/voxcast/voxcast/format/internal/beams"
	"github.com/voxcast/voxcast/format/internal/camera"
	"github.com/voxcast/voxcast/format/internal/delimited"
	"github.com/voxcast/voxcast/format/internal/e57"
	"github.com/voxcast/voxcast/format/internal/gltf"
	"github.com/voxcast/voxcast/format/internal/kitti"
	"github.com/voxcast/voxcast/format/internal/las"
	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/obj"
	"github.com/voxcast/voxcast/format/internal/off"
	"github.com/voxcast/voxcast/format/internal/pcd"
	"github.com/voxcast/voxcast/format/internal/ply"
	"github.com/voxcast/voxcast/format/internal/stl"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
)

// signatureBytes of a file's start choose its reader.
const signatureBytes = 16 << 10

// readers are tried by signature, in order, and then by extension. Only formats that may lack a signature list extensions.
var readers = []struct {
	name       string
	matches    func(start []byte) bool
	extensions []string
	open       func(table.Input) (*table.Table, error)
}{
	{"PLY", ply.Signature.Match, nil, contentOnly(ply.Open)},
	{"PCD", pcd.Signature.Match, nil, contentOnly(pcd.Open)},
	{"LAS", las.Signature.Match, nil, las.Open},
	{"E57", e57.Matches, nil, e57.Open},
	{"OBJ", nil, []string{".obj"}, obj.Open},
	{"STL", stl.Matches, []string{".stl"}, stl.Open},
	{"OFF", off.Matches, []string{".off"}, off.Open},
	{"glTF", gltf.Matches, []string{".gltf", ".glb"}, gltf.Open},
	{".npy", numpy.IsArray, nil, contentOnly(numpy.OpenPoints)},
	{".npz", numpy.IsArchive, nil, contentOnly(numpy.OpenArchive)},
	{"text", nil, delimited.Extensions, delimited.Open},
	{"KITTI", nil, []string{".bin"}, kitti.Open},
	{"SemanticKITTI", nil, []string{".label"}, kitti.RefuseLabels},
}

func contentOnly(open func(*io.SectionReader) (*table.Table, error)) func(table.Input) (*table.Table, error) {
	return func(input table.Input) (*table.Table, error) { return open(input.SectionReader) }
}

func openTable(input table.Input) (*table.Table, error) {
	start, err := readStart(input.SectionReader)
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(start, []byte("\x1f\x8b\x08")):
		return nil, errors.New("the file is compressed with gzip; unpack it first")
	case bytes.HasPrefix(start, []byte("version https://git-lfs")):
		return nil, errors.New("this is a Git LFS pointer, not the data; run `git lfs pull`")
	}
	var names, extensions []string
	for _, reader := range readers {
		if reader.matches == nil {
			continue
		}
		if reader.matches(start) {
			return reader.open(input)
		}
		names = append(names, reader.name)
	}
	for _, reader := range readers {
		if slices.Contains(reader.extensions, strings.ToLower(filepath.Ext(input.Path))) {
			return reader.open(input)
		}
		extensions = append(extensions, reader.extensions...)
	}
	return nil, fmt.Errorf("this is not a %s file (it starts with %.16q), and its name ends in none of %s; convert or rename it",
		oneOf(names), start, strings.Join(extensions, " "))
}

func readStart(content *io.SectionReader) ([]byte, error) {
	return io.ReadAll(text.Decode(io.NewSectionReader(content, 0, signatureBytes)))
}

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
		return geom.Array{}, errors.New("this is not a .npy file; save one array with numpy.save")
	}
	return numpy.ReadArray(content)
}

// ReadCamera reads a camera in Open3D's PinholeCameraParameters JSON.
func ReadCamera(path string) (geom.Camera, error) { return readWhole(path, camera.Read) }

// ReadLidar reads a spinning LiDAR's beams from a table of angles, Ouster's JSON metadata or the YAML calibration of
// Velodyne's ROS driver. It stands level at the origin, with no limit in range, and 1024 columns unless the file says.
func ReadLidar(path string) (geom.Lidar, error) { return readWhole(path, beams.Read) }

func readWhole[T any](path string, read func(*io.SectionReader) (T, error)) (value T, err error) {
	file, content, err := openRegular(path)
	if err == nil {
		value, err = read(content)
		_ = file.Close() // Nothing was written.
	}
	return value, inFile(path, err)
}

// readLarge is readWhole that stops when ctx ends.
func readLarge(ctx context.Context, path string, read func(*io.SectionReader) (geom.Array, error)) (geom.Array, error) {
	return readWhole(path, func(content *io.SectionReader) (geom.Array, error) {
		array, err := read(io.NewSectionReader(&meter{ctx: ctx, content: content, progress: &progress{}}, 0, content.Size()))
		return array, cmp.Or(ctx.Err(), err) // read may have taken the interruption for a fault of the file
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

// inFile names the file in an error, once and on one line.
func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if path == "" || strings.ContainsFunc(path, unicode.IsControl) {
		path = strconv.Quote(path)
	}
	return fmt.Errorf("%s: %w", path, err)
}

func oneOf(choices []string) string {
	last := len(choices) - 1
	if last == 0 {
		return choices[0]
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}
