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
	"github.com/voxcast/voxcast/format/internal/geotiff"
	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/format/internal/ply"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/atomicfile"
)

// writers are for all but clouds and meshes, which have cloudFormats.
var writers = []writer{
	writerOf(".npz", numpy.WriteGrid),
	writerOf(".ply", ply.WriteGrid),
	writerOf(".binvox", inOrder(binvox.Write)),
	writerOf(".npz", numpy.WriteVolume),
	writerOf(".tif", geotiff.Write),
	writerOf(".tiff", geotiff.Write),
	writerOf(".npz", numpy.WriteRaster),
	writerOf(".png", writeRelief),
	writerOf(".npz", numpy.WriteArchive),
	writerOf(".npz", numpy.WriteStream),
	writerOf(".npy", numpy.WriteArray),
	writerOf(".png", inOrder(writePNG)),
	writerOf(".gif", inOrder(gif.EncodeAll)),
}

// writePNG compresses lightly. That takes under half the time, and a shaded picture grows by less than a tenth.
func writePNG(w io.Writer, picture image.Image) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, picture)
}

type writer struct {
	extension string
	// bind returns the function that writes value, or nil if value is of another type.
	bind func(value any) func(*output.File) error
}

func writerOf[T any](extension string, write func(*output.File, T) error) writer {
	return writer{extension, func(value any) func(*output.File) error {
		typed, ok := value.(T)
		if !ok {
			return nil
		}
		return func(f *output.File) error { return write(f, typed) }
	}}
}

func inOrder[T any](write func(io.Writer, T) error) func(*output.File, T) error {
	return func(f *output.File, value T) error {
		return f.AppendFrom(func(w io.Writer) error { return write(w, value) })
	}
}

// Write saves value in the format that path's extension names. The file appears whole or not at all, and the same
// value always gives the same bytes. Losses says what a format would leave out. The value is one of:
//
//	*geom.Cloud        .ply, .pcd, .las, .laz, .copc.laz, .xyz, .txt, .csv, .npy, .npz, .obj or .glb
//	*geom.Mesh         .ply, .obj, .stl, .glb or .npz, or its vertices in any format for clouds
//	*geom.Voxels       .npz, .ply (Open3D's voxel grid) or .binvox
//	*geom.Volume       .npz
//	*geom.Raster       .tif, .tiff, .npz or .png
//	[]geom.NamedArray  .npz
//	geom.Array         .npy
//	image.Image        .png
//	*gif.GIF           .gif
//
// A raster's extension also picks what is saved of it:
//
//	.tif, .tiff  tiled, compressed GeoTIFF with the coordinate system, in which NaN marks a cell without data
//	.npz         the arrays raster (north first), origin (its north-west corner) and cell_size, and the coordinate system
//	.png         shaded relief, lit from the north-west, in which empty cells are transparent
//
// To write any other [geom.Source], such as a [File], call [WriteCloud]. To write a voxel.Grid or a fusion.Volume, call its Read.
func Write(ctx context.Context, path string, value any) error {
	write, err := findWriter(path, value)
	if err == nil {
		err = validate(value)
	}
	switch {
	case err != nil:
		return inFile(path, err)
	case isCloudOrMesh(value):
		cloud, mesh := partsOf(value)
		_, err = writeCloud(ctx, path, cloud, mesh)
		return err
	}
	return inFile(path, output.Create(ctx, path, write))
}

// Metadata returns the array in which a .npz keeps what a cloud has besides its values, such as its coordinate system
// and viewpoint, or none if it has nothing. It is for an archive that holds further arrays beside the cloud's.
func Metadata(cloud *geom.Cloud) ([]geom.NamedArray, error) {
	if err := cloud.Validate(); err != nil {
		return nil, err
	}
	return numpy.Metadata(cloud)
}

// CanWrite makes Write's checks of the extension and the folder, so that a job can fail before its work.
// Only value's type matters: it may be empty, or a nil pointer such as (*image.RGBA)(nil).
// For WriteCloud, give it a *geom.Cloud.
func CanWrite(path string, value any) error {
	_, err := findWriter(path, value)
	if err == nil {
		err = atomicfile.Check(path)
	}
	return inFile(path, err)
}

// findWriter only checks the extension for a cloud or a mesh.
func findWriter(path string, value any) (func(*output.File) error, error) {
	if isCloudOrMesh(value) {
		_, err := findCloudFormat(path)
		return nil, err
	}
	var extensions []string
	for _, w := range writers {
		if write := w.bind(value); write != nil {
			if strings.EqualFold(filepath.Ext(path), w.extension) {
				return write, nil
			}
			extensions = append(extensions, w.extension)
		}
	}
	if extensions == nil {
		return nil, table.OfKind(ErrUnknownFormat, fmt.Errorf("no format holds a %T%s", value, remedyFor(value)))
	}
	return nil, wrongExtension(extensions)
}

func wrongExtension(extensions []string) error {
	return table.OfKind(ErrUnknownFormat, fmt.Errorf("the extension picks the format, and for this output it must be %s", oneOf(extensions)))
}

// remedyFor knows by their methods the values that have only to be read first, since this package knows no device.
func remedyFor(value any) string {
	switch value.(type) {
	case interface {
		Read(context.Context) (*geom.Voxels, error)
	}:
		return "; copy it to the host with its Read method, and write the *geom.Voxels"
	case interface {
		Read(context.Context) (*geom.Volume, error)
	}:
		return "; copy it to the host with its Read method, and write the *geom.Volume"
	case geom.Source:
		return "; write it with WriteCloud, or read it with geom.Collect first"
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
		if len(value.Points) > 0 && int(slices.Max(value.Points)) >= value.Vertices.Len() {
			return fmt.Errorf("the mesh's points are not among its %d vertices", value.Vertices.Len())
		}
		return value.Vertices.Validate()
	case *geom.Raster:
		return value.Validate()
	case *geom.Volume:
		return value.Validate()
	case *geom.Voxels:
		return value.Validate()
	}
	return nil
}
