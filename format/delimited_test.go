package format_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

const (
	surveyRows = "500000.01,5000000.125,-1.5\n500001.02,5000001.25,12.345\n"
	surveyCSV  = "x,y,z\n" + surveyRows
)

var surveyPoints = []float64{500000.01, 5000000.125, -1.5, 500001.02, 5000001.25, 12.345}

func respell(content string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(content)
}

// surveySpellings are the same two points as people and programs save them.
func surveySpellings(t testing.TB) map[string]string {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(respell(surveyCSV, ",", "\t", "\n", "\r\n"))
	check(t, err)
	spaced := respell(surveyRows, ",", " ")
	first, second, _ := strings.Cut(spaced, "\n")
	return map[string]string{
		"clean":                      surveyCSV,
		"no header":                  surveyRows,
		"no last line end":           strings.TrimSpace(surveyCSV),
		"spaces":                     spaced,
		"aligned":                    "  " + respell(surveyRows, ",", " \t  "),
		"tabs":                       respell(surveyCSV, ",", "\t"),
		"doubled tabs":               "x\ty\tz\n" + respell(surveyRows, ",", "\t\t"),
		"bars":                       respell(surveyCSV, ",", " | "),
		"comma and space":            respell(surveyCSV, ",", ", "),
		"semicolons":                 respell(surveyCSV, ",", ";"),
		"semicolons, decimal commas": "sep=;\n" + respell(surveyCSV, ",", ";", ".", ","),
		"spaces, decimal commas":     respell(surveyRows, ",", " ", ".", ","),
		"quoted decimal commas":      "x,y,z\n\"500000,01\",\"5000000,125\",\"-1,5\"\n\"500001,02\",\"5000001,25\",\"12,345\"\n",
		"English thousands":          "x,y,z\n\"500,000.01\",\"5,000,000.125\",-1.5\n\"500,001.02\",\"5,000,001.25\",12.345\n",
		"German thousands":           "500.000,01;5.000.000,125;-1,5\n500.001,02;5.000.001,25;12,345\n",
		"French thousands":           "500 000,01\t5\u202f000\u202f000,125\t−1,5\n500 001,02\t5 000 001,25\t12,345\n",
		"exponents":                  "5.0000001e5 +5.000000125E+06 -15e-1\n" + second,
		"mark and CRLF":              "\ufeff" + respell(surveyCSV, "\n", "\r\n") + "\x1a",
		"CR":                         respell(surveyCSV, "\n", "\r"),
		"UTF-16":                     utf16,
		"quoted":                     `"` + strings.TrimSuffix(respell(surveyCSV, ",", `","`, "\n", "\"\n\""), `"`),
		"trailing separators":        respell(surveyCSV, "\n", ",,\n"),
		"leading empty column":       "," + respell(surveyRows, "\n", "\n,"),
		"blank rows":                 "\n,,\n" + respell(surveyCSV, "\n", "\n\n,,\n \n"),
		"title":                      "Bridge survey,,\nExported 25 12 2026,,\n2026\n" + surveyCSV,
		"title without a header":     "Survey of bridge\nScan 1 of 2\n" + spaced,
		"title that names the axes":  "X Y Z export\n" + surveyCSV,
		"comments":                   "# x y z in metres\n% by \"us\n" + first + " # first\n// 1 2 3\n" + second,
		"quoted comment":             "x,y,z\n\"# 1, 2, 3\",,\n" + surveyRows,
		"title about the axes":       "Points as x y z in metres\n" + spaced,
		"units row":                  "x,y,z\nm,m,m\n" + surveyRows,
		"units in brackets":          "X [m] Y [m] Z (m)\n" + spaced,
		"CloudCompare":               "//X Y Z\n2\n" + spaced,
		"ParaView":                   `"Points:0","Points:1","Points:2"` + "\n" + surveyRows,
		"affixes":                    "pos_x,Y Coordinate,z_m\n" + surveyRows,
		"NumPy, reordered":           "# z x y\n-1.5 500000.01 5000000.125\n12.345 500001.02 5000001.25\n",
		"surveyor's names":           "Name,NORTHING,Easting,Elev.,Note\n#1,5000000.125,500000.01,-1.5,12\" pipe\nP 2,5000001.25,500001.02,12.345,\"a, \"\"b\"\"\nc\"\n",
		"Latin-1 text":               "x,y,z,note\n" + respell(surveyRows, "\n", ",B\xe4ume\n"),
		"names and descriptions":     "A " + first + " oak\nB " + respell(second, "\n", " elm\n"),
		"descriptions with spaces":   first + " old oak 3\n" + respell(second, "\n", " elm\n"),
		"joined files":               "x y z\n" + first + "\n\ufeffx y z\n" + second,
		"count":                      "2\n" + spaced,
		"several scans":              "0\n1\n" + first + "\n1\n" + second,
		"count one short":            "2\n" + spaced + "7 8 9\n",
	}
}

