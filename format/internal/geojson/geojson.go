// Package geojson reads the polygons of a GeoJSON file.
package geojson

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
)

const (
	maxBytes = 64 << 20
	remedy   = "save a Polygon, a MultiPolygon, or features that have them, as GeoJSON"
)

// object is a geometry, a feature or a collection. A feature without a place has a nil geometry.
type object struct {
	Type        string          `json:"type"`
	Coordinates json.RawMessage `json:"coordinates"`
	Geometry    *object         `json:"geometry"`
	Geometries  []*object       `json:"geometries"`
	Features    []*object       `json:"features"`
}

// rings holds positions, in which a null stays nil.
type rings [][][]*float64

// Read reads all polygons. Any other geometry is an error, since it would be left out unseen.
func Read(file *io.SectionReader) ([]geom.Polygon, error) {
	if file.Size() > maxBytes {
		return nil, fmt.Errorf("the file has %d bytes, and the limit for polygons is %d MiB; simplify them", file.Size(), maxBytes>>20)
	}
	data, err := io.ReadAll(text.Decode(file))
	if err != nil {
		return nil, err
	}
	var top object
	if err := json.Unmarshal(data, &top); err != nil {
		return nil, fmt.Errorf("%s; %s", text.DescribeJSON(err, data), remedy)
	}
	polygons, err := top.appendTo(nil)
	if err == nil && len(polygons) == 0 {
		return nil, errors.New("there is no polygon; " + remedy)
	}
	return polygons, err
}

func (o *object) appendTo(polygons []geom.Polygon) ([]geom.Polygon, error) {
	if o == nil {
		return polygons, nil
	}
	switch o.Type {
	case "Polygon":
		all := make([]rings, 1)
		if json.Unmarshal(o.Coordinates, &all[0]) != nil {
			return nil, errors.New("a Polygon's coordinates must be a list of rings of numbers, as in [[[0,0],[1,0],[1,1],[0,0]]]")
		}
		return appendPolygons(polygons, all)
	case "MultiPolygon":
		var all []rings
		if json.Unmarshal(o.Coordinates, &all) != nil {
			return nil, errors.New("a MultiPolygon's coordinates must be a list of polygons, as in [[[[0,0],[1,0],[1,1],[0,0]]]]")
		}
		return appendPolygons(polygons, all)
	case "Feature":
		return o.Geometry.appendTo(polygons)
	case "FeatureCollection":
		return appendMembers(polygons, "feature", o.Features)
	case "GeometryCollection":
		return appendMembers(polygons, "geometry", o.Geometries)
	case "":
		return nil, errors.New(`an object has no "type"; ` + remedy)
	}
	return nil, fmt.Errorf("the type %.40q is not a polygon; %s", o.Type, remedy)
}

func appendMembers(polygons []geom.Polygon, noun string, members []*object) (_ []geom.Polygon, err error) {
	for i, member := range members {
		if polygons, err = member.appendTo(polygons); err != nil {
			return nil, fmt.Errorf("%s %d: %w", noun, i+1, err)
		}
	}
	return polygons, nil
}

func appendPolygons(polygons []geom.Polygon, all []rings) ([]geom.Polygon, error) {
	for _, own := range all {
		if len(own) == 0 { // That is how an empty geometry is written.
			continue
		}
		polygon := make(geom.Polygon, len(own))
		for i, ring := range own {
			for k, position := range ring {
				if len(position) < 2 || position[0] == nil || position[1] == nil {
					return nil, fmt.Errorf("vertex %d of ring %d lacks its x or y", k+1, i+1)
				}
				polygon[i] = append(polygon[i], [2]float64{*position[0], *position[1]})
			}
		}
		if err := polygon.Validate(); err != nil {
			return nil, err
		}
		polygons = append(polygons, polygon)
	}
	return polygons, nil
}
