package gltf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// A vertex on its way into a file is three triples of float64.
	pointAt, colorAt, normalAt, recordBytes = 0, 24, 48, 72
	// A triple in the file is float32 values, or a triangle's indices.
	tripleBytes = 12
	// Coordinates that move by less than notableRounding, a tenth of a millimetre in glTF's unit, count as kept.
	notableRounding = 1e-4
)

// model is what a file will hold: one primitive, whose vertices are interleaved.
type model struct {
	frame geom.Frame
	// vertices counts the finite ones, and box is around them. They are stored as float32, less the shift.
	vertices int
	box      geom.Box
	shift    geom.Vec3
	// triangles is empty for points.
	triangles            []uint32
	hasColor, hasNormals bool
}

// Plan plans a GLB of a mesh's triangles or of a cloud's points. Its JSON states their bounds, so all must be seen first.
func Plan(in output.Input) (*output.Plan, error) {
	if err := polygon.CheckDims(in.Schema); err != nil {
		return nil, err
	}
	if !in.Complete {
		return nil, record.ErrMisfit
	}
	normals := slices.IndexFunc(in.Schema.Attributes, flat.IsNormals)
	m := &model{frame: in.Schema.Frame, box: geom.EmptyBox(), hasColor: in.Schema.HasColor(), hasNormals: normals >= 0}
	points := 0
	if err := in.Values(func(piece *geom.Cloud) {
		m.measure(piece, normals)
		points += piece.Len()
	}); err != nil {
		return nil, err
	}
	if !m.hasNormals {
		normals = -1
	}
	plan := &output.Plan{Layout: m.layout(normals), Lost: output.LostAttributes(in.Schema, normals), FiniteOnly: m.vertices < points}
	if in.Mesh != nil {
		m.triangles = finiteTriangles(in.Mesh)
	}
	if plan.FiniteOnly {
		plan.Lost = append(plan.Lost, fmt.Sprintf("the points that are not finite (%d)", points-m.vertices))
	}
	if _, isWide := in.Schema.Points.Data.([]float64); isWide && m.vertices > 0 {
		moved := m.center()
		if moved > notableRounding {
			plan.Lost = append(plan.Lost, output.LostDigits(moved))
		}
		if math.IsInf(moved, 0) {
			return nil, errors.New("the coordinates lie too far apart for glTF's float32; write .ply")
		}
	}
	head, err := m.head()
	plan.Head = func(int) []byte { return head }
	plan.Append = output.Lines(recordBytes, m.appendVertex)
	plan.Finish = func(f *output.File, rows int) error {
		if rows != m.vertices {
			return output.ErrChanged
		}
		return f.Append(record.Bytes(m.triangles))
	}
	return plan, err
}

// measure gives up the normals if one has no direction, since glTF wants each of length 1.
func (m *model) measure(piece *geom.Cloud, normals int) {
	box, finite := piece.Bounds()
	m.box, m.vertices = m.box.Union(box), m.vertices+finite
	if !m.hasNormals {
		return
	}
	values := record.Floats[float64](piece.Attributes[normals].Data)
	for row := 0; row < piece.Len() && m.hasNormals; row++ {
		m.hasNormals = geom.Vec3(values[3*row:]).Unit().IsFinite() || !piece.Point(row).IsFinite()
	}
}

// center shifts each axis that lies far from zero, and returns the most that float32 then moves a coordinate.
func (m *model) center() (moved float64) {
	for axis, middle := range m.box.Center() {
		if math.Abs(middle) > max(m.box.Size()[axis], 16) {
			m.shift[axis] = math.Round(middle)
		}
		farthest := float32(max(m.box.Max[axis]-m.shift[axis], m.shift[axis]-m.box.Min[axis]))
		if !(farthest < math.MaxFloat32) {
			return math.Inf(1)
		}
		moved = max(moved, float64(math.Nextafter32(farthest, math.MaxFloat32)-farthest)/2)
	}
	return moved
}

// finiteTriangles returns those with finite corners, which it numbers among the finite vertices.
func finiteTriangles(mesh *geom.Mesh) []uint32 {
	kept := mesh.Finite()
	if kept == mesh {
		return mesh.Triangles
	}
	numbers, next := make([]uint32, mesh.Vertices.Len()), uint32(0)
	for row := range numbers {
		if numbers[row] = next; mesh.Vertices.Point(row).IsFinite() {
			next++
		}
	}
	for i, corner := range kept.Triangles {
		kept.Triangles[i] = numbers[corner]
	}
	return kept.Triangles
}

func (m *model) layout(normals int) *record.Layout {
	layout := &record.Layout{Stride: recordBytes}
	add := func(array, offset int) {
		layout.Add(record.Slot{Array: array, Count: 3, Column: record.Column{Type: record.Float64, Offset: offset}})
	}
	add(record.Points, pointAt)
	if m.hasColor {
		add(record.Colors, colorAt)
	}
	if m.hasNormals {
		add(record.FirstAttribute+normals, normalAt)
	}
	return layout
}

func (m *model) appendVertex(to, vertex []byte) []byte {
	triple := func(at int) (v geom.Vec3) {
		for i := range v {
			v[i] = math.Float64frombits(binary.LittleEndian.Uint64(vertex[at+8*i:]))
		}
		return v
	}
	to = appendFloat32s(to, triple(pointAt).Sub(m.shift))
	if m.hasColor {
		shown := triple(colorAt)
		to = appendFloat32s(to, geom.Vec3{toLinear(shown[0]), toLinear(shown[1]), toLinear(shown[2])})
	}
	if m.hasNormals {
		to = appendFloat32s(to, triple(normalAt).Unit())
	}
	return to
}

// toLinear undoes toSRGB.
func toLinear(shown float64) float64 {
	switch {
	case !(shown > 0):
		return 0
	case shown <= 0.04045:
		return shown / 12.92
	}
	return min(1, math.Pow((shown+0.055)/1.055, 2.4))
}
