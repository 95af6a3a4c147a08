// Package gltf reads the geometry of a glTF 2 or GLB scene as one mesh, and writes a mesh or a cloud as GLB.
package gltf

import (
	"context"
	"encoding/binary"
	"math"
	"regexp"

	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var signature = regexp.MustCompile(`(?s)^(` + glbMagic + `.\x00|\s*\{.*"asset"\s*:\s*\{)`)

// Matches reports whether a file starts as a GLB does, or is JSON that describes its asset early.
func Matches(start []byte) bool { return signature.Match(start) }

// Open loads the buffers and checks the scene. Vertices are placed only as they are read, so instances take no memory.
func Open(input table.Input) (*table.Table, error) {
	s, err := openStore(input)
	if err != nil {
		return nil, err
	}
	frame, isOurs := s.undoUpright()
	b := newBuilder(s)
	root, err := b.scene()
	if err != nil {
		return nil, err
	}
	mesh := &table.Table{Rows: int(root.vertices), Strides: []int{0}, Frame: frame}
	triple := func(t record.Type) []record.Column {
		first := record.Column{Type: t, Offset: mesh.Strides[0]}
		mesh.Strides[0] += 3 * t.Size()
		return first.Repeat(3)
	}
	if root.needsFloat64 {
		mesh.Points = triple(record.Float64)
	} else {
		mesh.Points = triple(record.Float32)
	}
	if root.hasColor {
		mesh.Colors = triple(record.Float32)
	}
	hasNormals := !input.SkipAttributes && !root.lacksNormals && mesh.Rows > 0
	if hasNormals {
		mesh.Attributes = []table.Field{{Name: "normals", Shape: []int{3}, Columns: triple(record.Float32)}}
	}
	mesh.Start = func(context.Context) (table.Pass, error) {
		rows := &vertexRows{walk: newWalk(root), wide: root.needsFloat64, hasColor: root.hasColor, hasNormals: hasNormals}
		return table.Pass{Parts: []table.Fill{polygon.EachRow(mesh.Strides[0], rows.fill)}}, nil
	}
	if root.triangles > 0 {
		mesh.Triangles = func(ctx context.Context, _ *geom.Cloud) ([]uint32, error) { return placeTriangles(ctx, root) }
	}
	if root.points > 0 {
		mesh.Loose = func(ctx context.Context) ([]uint32, error) { return placePoints(ctx, root) }
	}
	if root.hasAlpha {
		mesh.Omitted = append(mesh.Omitted, table.OmittedAlpha)
	}
	if root.hasLines {
		mesh.Omitted = append(mesh.Omitted, polygon.Lines)
	}
	if len(s.Materials) > 1 || len(s.Materials) == 1 && !isOurs {
		mesh.Omitted = append(mesh.Omitted, polygon.Materials)
	}
	if len(s.Animations) > 0 {
		mesh.Omitted = append(mesh.Omitted, "the animations")
	}
	if b.zeros > 0 {
		mesh.WarnOfZeros(b.zeros, "element")
	}
	return mesh, nil
}

// vertexRows packs each placed vertex's position, colour and normal.
type vertexRows struct {
	walk                       *walk
	wide, hasColor, hasNormals bool

	part *placement
	// world and turn are those of the latest vertex.
	world        transform
	turn         geom.Mat3
	index, count int
}

func (v *vertexRows) fill(row []byte) (err error) {
	for v.index == v.count {
		v.part = v.walk.next()
		v.index, v.count = 0, v.part.positions.count
	}
	if v.index == 0 || v.part.isSkinned() {
		if v.world, err = v.part.at(v.index); err != nil {
			return err
		}
		v.turn = v.world.forNormals()
	}
	point := v.part.morphed(v.part.positions.vector(v.index), position, v.index)
	if v.world != identity {
		point = v.world.apply(point)
	}
	row = row[:0]
	if v.wide {
		for _, value := range point {
			row = binary.LittleEndian.AppendUint64(row, math.Float64bits(value))
		}
	} else {
		row = appendFloat32s(row, point)
	}
	if v.hasColor {
		row = appendFloat32s(row, v.color())
	}
	if v.hasNormals {
		appendFloat32s(row, v.normal())
	}
	v.index++
	return nil
}

func (v *vertexRows) color() geom.Vec3 {
	if v.part.colors == nil {
		return geom.Vec3{1, 1, 1}
	}
	linear := v.part.morphed(v.part.colors.color(v.index), color, v.index)
	return geom.Vec3{toSRGB(linear[0]), toSRGB(linear[1]), toSRGB(linear[2])}
}

// toSRGB encodes light as every other format and a screen have it. More than 1 would pass for another scale.
func toSRGB(linear float64) float64 {
	switch {
	case linear >= 1:
		return 1
	case linear <= 0.0031308:
		return 12.92 * linear
	}
	return 1.055*math.Pow(linear, 1/2.4) - 0.055
}

func (v *vertexRows) normal() geom.Vec3 {
	normal := v.part.morphed(v.part.normals.vector(v.index), normal, v.index)
	if v.world.linear == identity.linear && v.part.morphs == nil {
		return normal
	}
	if turned := v.turn.Apply(normal).Unit(); turned.IsFinite() {
		return turned
	}
	return geom.Vec3{}
}

func appendFloat32s(row []byte, vector geom.Vec3) []byte {
	for _, value := range vector {
		row = binary.LittleEndian.AppendUint32(row, math.Float32bits(float32(value)))
	}
	return row
}

func placeTriangles(ctx context.Context, root *node) ([]uint32, error) {
	if err := table.CheckTriangles(int(root.triangles)); err != nil {
		return nil, err
	}
	triangles := make([]uint32, 0, 3*int(root.triangles))
	walk, first := newWalk(root), 0
	for part := walk.next(); part != nil && ctx.Err() == nil; part = walk.next() {
		mirrored := part.world.mirrors()
		for i := range part.triangles {
			corners, err := part.triangle(i)
			if err == nil && part.isSkinned() {
				var world transform
				world, err = part.at(corners[0])
				mirrored = world.mirrors()
			}
			if err != nil {
				return nil, err
			}
			if mirrored { // A mirror would turn the surface inside out.
				corners[1], corners[2] = corners[2], corners[1]
			}
			triangles = append(triangles, uint32(first+corners[0]), uint32(first+corners[1]), uint32(first+corners[2]))
		}
		first += part.positions.count
	}
	return triangles, ctx.Err()
}

func placePoints(ctx context.Context, root *node) ([]uint32, error) {
	points := make([]uint32, 0, int(root.points))
	walk, first := newWalk(root), 0
	for part := walk.next(); part != nil && ctx.Err() == nil; part = walk.next() {
		for i := range part.points {
			vertex, err := part.vertex(i)
			if err != nil {
				return nil, err
			}
			points = append(points, uint32(first+vertex))
		}
		first += part.positions.count
	}
	return points, ctx.Err()
}
