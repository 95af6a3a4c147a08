package format_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/voxcast/voxcast/geom"
)

var plyEncodings = []string{"ascii", "binary_little_endian", "binary_big_endian"}

const floatXYZ = "property float x\nproperty float y\nproperty float z\n"

type row = []any

func plyFile(encoding, elements string, rows ...row) string {
	var file strings.Builder
	file.WriteString("ply\nformat " + encoding + " 1.0\n" + elements + "end_header\n")
	for _, values := range rows {
		switch encoding {
		case "ascii":
			file.WriteString(strings.NewReplacer("[", "", "]", "").Replace(fmt.Sprintln(values...)))
		case "binary_big_endian":
			file.WriteString(packIn(binary.BigEndian, values...))
		default:
			file.WriteString(pack(values...))
		}
	}
	return file.String()
}

// awkwardPLY has its faces first, lists among the vertex properties, mixed types, and elements that mean nothing to us.
func awkwardPLY(encoding string) string {
	vertex := func(x int16, y float64, z uint8) row {
		return row{z, uint8(1), []float32{9}, y, x, []uint8{255, 51, 0}, []float32{0, 0, 1}, int64(-7)}
	}
	return plyFile(encoding, `comment end_header
element camera 1
property double zoom
element face 2
property list uchar float texcoord
property list ushort uint vertex_index
property uchar flags
element vertex 4
property uchar z
property list uchar float weights
property double y
property short x
property uchar Red
property uchar Green
property uchar Blue
property float nx
property float ny
property float nz
property int64 scalar Time
element edge 1
property int from
`, row{2.5},
		row{uint8(2), []float32{0.5, 1}, uint16(4), []uint32{0, 1, 2, 3}, uint8(1)},
		row{uint8(0), uint16(3), []uint32{3, 2, 0}, uint8(1)},
		vertex(-1, 0.1, 7), vertex(2, 0.1, 7), vertex(2, 3, 7), vertex(-1, 3, 7),
		row{int32(3)})
}

func TestPLYInEveryEncoding(t *testing.T) {
	want := &geom.Mesh{
		Vertices: geom.Cloud{
			Points: geom.NewArray([]float64{-1, 0.1, 7, 2, 0.1, 7, 2, 3, 7, -1, 3, 7}, 4, 3),
			Colors: []float32{1, 0.2, 0, 1, 0.2, 0, 1, 0.2, 0, 1, 0.2, 0},
			Attributes: []geom.NamedArray{
				named("normals", []float32{0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1}, 4, 3),
				named("scalar Time", []int64{-7, -7, -7, -7}, 4),
			},
		},
		Triangles: []uint32{0, 1, 2, 0, 2, 3, 3, 2, 0},
	}
	want.Vertices.Omitted = []string{
		`the properties "zoom" of the PLY element "camera"`, `the properties "texcoord flags" of the PLY element "face"`,
		`the properties "weights" of the PLY element "vertex"`, `the properties "from" of the PLY element "edge"`,
	}
	for _, encoding := range plyEncodings {
		equal(t, meshOf(t, awkwardPLY(encoding)), want)
	}
}