func textCloud(t *testing.T, name, content string) geom.Cloud {
	t.Helper()
	mesh, err := load(t, saveAs(t, name, content))
	check(t, err)
	return mesh.Vertices
}

func TestTextCloudsAsPeopleSaveThem(t *testing.T) {
	for name, content := range surveySpellings(t) {
		t.Run(name, func(t *testing.T) {
			got := textCloud(t, "scan.TXT", content)
			got.Attributes, got.Georeference = slices.DeleteFunc(got.Attributes, func(a geom.NamedArray) bool { return a.Role == geom.TextRole }), nil
			equal(t, got, geom.Cloud{Points: geom.NewArray(surveyPoints, 2, 3)})
		})
	}
}

func TestTextWithoutPoints(t *testing.T) {
	for _, content := range []string{"x,y,z\n", "0\n"} {
		equal(t, textCloud(t, "scan.pts", content).Points.Shape, []int{0, 3})
	}
}

func TestTextNumbersThatNeedTheirFile(t *testing.T) {
	for content, want := range map[string][]float64{
		"1,234;2,345;3,456\n":         {1.234, 2.345, 3.456},
		"1.234;2.345;3.456\n":         {1.234, 2.345, 3.456},
		"1,234 2,345 0,456\n":         {1.234, 2.345, 0.456},
		"1.234;2.345,5;3\n":           {1234, 2345.5, 3},
		"\"1,234\",\"2,345.5\",3\n":   {1234, 2345.5, 3},
		"nan -inf 0.1234567890123456": {math.NaN(), math.Inf(-1), 0.1234567890123456},
	} {
		equal(t, textCloud(t, "scan.csv", content).Points, geom.NewArray(want, 1, 3))
	}
}

func TestTextAttributes(t *testing.T) {
	content := "\tBlue\tGreen\tRed\tZ\tY\tX\tIntensity\tLabel\tNx\tNy\tNz\tKind\tDip (°)\tDip (°)\n" +
		"0\t0\t51\t255\t3\t2\t1\t0,5\t7,0\t0\t0\t1\toak\t\t1\n" +
		"1\t255\t0\t0\t6\t5\t4\tN/A\t9\t1\t0\t0\t\t30\t2\n"
	want := geom.Cloud{
		Points: geom.NewArray([]float64{1, 2, 3, 4, 5, 6}, 2, 3),
		Colors: []float32{1, 0.2, 0, 0, 0, 1},
		Attributes: []geom.NamedArray{
			named("normals", []float64{0, 0, 1, 1, 0, 0}, 2, 3), named("column_1", []float64{0, 1}, 2),
			named("intensity", []float64{0.5, math.NaN()}, 2), named("labels", []int32{7, 9}, 2),
			named("Dip (°)", []float64{math.NaN(), 30}, 2), named("Dip (°)_column_15", []float64{1, 2}, 2),
			words("Kind", "oak", ""),
		},
	}
	equal(t, textCloud(t, "scan.tsv", content), want)

	file, err := format.Open(t.Context(), saveAs(t, "scan.tsv", content), format.Options{SkipAttributes: true})
	check(t, err)
	got, err := file.Cloud(t.Context())
	check(t, errors.Join(err, file.Close()))
	want.Attributes = nil
	equal(t, *got, want)
}

func TestAPlainCoordinateOutranksItsKin(t *testing.T) {
	cloud := textCloud(t, "scan.csv", "pos_x,Easting,Northing,Height,x,y,z\n9,9,9,9,1,2,3\n")
	equal(t, cloud.Point(0), geom.Vec3{1, 2, 3})
}

