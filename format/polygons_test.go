package format_test

import (
	"io"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/format/internal/geojson"
	"github.com/voxcast/voxcast/geom"
)

const (
	triangleRings = `[[[0,0,9],[4,0,9],[0,4.5,9],[0,0,9]],[[1,1],[2,1],[1,2]]]`
	triangleJSON  = `{"type":"Polygon","coordinates":` + triangleRings + `}`
	featuresJSON  = `{"type":"FeatureCollection","crs":{"type":"name"},"features":[{"type":"Feature","geometry":null},
		{"type":"Feature","properties":{"type":7},"geometry":{"type":"GeometryCollection","geometries":[` + triangleJSON + `]}},
		{"type":"Feature","geometry":{"coordinates":[` + triangleRings + `,[]],"type":"MultiPolygon"}}]}`
)

func TestReadPolygons(t *testing.T) {
	triangle := geom.Polygon{{{0, 0}, {4, 0}, {0, 4.5}, {0, 0}}, {{1, 1}, {2, 1}, {1, 2}}}
	for content, want := range map[string][]geom.Polygon{"\ufeff" + triangleJSON: {triangle}, featuresJSON: {triangle, triangle}} {
		got, err := format.ReadPolygons(save(t, content))
		check(t, err)
		equal(t, got, want)
	}
	for content, cause := range map[string]string{
		`{"type":"FeatureCollection","features":[{"type":"Feature","geometry":{"type":"LineString"}}]}`: `feature 1: the type "LineString" is not a polygon`,
		`{"type":"FeatureCollection","features":[]}`:                                                    "there is no polygon",
		`{"type":"Polygon","coordinates":[[0,0],[1,0],[1,1]]}`:                                          "a list of rings",
		`{"type":"Polygon","coordinates":[[[0,0],[1,null],[1,1]]]}`:                                     "vertex 2 of ring 1 lacks",
		`{"type":"Polygon","coordinates":[[[0,0],[1,0],[0,0]]]}`:                                        "at least 3 vertices",
		`{"type":"Polygon","coordinates":[[[0,0],[1,0],[0,1e31]]]}`:                                     "within ±1e30",
		`{"rings":[]}`: `no "type"`, "{\n\"type\":": "line 2 is not valid JSON",
	} {
		path := save(t, content)
		_, err := format.ReadPolygons(path)
		wantError(t, err, path, cause)
	}
}

func FuzzGeoJSON(f *testing.F) {
	fuzz(f, func(t *testing.T, content *io.SectionReader) error {
		polygons, err := geojson.Read(content)
		for _, polygon := range polygons {
			check(t, polygon.Validate())
		}
		return err
	}, triangleJSON, featuresJSON)
}
