package crs

import (
	"reflect"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

const arcGISText = `PROJCS["Site",GEOGCS["GCS_WGS_1984"],UNIT["Foot",0.3048]],VERTCS["NAVD_1988",VDATUM["North_American_Vertical_Datum_1988"],UNIT["Meter",1.0]]`

func TestKeysForGeoTIFF(t *testing.T) {
	compound := `COMPD_CS["both",` + TextOfCode(2992) + "," + TextOfCode(5703) + "]"
	const names = "NAD83 / Oregon GIC Lambert (ft) + NAVD88 height"
	inMetres := strings.Replace(TextOfCode(2992), `UNIT["foot",0.3048`, `UNIT["metre",1`, 1)
	for name, test := range map[string]struct {
		reference geom.Georeference
		want      directory
	}{
		"a code":   {geom.Georeference{WKT: TextOfCode(2992)}, directory{modelKey: projectedModel, projectedKey: 2992}},
		"degrees":  {geom.Georeference{WKT: TextOfCode(4326)}, directory{modelKey: geographicModel, geographicKey: 4326}},
		"compound": {geom.Georeference{WKT: compound}, directory{modelKey: projectedModel, citationKey: names, projectedKey: 2992, verticalKey: 5703}},
		"heights that are not in their code's unit": {
			geom.Georeference{GeoKeys: []uint16{1, 1, 0, 3, projectedKey, 0, 1, 2992, verticalKey, 0, 1, 5703, verticalUnitKey, 0, 1, 9002}},
			directory{
				modelKey: projectedModel, citationKey: names, projectedKey: 2992,
				verticalKey: userDefined, verticalCitationKey: "NAVD88 height", verticalDatumKey: 5103, verticalUnitKey: 9002,
			},
		},
		"padded keys in no order, without a model": {
			geom.Georeference{GeoKeys: []uint16{1, 1, 0, 9, projectedKey, 0, 1, 32610, rasterKey, 0, 1, 2, geographicKey, 0, 1, 4269, unitKey, 0, 1, 0, 0, 0, 0, 0, 7}},
			directory{modelKey: projectedModel, projectedKey: 32610},
		},
		"keys of a projection": {
			geom.Georeference{GeoKeys: []uint16{1, 1, 0, 4, modelKey, 0, 1, 1, methodKey, 0, 1, 3, 3082, doublesTag, 1, 1, 3083, doublesTag, 1, 2}, GeoDoubles: []float64{0, 500}},
			directory{modelKey: projectedModel, projectedKey: userDefined, methodKey: 3, 3082: []float64{500}},
		},
		"a text that contradicts its code": {geom.Georeference{WKT: inMetres}, directory{modelKey: userDefined, projectedCitationKey: textPrefix + inMetres}},
		"no code":                          {geom.Georeference{WKT: arcGISText}, directory{modelKey: userDefined, projectedCitationKey: textPrefix + `COMPD_CS["Site + NAVD_1988",` + arcGISText + "]"}},
		"a unit alone":                     {geom.Georeference{Unit: "foot"}, directory{modelKey: userDefined, projectedCitationKey: textPrefix + `LOCAL_CS["unknown",UNIT["foot",0.3048,AUTHORITY["EPSG","9002"]]]`}},
	} {
		test.want[rasterKey] = pixelIsArea
		if got, isWhole := ForGeoTIFF(&test.reference); !isWhole || !reflect.DeepEqual(got, test.want.encode()) {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, isWhole, test.want.encode())
		}
	}
	if got, isWhole := ForGeoTIFF(nil); got != nil || !isWhole {
		t.Errorf("no system gives %v, %v", got, isWhole)
	}
	if got, isWhole := ForGeoTIFF(&geom.Georeference{WKT: `PROJCS["` + strings.Repeat("x", longestCitation) + `"]`}); got != nil || isWhole {
		t.Errorf("too long a text gives %v, %v", got, isWhole)
	}
}

func TestHeightsAfterTheSystemHaveTheirUnit(t *testing.T) {
	if units := UnitsOf(&geom.Georeference{WKT: arcGISText}); units.Vertical != Metre || rounded(units.HeightScale()) != rounded(1/0.3048) {
		t.Errorf("got %v, with the scale %g", units, units.HeightScale())
	}
}