func TestBinaryPLYConsumesOneLineEnding(t *testing.T) {
	header := plyFile("binary_little_endian", "element vertex 1\n"+floatXYZ)
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		for _, firstBytes := range []uint32{0x0a, 0x0d, 0x0a0d, 0x20} {
			point := []float32{math.Float32frombits(0x40000000 | firstBytes), 2, 3}
			equal(t, cloudOf(t, strings.ReplaceAll(header, "\n", ending)+pack(point)), *geom.NewCloud(point))
		}
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	const rows = "1 2.5 3 255\n-4 5 nan 0\n"
	for _, header := range []string{
		plyFile("ascii", "element vertex 2\n"+floatXYZ+"property uchar label\n"),
		"VERSION .7\nFIELDS x y z label\nSIZE 4 4 4 1\nTYPE F F F U\nPOINTS 2\nDATA ascii\n",
	} {
		clean := header + rows
		want := geom.NewCloud([]float32{1, 2.5, 3, -4, 5, float32(math.NaN())})
		want.Attributes = []geom.NamedArray{named("label", []uint8{255, 0}, 2)}
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		check(t, err)
		for name, content := range map[string]string{
			"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
			"CR":                strings.ReplaceAll(clean, "\n", "\r"),
			"byte-order mark":   "\ufeff" + clean,
			"UTF-16":            wide,
			"tabs":              strings.ReplaceAll(clean, " ", "\t"),
			"blank and padded":  "\n" + strings.ReplaceAll(clean, "\n", "  \n\n  "),
			"no last line feed": strings.TrimSpace(clean),
			"DOS end mark":      clean + "\x1a",
			"comments":          header + "# x y z\n1 2.5 3 255 # first\n-4 5 nan 0\n# end\n",
			"numpy.savetxt":     header + "1.0e+00 2.5e+00 3.0e+00 2.55e+02\n-4.0e+00 +5 -nan 0.0e+00\n",
			"Visual C++ NaN":    header + "1 2.5 3 255\n-4 5 -nan(ind) 0\n",
		} {
			t.Run(name, func(t *testing.T) { equal(t, cloudOf(t, content), *want) })
		}
	}
}

func TestTextKeepsDigitsThatFloat32WouldLose(t *testing.T) {
	for _, header := range []string{plyFile("ascii", "element vertex 1\n"+floatXYZ), "FIELDS x y z\nPOINTS 1\nDATA ascii\n"} {
		equal(t, cloudOf(t, header+"500000.005 5000000.015 0.1\n"), *geom.NewCloud([]float64{500000.005, 5000000.015, 0.1}))
		equal(t, cloudOf(t, header+"512743.62 5403547.5 0.123456789\n"), *geom.NewCloud([]float32{512743.625, 5403547.5, 0.123456789}))
	}
}

func TestPLYColorRanges(t *testing.T) {
	for declared, rows := range map[string][]string{
		"float":  {"1 0.2 0", "255 51 0", "1.0001 0.2 -0.1", "65535 13107 nan"},
		"ushort": {"255 51 0", "65535 13107 0"},
		"int":    {"255 51 0"},
	} {
		properties := strings.ReplaceAll("property T diffuse_red\nproperty T diffuse_green\nproperty T diffuse_blue\n", "T", declared)
		for _, color := range rows {
			cloud := cloudOf(t, plyFile("ascii", "element vertex 1\n"+floatXYZ+properties)+"0 0 0 "+color)
			equal(t, cloud.Colors, []float32{1, 0.2, 0})
		}
	}
	for _, encoding := range plyEncodings {
		packed := plyFile(encoding, "element vertex 1\n"+floatXYZ+"property uint rgba\n", row{[]float32{0, 0, 0}, uint32(0x80ff3300)})
		equal(t, cloudOf(t, packed).Colors, []float32{1, 0.2, 0})
	}
}

func TestConcaveFacesAreCoveredOnce(t *testing.T) {
	outline := [][]float32{{0, 0, 5}, {3, 0, 5}, {3, 3, 5}, {2, 3, 5}, {2, 1, 5}, {1, 1, 5}, {1, 3, 5}, {0, 3, 5}}
	const area = 7.0
	for start := range outline {
		var rows []row
		var corners []int32
		for i, point := range outline {
			rows, corners = append(rows, row{point}), append(corners, int32((start+i)%len(outline)))
		}
		elements := "element vertex 8\n" + floatXYZ + "element face 1\nproperty list uchar int vertex_indices\n"
		mesh := meshOf(t, plyFile("ascii", elements, append(rows, row{8, corners})...))
		covered := 0.0
		for i := range mesh.Len() {
			at := func(corner int) geom.Vec3 { return mesh.Vertices.Point(int(mesh.Triangles[3*i+corner])) }
			covered += math.Abs(at(1).Sub(at(0)).Cross(at(2).Sub(at(0)))[2]) / 2
		}
		equal(t, mesh.Len(), len(outline)-2)
		equal(t, covered, area)
	}
}

