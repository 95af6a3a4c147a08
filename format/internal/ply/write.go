package ply

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// rules say what a vertex can hold. Most programs refuse a whole file that has a 64-bit integer, and take
// any colour to run to 255.
var rules = flat.Rules{Normals: [3]string{"nx", "ny", "nz"}, Regroups: true, Color: flat.ByteColor, Spell: flat.Word}

// typeNames are the original ones, but for uint16: Open3D's tensor reader skips a property of type ushort.
var typeNames = map[record.Type]string{
	record.Int8: "char", record.Uint8: "uchar", record.Int16: "short", record.Uint16: "uint16",
	record.Int32: "int", record.Uint32: "uint", record.Float32: "float", record.Float64: "double",
}

// Plan plans a binary file. A mesh without triangles gives a cloud.
func Plan(in output.Input) (*output.Plan, error) {
	rows, err := rules.Lay(in)
	if err != nil {
		return nil, err
	}
	rows.Head = func(count int) []byte {
		header := fmt.Appendf(nil, "ply\nformat %s 1.0\ncomment Created by Voxcast%s\nelement vertex %d\n", littleEndian, output.CountPadding(count), count)
		for _, field := range rows.Fields {
			header = fmt.Appendf(header, "property %s %s\n", typeNames[field.Type], field.Name)
		}
		if in.Faces() > 0 {
			index := record.Int32
			if in.Len > math.MaxInt32 {
				index = record.Uint32
			}
			header = fmt.Appendf(header, "element face %d\nproperty list uchar %s vertex_indices\n", in.Faces(), typeNames[index])
		}
		return append(header, "end_header\n"...)
	}
	rows.Finish = func(f *output.File, _ int) error {
		return f.AppendRows(in.Faces(), func(block []byte, triangle int) []byte {
			block = append(block, 3)
			for _, corner := range in.Mesh.Triangles[3*triangle:][:3] {
				block = binary.LittleEndian.AppendUint32(block, corner)
			}
			return block
		})
	}
	return &rows.Plan, nil
}
