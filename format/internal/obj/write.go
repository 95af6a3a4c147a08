package obj

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// A vertex on its way into a file is three triples of float64.
const pointAt, colorAt, normalAt, vertexBytes = 0, 24, 48, 72

// Plan plans a file of the vertices, each with its colour and normal, and then the triangles if there are any.
func Plan(in output.Input) (*output.Plan, error) {
	if err := polygon.CheckDims(in.Schema); err != nil {
		return nil, err
	}
	hasColor, normals := in.Schema.HasColor(), slices.IndexFunc(in.Schema.Attributes, flat.IsNormals)
	layout := &record.Layout{Stride: vertexBytes}
	add := func(array, offset int) {
		layout.Add(record.Slot{Array: array, Count: 3, Column: record.Column{Type: record.Float64, Offset: offset}})
	}
	add(record.Points, pointAt)
	if hasColor {
		add(record.Colors, colorAt)
	}
	if normals >= 0 {
		add(record.FirstAttribute+normals, normalAt)
	}
	return &output.Plan{
		Layout: layout,
		Lost:   output.LostAttributes(in.Schema, normals),
		Head:   func(int) []byte { return []byte("# Wavefront OBJ\n") },
		Append: output.Lines(vertexBytes, func(text, vertex []byte) []byte { return appendVertex(text, vertex, hasColor, normals >= 0) }),
		Finish: func(f *output.File, _ int) error {
			return f.AppendRows(in.Faces(), func(text []byte, i int) []byte { return appendFace(text, in.Mesh.Triangles[3*i:][:3], normals >= 0) })
		},
	}, nil
}

func appendVertex(text, vertex []byte, hasColor, hasNormal bool) []byte {
	var values [vertexBytes / 8]float64
	for i := range values {
		values[i] = math.Float64frombits(binary.LittleEndian.Uint64(vertex[8*i:]))
	}
	text = polygon.AppendNumbers(append(text, 'v'), values[pointAt/8:][:3]...)
	if hasColor {
		for _, channel := range values[colorAt/8:][:3] {
			text = strconv.AppendFloat(append(text, ' '), channel, 'f', -1, 32)
		}
	}
	if hasNormal {
		text = polygon.AppendNumbers(append(text, "\nvn"...), values[normalAt/8:][:3]...)
	}
	return append(text, '\n')
}

func appendFace(text []byte, corners []uint32, hasNormals bool) []byte {
	text = append(text, 'f')
	for _, index := range corners {
		text = strconv.AppendInt(append(text, ' '), int64(index)+1, 10)
		if hasNormals {
			text = strconv.AppendInt(append(text, "//"...), int64(index)+1, 10)
		}
	}
	return append(text, '\n')
}
