// Package gltf reads the geometry of a glTF 2 or GLB scene as one mesh.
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
	root, err := buildScene(s)
	if err != nil {
		return nil, err
	}
	mesh := &table.Table{Rows: int(root.vertices), Strides: []int{0}, Frame: geom.YUpFrame}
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
	return mesh, nil
}

// vertexRows packs each placed vertex's position, colour and normal.
type vertexRows struct {
	walk                       *walk
	wide, hasColor, hasNormals bool

	part         *primitive
	world        transform
	turn         geom.Mat3
	index, count int
}

func (v *vertexRows) fill(row []byte) error {
	for v.index == v.count {
		v.part, v.world = v.walk.next()
		v.turn, v.index, v.count = v.world.forNormals(), 0, v.part.positions.count
	}
	point := v.part.positions.vector(v.index)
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
	color := v.part.colors.color(v.index)
	return geom.Vec3{min(color[0], 1), min(color[1], 1), min(color[2], 1)} // More would pass for another scale.
}

func (v *vertexRows) normal() geom.Vec3 {
	normal := v.part.normals.vector(v.index)
	if v.world.linear == identity.linear {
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
	triangles := make([]uint32, 0, 3*int(root.triangles))
	walk, first := newWalk(root), 0
	for part, world := walk.next(); part != nil && ctx.Err() == nil; part, world = walk.next() {
		mirrored := world.mirrors()
		for i := range part.triangles {
			corners, err := part.triangle(i)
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
