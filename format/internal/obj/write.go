package obj

import (
	"io"
	"slices"
	"strconv"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/geom"
)

// Write writes the vertices, with their colours and normals, and the triangles if there are any.
func Write(w io.Writer, mesh *geom.Mesh) error {
	vertices := &mesh.Vertices
	if err := polygon.CheckDims(vertices); err != nil {
		return err
	}
	var normals geom.Cloud
	if i := slices.IndexFunc(vertices.Attributes, flat.IsNormals); i >= 0 {
		normals.Points = vertices.Attributes[i].Array
	}
	if _, err := io.WriteString(w, "# Wavefront OBJ\n"); err != nil {
		return err
	}
	if err := flat.WriteBlocks(w, vertices.Len(), func(line []byte, i int) []byte {
		point := vertices.Point(i)
		line = polygon.AppendNumbers(append(line, 'v'), point[:]...)
		if len(vertices.Colors) > 0 {
			for _, channel := range vertices.Colors[3*i:][:3] {
				line = strconv.AppendFloat(append(line, ' '), float64(channel), 'f', -1, 32)
			}
		}
		return append(line, '\n')
	}); err != nil {
		return err
	}
	if err := flat.WriteBlocks(w, normals.Len(), func(line []byte, i int) []byte {
		direction := normals.Point(i)
		return append(polygon.AppendNumbers(append(line, "vn"...), direction[:]...), '\n')
	}); err != nil {
		return err
	}
	return flat.WriteBlocks(w, mesh.Len(), func(line []byte, i int) []byte {
		line = append(line, 'f')
		for _, index := range mesh.Triangles[3*i:][:3] {
			line = strconv.AppendInt(append(line, ' '), int64(index)+1, 10)
			if normals.Len() > 0 {
				line = strconv.AppendInt(append(line, "//"...), int64(index)+1, 10)
			}
		}
		return append(line, '\n')
	})
}
