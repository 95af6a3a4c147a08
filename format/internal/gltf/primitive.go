package gltf

import (
	"errors"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/record"
)

// The modes below these draw points and lines.
const (
	triangleList  = 4
	triangleStrip = 5
	triangleFan   = 6
)

// primitive is a part of a mesh. All but its positions may be nil.
type primitive struct {
	positions, normals, colors, indices *accessor
	mode                                whole
	triangles                           int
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

var vec3 = []string{"VEC3"}

// primitive returns nil for one that has no positions, which the specification says to skip.
func (s *store) primitive(spec primitiveSpec) (*primitive, error) {
	p := &primitive{mode: triangleList}
	corners, err := s.attributes(spec.Attributes,
		attribute{"POSITION", &p.positions, vec3}, attribute{"NORMAL", &p.normals, vec3}, attribute{"COLOR_0", &p.colors, []string{"VEC3", "VEC4"}})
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
	}
	return p, nil
}

func (p *primitive) census() census {
	return census{
		placements: 1, vertices: float64(p.positions.count), triangles: float64(p.triangles),
		hasColor: p.colors != nil, lacksNormals: p.normals == nil,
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
	for k := 0; p.indices != nil && k < 3; k++ {
		if corners[k] = int(p.indices.at(corners[k], 0)); corners[k] < 0 || corners[k] >= p.positions.count {
			return corners, fmt.Errorf("a triangle uses vertex %d, but its primitive has %d, counted from 0; export the file again", corners[k], p.positions.count)
		}
	}
	return corners, nil
}
