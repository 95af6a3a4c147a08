package ply

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// Rules say what a vertex can hold. Most programs refuse a whole file that has a 64-bit integer.
var Rules = flat.Rules{Normals: [3]string{"nx", "ny", "nz"}, Regroups: true, Spell: flat.Word}

// typeNames are the original ones, but for uint16: Open3D's tensor reader skips a property of type ushort.
var typeNames = map[record.Type]string{
	record.Int8: "char", record.Uint8: "uchar", record.Int16: "short", record.Uint16: "uint16",
	record.Int32: "int", record.Uint32: "uint", record.Float32: "float", record.Float64: "double",
}

// Write writes a binary file. A mesh without triangles gives a cloud.
func Write(w io.Writer, mesh *geom.Mesh) error {
	rows, err := Rules.Lay(&mesh.Vertices)
	if err != nil {
		return err
	}
	header := fmt.Appendf(nil, "ply\nformat %s 1.0\ncomment Created by Voxcast\nelement vertex %d\n", littleEndian, rows.Len)
	for _, field := range rows.Fields {
		header = fmt.Appendf(header, "property %s %s\n", typeNames[field.Type], field.Name)
	}
	if mesh.Len() > 0 {
		index := record.Int32
		if rows.Len > math.MaxInt32 {
			index = record.Uint32
		}
		header = fmt.Appendf(header, "element face %d\nproperty list uchar %s vertex_indices\n", mesh.Len(), typeNames[index])
	}
	if _, err := w.Write(append(header, "end_header\n"...)); err != nil {
		return err
	}
	if err := rows.WriteBinary(w); err != nil {
		return err
	}
	return flat.WriteBlocks(w, mesh.Len(), func(block []byte, triangle int) []byte {
		block = append(block, 3)
		for _, corner := range mesh.Triangles[3*triangle:][:3] {
			block = binary.LittleEndian.AppendUint32(block, corner)
		}
		return block
	})
}
