package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/binvox"
	"github.com/voxcast/voxcast/format/internal/colmap"
	"github.com/voxcast/voxcast/format/internal/delimited"
	"github.com/voxcast/voxcast/format/internal/e57"
	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/gltf"
	"github.com/voxcast/voxcast/format/internal/kitti"
	"github.com/voxcast/voxcast/format/internal/las"
	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/obj"
	"github.com/voxcast/voxcast/format/internal/off"
	"github.com/voxcast/voxcast/format/internal/pcd"
	"github.com/voxcast/voxcast/format/internal/ply"
	"github.com/voxcast/voxcast/format/internal/ptx"
	"github.com/voxcast/voxcast/format/internal/stl"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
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
	{"binvox", binvox.Matches, nil, binvox.Open},
	{".npy", numpy.IsArray, nil, contentOnly(numpy.OpenPoints)},
	{".npz", numpy.IsArchive, nil, contentOnly(numpy.OpenArchive)},
	{"PTX", ptx.Signature.Match, []string{".ptx"}, ptx.Open},
	{"COLMAP", colmap.Signature.Match, nil, colmap.Open},
	{"text", nil, delimited.Extensions, delimited.Open},
	{"KITTI", nil, []string{".bin"}, kitti.Open},
	{"SemanticKITTI", nil, []string{".label"}, kitti.RefuseLabels},
}

var tiffSignature = regexp.MustCompile(`^(II[*+]\x00|MM\x00[*+])`)

var usualExtensions = append([]string{".ply", ".pcd", ".las", ".laz", ".e57", ".ptx", ".obj", ".stl", ".off", ".gltf", ".glb", ".npy", ".npz", ".binvox", ".bin"}, delimited.Extensions...)

// HasKnownExtension reports whether path is named like a cloud or a mesh that Open reads.
func HasKnownExtension(path string) bool {
	return slices.Contains(usualExtensions, strings.ToLower(filepath.Ext(path)))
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
		return nil, table.OfKind(ErrUnknownFormat, errors.New("the file is compressed with gzip; unpack it first"))
	case bytes.HasPrefix(start, []byte("version https://git-lfs")):
		return nil, errors.New("this is a Git LFS pointer, not the data; run `git lfs pull`")
	case colmap.IsNamed(input.Path, start):
		return colmap.Open(input)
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
	if tiffSignature.Match(start) {
		return nil, table.OfKind(ErrUnknownFormat, errors.New("a TIFF cannot be read; give the cloud that it was made from, or save the raster as .npz for `voxcast mesh`"))
	}
	return nil, table.OfKind(ErrUnknownFormat, fmt.Errorf("this is not a %s file (it starts with %.16q), and its name ends in none of %s; convert or rename it",
		oneOf(names), start, strings.Join(extensions, " ")))
}

// nameApart numbers the attributes that repeat a name, as a header may, since everything else finds them by name.
func nameApart(attributes []table.Field) {
	var taken flat.Names
	for i := range attributes {
		attributes[i].Name = taken.Claim(attributes[i].Name)
	}
}

func readStart(content *io.SectionReader) ([]byte, error) {
	return io.ReadAll(text.Decode(io.NewSectionReader(content, 0, signatureBytes)))
}