func TestPLYTriangleStrips(t *testing.T) {
	elements := "element vertex 4\n" + floatXYZ + "element tristrips 1\nproperty list int int vertex_indices\n"
	mesh := meshOf(t, plyFile("ascii", elements)+"0 0 0\n1 0 0\n0 1 0\n1 1 0\n9 0 1 2 3 -1 3 3 1 0\n")
	equal(t, mesh.Triangles, []uint32{0, 1, 2, 2, 1, 3, 1, 3, 0})
}

func TestPLYRefusals(t *testing.T) {
	two := plyFile("ascii", "element vertex 2\n"+floatXYZ)
	mesh := plyFile("ascii", "element vertex 1\n"+floatXYZ+"element face 1\nproperty list char int vertex_indices\n") + "0 0 0\n"
	wantRefusals(t, map[string]string{
		"line 9: there are fewer values":      two + "1 2 3\n4 5\n",
		"line 8: there are more values":       two + "1 2 3 4\n5 6 7 8\n",
		"line 10: there are more rows":        two + "1 2 3\n4 5 6\n7 8 9\n",
		"after line 8 the file is cut short":  two + "1 2 3\n",
		"write decimal points":                two + "1,5 2 3\n4 5 6\n",
		`"two" is not a number`:               two + "1 two 3\n4 5 6\n",
		`"256" is not a number of type uint8`: plyFile("ascii", "element vertex 1\n"+floatXYZ+"property uchar a\n") + "1 2 3 256\n",
		"uses vertex 1, but there are 1":      mesh + "3 0 0 1\n",
		"uses vertex -1":                      mesh + "3 0 0 -1\n",
		"a list has length -3":                mesh + "-3 0 0 0\n",
		"no list of integers":                 strings.Replace(mesh, "vertex_indices", "corners", 1) + "3 0 0 0\n",
		"promises 9000000000000000000 rows":   plyFile("binary_big_endian", "element vertex 9000000000000000000\n"+floatXYZ),
		"need x, y and z":                     plyFile("ascii", "element vertex 0\nproperty float x\n"),
		"name a coordinate twice":             plyFile("ascii", "element vertex 0\n"+floatXYZ+floatXYZ),
		"no element named vertex":             plyFile("ascii", ""),
		`"half" is not a PLY type`:            plyFile("ascii", "element vertex 0\nproperty half x\n"),
		`the PLY format is "binary"`:          plyFile("binary", ""),
		"before the line end_header":          strings.Replace(two, "end_header\n", "1 2 3\n4 5 6\n", 1),
		"header is longer than the limit":     "ply\n" + strings.Repeat("comment more\n", 100_000),
		"byte-order mark":                     "\ufeff" + awkwardPLY("binary_little_endian"),
	})
}

func TestPLYBooleans(t *testing.T) {
	header := "element vertex 2\n" + floatXYZ + "property bool kept\n"
	files := []string{plyFile("ascii", header) + "1 2 3 1\n4 5 6 False\n"}
	for _, encoding := range plyEncodings {
		files = append(files, plyFile(encoding, header, row{[]float32{1, 2, 3}, true}, row{[]float32{4, 5, 6}, false}))
	}
	for _, content := range files {
		equal(t, attribute(t, cloudOf(t, content), "kept"), any([]bool{true, false}))
	}
}

func TestGaussianSplatsHaveTheirColourAndKeepItsTerms(t *testing.T) {
	for _, encoding := range plyEncodings {
		cloud := cloudOf(t, plyFile(encoding, "element vertex 2\n"+floatXYZ+"property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\n",
			row{[]float32{1, 2, 3, 0, 1, -1}}, row{[]float32{1, 2, 3, 300, -9, 0}}))
		equal(t, cloud.Colors, []float32{0.5, 0.7820948, 0.21790521, 1, 0, 0.5})
		equal(t, attribute(t, cloud, "f_dc_1"), any([]float32{1, -9}))
	}
}