func TestTextColumnsWithoutAHeader(t *testing.T) {
	for _, c := range []struct{ extension, extras, want string }{
		{".xyz", "0.5", "intensity"},
		{".xyz", "255 51 0", "colour"},
		{".xyz", "65535 13107 0", "colour"},
		{".xyz", "0.6 0 -0.8", "normals"},
		{".xyzn", "255 51 0", "normals"},
		{".xyzrgb", "1 0.2 0", "colour"},
		{".pts", "7 255 51 0", "colour intensity"},
		{".pts", "255 51 0 0.5", "colour column_7"},
		{".txt", "-1035 255 51 0", "colour intensity"},
		{".txt", "255 51 0 0.5", "colour column_7"},
		{".txt", "255 51 0 7", "colour column_7"},
		{".txt", "255.0 51.0 0.0 7.0", "colour column_7"},
		{".txt", "255.000 51.000 0.000 7.000", "colour column_7"},
		{".txt", "2.550e+02 5.100e+01 0.000e+00 7.000e+00", "colour column_7"},
		{".txt", "255 51 0 7 12", "colour column_7 column_8"},
		{".txt", "1200 1 300 2", "column_4 column_5 column_6 column_7"},
		{".txt", "255 51 0 0.6 0.64 -0.48", "colour normals"},
	} {
		cloud := textCloud(t, "scan"+c.extension, "1.5 2 3 "+c.extras)
		var got []string
		if len(cloud.Colors) > 0 {
			got = append(got, "colour")
			equal(t, cloud.Colors, []float32{1, 0.2, 0})
		}
		for _, attribute := range cloud.Attributes {
			got = append(got, attribute.Name)
		}
		equal(t, c.extras+": "+strings.Join(got, " "), c.extras+": "+c.want)
	}
}

func TestDoubtfulTextIsRefusedWithItsLine(t *testing.T) {
	many := strings.Repeat("1.5;2;3;4\n", 3000)
	wantRefusalsAs(t, "scan.csv", map[string]string{
		`line 1: "1,234" in column 1 ("x") is ambiguous`:        "1,234\t2,345\t3,456\n",
		`line 3: "1.234" in column 2 ("y") is ambiguous`:        "x;y;z\n1,5;2;3\n1;1.234;3\n",
		`line 3001: "1,234" in column 3 ("z") is ambiguous`:     many + "1;2;1,234;4\n",
		"line 2: there are 6 values, but line 1 names 3":        "x,y,z\n1,5,2,5,3,5\n",
		"line 1: commas may both mark decimals":                 "500000,01,5000000,125,12,345\n",
		"line 1: the first column may number the points":        "1,5000.5,4000.5,10.5,oak\n2,5001.5,4001.5,10.5,elm\n",
		`line 3: "B2" in column 1`:                              "Site\n1 5.5 4.5 1.5\nB2 5.5 4.5 1.5\n",
		`line 1: none of the columns "a, b, c" is x`:            "a,b,c\n1,2,3\n",
		`line 1: none of the columns "x, y, intensity" is z`:    "x,y,intensity\n1,2,3\n",
		`line 1: both "x" and "X" could be x`:                   "x,y,z,X\n1,2,3,4\n",
		`line 1: both "Height" and "Elevation" could be z`:      "E,N,Height,Elevation\n1,2,3,4\n",
		`line 3: "" in column 2 ("y") is not a coordinate`:      "x\ty\tz\ti\n1\t2\t3\t4\n1\t\t3\t4\n",
		`line 1: "3m" in column 3 ("z") is not a number`:        "1 2 3m\n1 2 3\n",
		`line 2: "#REF!" in column 1`:                           "1,2,3\n#REF!,2,3\n",
		`line 2: "#DIV/0!" in column 1`:                         "x,y,z\n\"#DIV/0!\",2,3\n",
		`line 4: "(15)" in column 4 ("dip")`:                    "x,y,z,dip\n1,2,3,4\n1,2,3,4\n1,2,3,(15)\n",
		`line 1: "1.5m" in column 1`:                            "1.5m 2.5m 3.5m 255 51 0\n",
		`line 2: "15-" in column 4`:                             "x,y,z,dip\n1,2,3,15-\n",
		`line 3: "Other" in column 1`:                           "x,y,z\n1,2,3\nOther,2,3\n",
		"line 1: there are 2 values, but other rows have 3":     "1 2\n1 2 3\n",
		"line 3001: there are 3 values, but other rows have 4":  many + "1;2;3",
		"line 2: there are 4 values, but line 1 names 5":        "# Columns: y x z a b\n1 2 3 4\n",
		"line 3: there are 6 values":                            "name x y z note\nA 1 2 3 oak\nB 2 1 2 3 elm\n",
		`line 3002: "1.5" in column 4 ("labels")`:               "x;y;z;label\n" + many + "1;2;3;1.5\n",
		"line 2: a quotation mark is not closed":                "x,y,z,note\n1,2,3,\"oak\n4,5,6,elm\n",
		"line 1: the count is 3 points, but only 2 follow":      "3\n1 2 3\n4 5 6\n",
		"line 1: the count is 18446744073709551615 points":      "99999999999999999999999\n1 2 3\n",
		"line 3: a new count comes after only 1 of the 2":       "2\n1 2 3\n1\n4 5 6\n",
		"line 4: there are more points than the 1 that line 1":  "1\n1 2 3\n4 5 6\n7 8 9\n",
		"line 1: this is not text":                              "x\x00,\x00y\x00",
		"no line near the start holds three numbers or names x": "Dear all,\nthe scan follows.\n",
		"more columns than the limit":                           strings.Repeat("1,", 5000),
	})
}

