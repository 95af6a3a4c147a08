package crs

import (
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

// withKeys takes pairs of a key and its value. A float64 goes in the list of doubles.
func withKeys(entries ...any) *geom.Georeference {
	reference := &geom.Georeference{GeoKeys: []uint16{1, 1, 0, uint16(len(entries) / 2)}}
	for i := 0; i < len(entries); i += 2 {
		key := uint16(entries[i].(int))
		if value, ok := entries[i+1].(float64); ok {
			reference.GeoKeys = append(reference.GeoKeys, key, doublesTag, 1, uint16(len(reference.GeoDoubles)))
			reference.GeoDoubles = append(reference.GeoDoubles, value)
		} else {
			reference.GeoKeys = append(reference.GeoKeys, key, 0, 1, uint16(entries[i+1].(int)))
		}
	}
	return reference
}

func unitNames(reference *geom.Georeference) string {
	u := UnitsOf(reference)
	return u.Horizontal.Name + "/" + u.Vertical.Name
}

func TestUnitsAreFoundInEveryForm(t *testing.T) {
	const geographic = `GEOGCS["g",UNIT["degree",0.0174532925199433]]`
	for reference, want := range map[*geom.Georeference]string{
		nil:                                     "/",
		withKeys(3072, 2992):                    "foot/",
		withKeys(3072, 2263, 4096, 5703):        "US survey foot/metre",
		withKeys(3072, 26910, 3076, 9002):       "foot/",
		withKeys(3072, 32767, 3076, 9005):       "Clarke's foot/",
		withKeys(2048, 4326, 4099, 9003):        "degree/US survey foot",
		withKeys(1024, 3, 2048, 4326):           "/",
		{WKT: geographic}:                       "degree/",
		{WKT: geographic, Unit: "millimetre"}:   "millimetre/",
		{WKT: `GEODCRS["g",CS[ellipsoidal,2]]`}: "degree/",
		{WKT: `COMPD_CS["c",PROJCS["p",` + geographic + `,UNIT["Foot_US",0.3048006096]],VERT_CS["v",UNIT["m",1]]]`}:         "US survey foot/metre",
		{WKT: `PROJCRS["p",CONVERSION["c",PARAMETER["e",1,LENGTHUNIT["metre",1]]],AXIS["x",east,LENGTHUNIT["ft",0.3048]]]`}: "foot/",
		{WKT: `PROJCS["p",VERTCS["v",UNIT["US survey foot",1.0]]]`}:                                                         "/US survey foot",
	} {
		if got := unitNames(reference); got != want {
			t.Errorf("%+v has the units %s, want %s", reference, got, want)
		}
	}
}

func TestKeysBecomeText(t *testing.T) {
	for reference, wanted := range map[*geom.Georeference][]string{
		withKeys(3072, 26910):                                   {`PROJCS["NAD83 / UTM zone 10N",GEOGCS["NAD83",DATUM[`, `"central_meridian",-123]`, `"EPSG","26910"]]`},
		withKeys(3072, 26910, 3076, 9002):                       {`"false_easting",1640419.9475`, `UNIT["foot",0.3048`, `NORTH]]`},
		withKeys(3072, 2992, 4096, 5103, 4099, 9002):            {`COMPD_CS[`, `"EPSG","2992"]],VERT_CS[`, `"EPSG","5103"]],UNIT["foot"`},
		withKeys(1024, 1, 2048, 4269, 3072, 32767, 3074, 16111): {`GEOGCS["NAD83"`, `"central_meridian",-117]`, `"false_northing",10000000]`},
		withKeys(1024, 2, 2057, 6378137.0, 2059, 298.25):        {`GEOGCS[`, `SPHEROID["unknown",6378137,298.25]`},
		withKeys(1024, 1, 2050, 6152, 3075, 8, 3078, 43.0, 3084, -120.5, 3086, 7.0): {
			`"EPSG","6152"]`, `"standard_parallel_1",43]`, `"central_meridian",-120.5]`, `"false_easting",7]`,
		},
	} {
		text, isWhole := TextOfKeys(reference)
		for _, want := range wanted {
			if !strings.Contains(text, want) || !isWhole {
				t.Errorf("%v gave %s, which lacks %s or is not whole", reference.GeoKeys, text, want)
			}
		}
	}
	if text, isWhole := TextOfKeys(withKeys(1024, 1, 2048, 4269, 3075, 99, 3076, 9002)); isWhole || unitNames(&geom.Georeference{WKT: text}) != "foot/" {
		t.Errorf("an unknown projection gave %s, whole: %v", text, isWhole)
	}
}

func TestScalingToAnotherUnitIsStated(t *testing.T) {
	mixed := withKeys(3072, 2992, 4096, 5703)
	asText, _ := TextOfKeys(mixed)
	for _, reference := range []*geom.Georeference{mixed, {WKT: asText}} {
		if same, dropped := Rescaled(reference, 1.00002, 1.00002); same != reference || dropped != "" {
			t.Errorf("a site's scale factor gave %+v", same)
		}
		if got, dropped := Rescaled(reference, 0.3048, 1); unitNames(got) != "metre/metre" || Of(got).IsStated() || dropped == "" {
			t.Errorf("metres gave %+v", got)
		}
		got, _ := Rescaled(reference, 1, 1/0.3048)
		if got.HeightUnit = ""; UnitsOf(got).AreMixed() || Of(got).facts[horizontal] != "2992" {
			t.Errorf("heights in feet gave %+v", got)
		}
	}
}

func FuzzSystems(f *testing.F) {
	f.Add(TextOfCode(5498), uint16(3072), uint16(2992))
	f.Fuzz(func(t *testing.T, text string, key, value uint16) {
		reference := withKeys(1024, 1, 2048, 4269, int(key), int(value))
		if made, _ := TextOfKeys(reference); parse(made) == nil {
			t.Errorf("the keys gave %q", made)
		}
		reference.WKT = text
		if !Of(reference).Equal(Of(reference)) {
			t.Error("a system differs from itself")
		}
		Rescaled(reference, 1, 0.3048)
	})
}
