package format

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/png"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/binvox"
	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/las"
	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/obj"
	"github.com/voxcast/voxcast/format/internal/pcd"
	"github.com/voxcast/voxcast/format/internal/ply"
	"github.com/voxcast/voxcast/format/internal/stl"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/atomicfile"
)

var writers = []writer{
	writerOf(".npz", numpy.WriteGrid),
	writerOf(".ply", ply.WriteGrid),
	writerOf(".binvox", binvox.Write),
	writerOf(".npz", numpy.WriteArchive),
	writerOf(".npy", numpy.WriteArray),
	writerOf(".ply", ply.Write),
	writerOf(".pcd", pcd.Write),
	writerOf(".las", las.Write),
	writerOf(".xyz", flat.XYZ.Write),
	writerOf(".txt", flat.TXT.Write),
	writerOf(".csv", flat.CSV.Write),
	writerOf(".npy", numpy.WritePoints),
	writerOf(".npz", numpy.WriteCloud),
	writerOf(".npz", numpy.WriteMesh),
	writerOf(".obj", obj.Write),
	writerOf(".stl", stl.Write),
	writerOf(".png", func(w io.Writer, picture image.Image) error { return png.Encode(w, picture) }),
	writerOf(".gif", gif.EncodeAll),
}

type writer struct {
	extension string
	// bind returns the function that writes value, or nil if value is of another type.
	bind func(value any) func(io.Writer) error
}

func writerOf[T any](extension string, write func(io.Writer, T) error) writer {
	return writer{extension, func(value any) func(io.Writer) error {
		typed, ok := value.(T)
		if !ok {
			return nil
		}
		return func(w io.Writer) error { return write(w, typed) }
	}}
}

// counterpart lets a format for clouds take a mesh's vertices, and one for meshes take a cloud.
func counterpart(value any) any {
	switch value := value.(type) {
	case *geom.Cloud:
		if value == nil {
			return (*geom.Mesh)(nil)
		}
		return &geom.Mesh{Vertices: *value}
	case *geom.Mesh:
		if value == nil {
			return (*geom.Cloud)(nil)
		}
		return &value.Vertices
	}
	return nil
}

// cancellable stops a writer at its next write once the context ends.
type cancellable struct {
	ctx context.Context
	io.Writer
}

func (c cancellable) Write(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Writer.Write(data)
}

// Write saves value in the format that path's extension names. The file appears whole or not at all, and the same
// value always gives the same bytes. Losses says what a format would leave out. The value is one of:
//
//	*geom.Cloud        .ply, .pcd, .las, .xyz, .txt, .csv, .npy, .npz or .obj
//	*geom.Mesh         .ply, .obj, .stl or .npz, or its vertices in any format for clouds
//	*geom.Voxels       .npz, .ply (Open3D's voxel grid) or .binvox
//	[]geom.NamedArray  .npz
//	geom.Array         .npy
//	image.Image        .png
//	*gif.GIF           .gif
//
// To write any other [geom.Source], such as a [File], pass it through [geom.Collect] first. To write a voxel.Grid,
// call its Read.
func Write(ctx context.Context, path string, value any) error {
	write, err := findWriter(path, value)
	if err == nil {
		err = validate(value)
	}
	if err == nil {
		err = atomicfile.Write(path, func(w io.Writer) error { return write(cancellable{ctx, w}) })
	}
	return inFile(path, err)
}

// CanWrite makes Write's checks of the extension and the folder, so that a job can fail before its work.
// Only value's type matters: it may be empty, or a nil pointer such as (*image.RGBA)(nil).
func CanWrite(path string, value any) error {
	_, err := findWriter(path, value)
	if err == nil {
		err = atomicfile.Check(path)
	}
	return inFile(path, err)
}

func findWriter(path string, value any) (func(io.Writer) error, error) {
	var extensions []string
	for _, form := range []any{value, counterpart(value)} {
		for _, w := range writers {
			switch write := w.bind(form); {
			case write == nil:
			case strings.EqualFold(filepath.Ext(path), w.extension):
				return write, nil
			case !slices.Contains(extensions, w.extension):
				extensions = append(extensions, w.extension)
			}
		}
	}
	if extensions == nil {
		return nil, table.OfKind(ErrUnknownFormat, fmt.Errorf("no format holds a %T%s", value, remedyFor(value)))
	}
	return nil, table.OfKind(ErrUnknownFormat, fmt.Errorf("the extension picks the format, and for this output it must be %s", oneOf(extensions)))
}

// remedyFor knows by their methods the values that have only to be read first, since this package knows no device.
func remedyFor(value any) string {
	switch value.(type) {
	case interface {
		Read(context.Context) (*geom.Voxels, error)
	}:
		return "; copy it to the host with its Read method, and write the *geom.Voxels"
	case geom.Source:
		return "; read it with geom.Collect, and write the *geom.Cloud"
	}
	return ""
}

func validate(value any) error {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() {
		return errors.New("the value to write is nil")
	}
	switch value := value.(type) {
	case *geom.Cloud:
		return value.Validate()
	case *geom.Mesh:
		if len(value.Triangles)%3 != 0 || (len(value.Triangles) > 0 && int(slices.Max(value.Triangles)) >= value.Vertices.Len()) {
			return fmt.Errorf("the mesh's %d corners are not whole triangles over its %d vertices", len(value.Triangles), value.Vertices.Len())
		}
		return value.Vertices.Validate()
	case *geom.Voxels:
		return value.Validate()
	}
	return nil
}