func FuzzDelimited(f *testing.F) {
	fuzz(f, readSoundMeshNamed("scan.txt"), slices.Collect(maps.Values(surveySpellings(f)))...)
}

func countingCSV(n int) string {
	var lines strings.Builder
	lines.WriteString("Name;X;Y;Z\n")
	for i := range n {
		fmt.Fprintf(&lines, "\"P\";%d,0;%d,0;%d,0\r\n", 3*i, 3*i+1, 3*i+2)
	}
	return lines.String()
}

func TestAFurtherColumnMayStandOnEitherSideOfTheColour(t *testing.T) {
	var after, before strings.Builder
	for i := range 20 {
		r, g, b, other := 10*i+17, 9*i+5, 8*i, i*i*37%200
		fmt.Fprintf(&after, "0.5 1.5 2.5 %d.0 %d.0 %d.0 %d.0\n", r, g, b, other)
		fmt.Fprintf(&before, "0.5 1.5 2.5 %d %d %d %d\n", other, r, g, b)
	}
	equal(t, textCloud(t, "a.txt", "0.5 1.5 2.5 0.25 0.5 0.125 7").Colors, []float32{0.25, 0.5, 0.125})
	for content, want := range map[string][2]string{after.String(): {"4 to 6", "column_7"}, before.String(): {"5 to 7", "intensity"}} {
		cloud := wantWarning(t, saveAs(t, "room.txt", content), want[0]).Vertices
		equal(t, cloud.Colors[3:6], []float32{27.0 / 255, 14.0 / 255, 8.0 / 255})
		equal(t, attribute(t, cloud, want[1]).([]float64)[1], 37)
	}
}

func TestARowOfTotalsIsNoPoint(t *testing.T) {
	for content, warning := range map[string]string{
		"name,x,y,z\nA,1,2,3\nTotal station,4,5,6\nTotal,5,7,9\n":  "1 row labelled as a total or the like, left out from line 4",
		"x;y;z\n1;2;3\n4;5;6\n\"Summe:\";7;9\n":                    "1 row",
		"x,y,z,\n1,2,3,\n4,5,6,\n5,7,9,SUM\n2.5,3.5,4.5,Average\n": "2 rows",
		"id\tx\ty\tz\n1\t1\t2\t3\nSubtotal\t\t\t3\n2\t4\t5\t6\n":   "line 3",
		"A 1 2 3\nB 4 5 6\nGrand Total 5 7 9\n":                    "line 3",
		"corner,x,y,z\nmin,1,2,3\nmax,4,5,6\n":                     "",
	} {
		cloud := wantWarning(t, saveAs(t, "a.csv", content), warning).Vertices
		equal(t, cloud.Points.Data, any([]float64{1, 2, 3, 4, 5, 6}))
	}
}
