package crs

import (
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestSystemsAreComparedByTheirFacts(t *testing.T) {
	keys := func(entries ...uint16) geom.Georeference {
		directory := []uint16{1, 1, 0, uint16(len(entries) / 2)}
		for i := 0; i < len(entries); i += 2 {
			directory = append(directory, entries[i], 0, 1, entries[i+1])
		}
		return geom.Georeference{GeoKeys: directory}
	}
	text := func(wkt string) geom.Georeference { return geom.Georeference{WKT: wkt} }
	const base = `GEOGCS["g",DATUM["d",SPHEROID["s",6378137,298.257222101]],AUTHORITY["EPSG","4269"]]`
	const zone10 = `PROJCS["10 [N]",` + base + `,PARAMETER["central_meridian",-123],UNIT["metre",1,AUTHORITY["EPSG","9001"]],AUTHORITY["EPSG","26910"]]`
	uncoded := func(meridian string) geom.Georeference {
		return text(`PROJCS["p", ` + base + `, PARAMETER["Central_Meridian", ` + meridian + `], PARAMETER["False_Northing", 0.0]]`)
	}
	const same, different, unknown = "same", "different", "unknown"
	for name, c := range map[string]struct {
		a, b geom.Georeference
		want string
	}{
		"keys and text":        {keys(3072, 26910, 2048, 4269), text(zone10), same},
		"both versions":        {text(`PROJCRS["p",BASEGEOGCRS["g",ID["EPSG",4269]],ID["EPSG",26910]]`), text(zone10), same},
		"a height in one":      {text(`COMPD_CS["c",` + zone10 + `,VERT_CS["v",AUTHORITY["EPSG","5703"]]]`), keys(3072, 26910), same},
		"spelling":             {uncoded("-123"), uncoded("-123.000"), same},
		"zones":                {keys(3072, 26911), text(zone10), different},
		"zones without a code": {uncoded("-117"), text(zone10), different},
		"degrees and metres":   {text(base), text(zone10), different},
		"heights":              {text(`COMPD_CS["c",` + zone10 + `,VERT_CS["v",AUTHORITY["EPSG","5703"]]]`), keys(3072, 26910, 4096, 5702), different},
		"feet":                 {keys(3072, 26910, 3076, 9001), keys(3072, 26910, 3076, 9002), different},
		"own projections":      {keys(3072, 32767, 3074, 16010), keys(3072, 32767, 3074, 16011), different},
		"nothing in common":    {uncoded("-123"), keys(3072, 26910), unknown},
		"local systems":        {text(`LOCAL_CS["quarry"]`), text(`LOCAL_CS["dam"]`), unknown},
	} {
		a, b, got := Of(&c.a), Of(&c.b), unknown
		if _, _, differ := a.Difference(b); differ {
			got = different
		} else if a.Matches(b) {
			got = same
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s, of %v and %v", name, got, c.want, a, b)
		}
	}
}
