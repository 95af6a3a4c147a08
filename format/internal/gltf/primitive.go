package gltf

import (
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// The modes between these draw lines.
const (
	pointList     = 0
	triangleList  = 4
	triangleStrip = 5
	triangleFan   = 6
)

// primitive is a part of a mesh. All but its positions may be nil.
type primitive struct {
	positions, normals, colors, indices *accessor
	mode                                whole
	triangles, points                   int
	// targets and influences are read from spec only if a node uses them.
	spec       primitiveSpec
	targets    []target
	influences []influence
}

// attributes resolves those of the named accessors that are present, and returns the count that they share.
func (s *store) attributes(present map[string]whole, wanted ...attribute) (count int, err error) {
	count = -1
	for _, w := range wanted {
		index, ok := present[w.name]
		if !ok {
			continue
		}
		if *w.to, err = s.accessor(index, w.types...); err != nil {
			return 0, err
		}
		if count >= 0 && (*w.to).count != count {
			return 0, fmt.Errorf("%s has %d elements, but the attributes beside it have %d; export the file again", w.name, (*w.to).count, count)
		}
		count = (*w.to).count
	}
	return count, nil
}

type attribute struct {
	name  string
	to    **accessor
	types []string
}

var vec3, vec4, vec3Or4 = []string{"VEC3"}, []string{"VEC4"}, []string{"VEC3", "VEC4"}

// primitive returns nil for one that has no positions, which the specification says to skip.
func (s *store) primitive(spec primitiveSpec) (*primitive, error) {
	p := &primitive{mode: triangleList, spec: spec}
	corners, err := s.attributes(spec.Attributes,
		attribute{"POSITION", &p.positions, vec3}, attribute{"NORMAL", &p.normals, vec3}, attribute{"COLOR_0", &p.colors, vec3Or4})
	if err != nil || p.positions == nil {
		return nil, err
	}
	if spec.Indices != nil {
		if p.indices, err = s.accessor(*spec.Indices, "SCALAR"); err != nil {
			return nil, err
		}
		if !p.indices.component.IsInteger() || p.indices.normalized {
			return nil, errors.New("its indices are not integers; export the file again")
		}
		corners = p.indices.count
	}
	if spec.Mode != nil {
		p.mode = *spec.Mode
	}
	switch {
	case p.mode > triangleFan:
		return nil, fmt.Errorf("%d is not a primitive mode of glTF; export the file again", p.mode)
	case p.mode > triangleList:
		p.triangles = max(0, corners-2)
	case p.mode == triangleList && corners%3 != 0:
		return nil, fmt.Errorf("its %d corners are not whole triangles; export the file again", corners)
	case p.mode == triangleList:
		p.triangles = corners / 3
	case p.mode == pointList:
		p.points = corners
	}
	return p, nil
}

func (p *primitive) census() census {
	return census{
		placements: 1, vertices: float64(p.positions.count), triangles: float64(p.triangles), points: float64(p.points),
		hasColor: p.colors != nil, lacksNormals: p.normals == nil,
		hasAlpha: p.colors != nil && p.colors.width == 4, hasLines: p.mode > pointList && p.mode < triangleList,
		needsFloat64: p.positions.normalized || p.positions.component == record.Uint32,
	}
}

// triangle returns the vertices of triangle i, in the order that the specification gives for the mode.
func (p *primitive) triangle(i int) (corners [3]int, err error) {
	switch p.mode {
	case triangleStrip:
		corners = [3]int{i, i + 1 + i%2, i + 2 - i%2}
	case triangleFan:
		corners = [3]int{i + 1, i + 2, 0}
	default:
		corners = [3]int{3 * i, 3*i + 1, 3*i + 2}
	}
	for k := 0; k < 3 && err == nil; k++ {
		corners[k], err = p.vertex(corners[k])
	}
	return corners, err
}

// vertex returns the one that is drawn at place i.
func (p *primitive) vertex(i int) (int, error) {
	if p.indices == nil {
		return i, nil
	}
	if i = int(p.indices.at(i, 0)); i < 0 || i >= p.positions.count {
		return 0, fmt.Errorf("a triangle or point uses vertex %d, but its primitive has %d, counted from 0; export the file again", i, p.positions.count)
	}
	return i, nil
}

// zeroTail returns the length of a long run of zeros that ends the indices, positions or normals, or else 0.
func (p *primitive) zeroTail() int {
	if run := p.indices.zeroTail() / 3; run > 0 && table.IsLongRun(run, p.indices.count/3) {
		return 3 * run
	}
	if run := max(p.positions.zeroTail(), p.normals.zeroTail()); table.IsLongRun(run, p.positions.count) {
		return run
	}
	return 0
}
