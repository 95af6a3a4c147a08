package stl

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/geom"
)

// Write writes binary STL if float32 holds every corner exactly, and otherwise text, which holds any number of digits.
func Write(w io.Writer, mesh *geom.Mesh) error {
	if err := polygon.CheckDims(&mesh.Vertices); err != nil {
		return err
	}
	if mesh.Len() == 0 && mesh.Vertices.Len() > 0 {
		return errors.New("STL holds only triangles, and these points have none; write .ply or .obj")
	}
	if slices.ContainsFunc(mesh.Triangles, func(i uint32) bool { return !fitsFloat32(mesh.Vertices.Point(int(i))) }) {
		return writeText(w, mesh)
	}
	return writeBinary(w, mesh)
}

func fitsFloat32(point geom.Vec3) bool {
	return !slices.ContainsFunc(point[:], func(value float64) bool { return float64(float32(value)) != value && !math.IsNaN(value) })
}

// facetOf returns a triangle's normal, which is zero if it has none, and then its corners.
func facetOf(mesh *geom.Mesh, triangle int) (vectors [4]geom.Vec3) {
	for i, index := range mesh.Triangles[3*triangle:][:3] {
		vectors[1+i] = mesh.Vertices.Point(int(index))
	}
	if normal := vectors[2].Sub(vectors[1]).Cross(vectors[3].Sub(vectors[1])).Unit(); normal.IsFinite() {
		vectors[0] = normal
	}
	return vectors
}

func writeBinary(w io.Writer, mesh *geom.Mesh) error {
	header := fmt.Appendf(nil, "%-*s", titleBytes, "Binary STL")
	if _, err := w.Write(binary.LittleEndian.AppendUint32(header, uint32(mesh.Len()))); err != nil {
		return err
	}
	return flat.WriteBlocks(w, mesh.Len(), func(record []byte, i int) []byte {
		for _, vector := range facetOf(mesh, i) {
			for _, value := range vector {
				record = binary.LittleEndian.AppendUint32(record, math.Float32bits(float32(value)))
			}
		}
		return append(record, 0, 0)
	})
}

func writeText(w io.Writer, mesh *geom.Mesh) error {
	if _, err := io.WriteString(w, "solid mesh\n"); err != nil {
		return err
	}
	if err := flat.WriteBlocks(w, mesh.Len(), func(record []byte, i int) []byte {
		vectors := facetOf(mesh, i)
		record = append(polygon.AppendNumbers(append(record, "facet normal"...), vectors[0][:]...), "\nouter loop\n"...)
		for _, corner := range vectors[1:] {
			record = append(polygon.AppendNumbers(append(record, "vertex"...), corner[:]...), '\n')
		}
		return append(record, "endloop\nendfacet\n"...)
	}); err != nil {
		return err
	}
	_, err := io.WriteString(w, "endsolid mesh\n")
	return err
}
