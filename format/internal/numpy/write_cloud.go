package numpy

import (
	"io"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/geom"
)

// structuralNames mean something other than an attribute to OpenArchive.
var structuralNames = []string{"points", "vertices", "triangles", "faces", "row_splits", "colors"}

// WritePoints writes a cloud's coordinates as a .npy.
func WritePoints(w io.Writer, cloud *geom.Cloud) error { return WriteArray(w, cloud.Points) }

// WriteCloud writes a .npz that OpenArchive reads as the same cloud.
func WriteCloud(w io.Writer, cloud *geom.Cloud) error {
	return WriteArchive(w, cloudArrays("points", cloud))
}

// WriteMesh writes a .npz that OpenArchive reads as the same mesh.
func WriteMesh(w io.Writer, mesh *geom.Mesh) error {
	triangles := geom.NamedArray{Name: "triangles", Array: geom.NewArray(mesh.Triangles, mesh.Len(), 3)}
	return WriteArchive(w, slices.Insert(cloudArrays("vertices", &mesh.Vertices), 1, triangles))
}

func cloudArrays(pointsName string, cloud *geom.Cloud) []geom.NamedArray {
	arrays := []geom.NamedArray{{Name: pointsName, Array: cloud.Points}}
	if len(cloud.RowSplits) > 0 {
		arrays = append(arrays, geom.NamedArray{Name: "row_splits", Array: geom.NewArray(cloud.RowSplits, len(cloud.RowSplits))})
	}
	if cloud.HasColor() {
		arrays = append(arrays, geom.NamedArray{Name: "colors", Array: geom.NewArray(cloud.Colors, cloud.Len(), 3)})
	}
	for i, name := range AttributeNames(cloud) {
		arrays = append(arrays, geom.NamedArray{Name: name, Array: cloud.Attributes[i].Array})
	}
	return arrays
}

// AttributeNames returns the names of a cloud's attributes in an archive, where each is also the name of a file.
func AttributeNames(cloud *geom.Cloud) []string {
	var taken flat.Names
	taken.Reserve(structuralNames...)
	names := make([]string, len(cloud.Attributes))
	for i, attribute := range cloud.Attributes {
		names[i] = taken.Claim(flat.Replace(attribute.Name, func(r rune) bool { return strings.ContainsRune(`/\`, r) }))
	}
	return names
}
