package format_test

import (
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

const (
	squareOFFBody = "500000.005 0 0\n500001.005 0 0 # a corner\n500001.005 1 0\n500000.005 1 0\n# faces\n4 0 1 2 3 0.5 0.5 0 1\n3 0 2 1 7\n"
	squareOFF     = "OFF\n4 2 0\n" + squareOFFBody
)

func TestOFFHeadersInEveryForm(t *testing.T) {
	want := &geom.Mesh{
		Vertices:  *geom.NewCloud([]float64{500000.005, 0, 0, 500001.005, 0, 0, 500001.005, 1, 0, 500000.005, 1, 0}),
		Triangles: []uint32{0, 1, 2, 0, 2, 3, 0, 2, 1},
	}
	for _, header := range []string{"OFF\n4 2 0\n", "OFF4 2 0\n", "\t OFF 4 2 5 # counts\n", "# made by hand\noff # keyword\n# counts\n\n4 2\n"} {
		equal(t, meshOf(t, header+squareOFFBody), want)
	}
	equal(t, meshNamed(t, "a.off", "4 2 0\n"+squareOFFBody), want)
	equal(t, meshOf(t, strings.Replace(squareOFF, "3 0 2 1", "3.0e+00 0.0e+00 2.0e+00 1.0e+00", 1)), want)
	wantSameWhenResaved(t, "a.off", squareOFF)
}

func TestOFFColorsAndNormals(t *testing.T) {
	color, normals := []float32{1, 0, 0.2}, []geom.NamedArray{named("normals", []float64{0, 0, -1}, 1, 3)}
	for content, want := range map[string]geom.Cloud{
		"COFF 1 0 0\n1 2 3 255 0 51 255":             {Colors: color, Omitted: []string{"the colours' alpha"}},
		"COFF 1 0 0\n1 2 3 1 0 0.2":                  {Colors: color},
		"COFF 1 0 0\n1 2 3 17":                       {},
		"STCOFF 1 0 0\n1 2 3 17 0.5 0.5":             {},
		"NOFF 1 0 0\n1 2 3 0 0 -1":                   {Attributes: normals},
		"STCNOFF 1 0 0\n1 2 3 0 0 -1 1 0 0.2 1 .5 1": {Colors: color, Attributes: normals, Omitted: []string{"the colours' alpha"}},
	} {
		want.Points = geom.NewArray([]float64{1, 2, 3}, 1, 3)
		equal(t, cloudOf(t, content), want)
	}
}

func TestOFFRefusals(t *testing.T) {
	wantRefusalsAs(t, "a.off", map[string]string{
		"promises 4000000000 vertices":            "OFF\n4000000000 2 0\n" + squareOFFBody,
		"promises 2000000000 faces":               "OFF\n4 2000000000 0\n" + squareOFFBody,
		"promises more faces":                     "OFF\n4 3 0\n" + squareOFFBody,
		"more rows than the header counts":        "OFF\n4 1 0\n" + squareOFFBody,
		"line 6: a face starts with its number":   "OFF\n3 2 0\n" + squareOFFBody,
		"line 8: there are more values":           "OFF\n5 1 0\n" + squareOFFBody,
		"line 2: OFF and the counts":              "OFF\n4,2,0\n" + squareOFFBody,
		"line 3: a vertex needs 6 to 12":          "N" + squareOFF,
		"4OFF, which is not three-dimensional":    "4" + squareOFF,
		"binary OFF":                              "OFF BINARY\n\x00\x00\x00\x04",
		"line 9: it uses vertex 4":                strings.Replace(squareOFF, "3 0 2 1", "3 0 2 4", 1),
		"line 9: the face has fewer corners than": strings.TrimSuffix(squareOFF, " 1 7\n"),
	})
}

func TestOFFVerticesAloneStillNoticeMissingFaces(t *testing.T) {
	path := save(t, strings.TrimSuffix(squareOFF, "3 0 2 1 7\n"))
	_, err := open(t, path).Cloud(t.Context())
	wantError(t, err, path, "cut short")
}

func FuzzOFF(f *testing.F) {
	fuzz(f, readSoundMeshNamed("a.off"), squareOFF, "CNOFF1 1 0\n1 2 3 0 0 1 255 0 0 255\n3 0 0 0\n", "OFF\n0 0 0\n")
}

func TestOFFFacesMaySpanLines(t *testing.T) {
	mesh := meshOf(t, "OFF\n4 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n3\n0 1 # a remark\n\n2 255 0 0\n3 0\n2\n3\n")
	equal(t, mesh.Triangles, []uint32{0, 1, 2, 0, 2, 3})
}
