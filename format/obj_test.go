package format_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

const threeVertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

const awkwardOBJ = `# Saved in C:\models\
mtllib missing.mtl
o roof
f 1 2 3
v 500000.005 5000000.015 0.1
v	500001.005 5000000.015 0.1 1.0
V 500001.005 \
  5000001.015 0.1 # a corner
vt 0 0
vn 0 0 1
usemtl tiles
s off
f -3/1 -2/1 -1/1
v 500000.005 5000001.015 1e-1
f 1/1/1 2/1/1 \
  3//1 -1//-1
l 1 2
p 1
`

func meshNamed(t testing.TB, name, content string) *geom.Mesh {
	t.Helper()
	mesh, err := load(t, saveAs(t, name, content))
	check(t, err)
	return mesh
}

// wantSameWhenResaved checks that a text file gives the same mesh however an editor saves it.
func wantSameWhenResaved(t *testing.T, name, content string) {
	t.Helper()
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	check(t, err)
	for _, variant := range []string{
		wide, "\ufeff" + content, strings.TrimSpace(content), strings.ToUpper(content), strings.ReplaceAll(content, " ", "\t"),
		strings.ReplaceAll(content, "\n", "\r\n"), strings.ReplaceAll(content, "\n", "\r"), strings.ReplaceAll(content, "\n", " \n\n "),
	} {
		equal(t, meshNamed(t, strings.ToUpper(name), variant), meshNamed(t, name, content))
	}
}

func TestOBJReadsEveryFormOfVertexAndFace(t *testing.T) {
	want := &geom.Mesh{
		Vertices: *geom.NewCloud([]float64{
			500000.005, 5000000.015, 0.1, 500001.005, 5000000.015, 0.1, 500001.005, 5000001.015, 0.1, 500000.005, 5000001.015, 0.1,
		}),
		Triangles: []uint32{0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 2, 3},
		Points:    []uint32{0},
	}
	want.Vertices.Omitted = []string{"the materials and textures", "the lines between the vertices"}
	equal(t, meshNamed(t, "a.obj", awkwardOBJ), want)
	wantSameWhenResaved(t, "a.obj", awkwardOBJ)
}

func TestOBJCoversAConcaveFaceExactly(t *testing.T) {
	mesh := meshNamed(t, "a.obj", "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n")
	area := 0.0
	for i := range mesh.Len() {
		area += areaVector(mesh, i).Length()
	}
	equal(t, area, 3)
}

func areaVector(mesh *geom.Mesh, triangle int) geom.Vec3 {
	corner := func(k int) geom.Vec3 { return mesh.Vertices.Point(int(mesh.Triangles[3*triangle+k])) }
	return corner(1).Sub(corner(0)).Cross(corner(2).Sub(corner(0))).Scale(0.5)
}

func TestOBJColorsOnEitherScale(t *testing.T) {
	for _, content := range []string{"v 0 0 0\nv 1 0 0 1 0 0.2\nv 2 0 0 0 1 0 0.5\n", "v 0 0 0 1\nv 1 0 0 255 0 51\nv 2 0 0 0 255 0 128\n"} {
		equal(t, meshNamed(t, "a.obj", content).Vertices.Colors, []float32{1, 1, 1, 1, 0, 0.2, 0, 1, 0})
		equal(t, open(t, saveAs(t, "a.obj", content)).IsMesh(), false)
	}
}

func TestOBJKeepsNormalsOnlyIfTheyBelongToVertices(t *testing.T) {
	const start = threeVertices + "vn 1 0 0\nvn 0 1 0\nvn 0 0 1\n"
	for _, faces := range []string{"", "f 1 2 3", "f 1//1 2/7/2 -1//-1"} {
		equal(t, meshNamed(t, "a.obj", start+faces).Vertices.Attributes,
			[]geom.NamedArray{named("normals", []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}, 3, 3)})
	}
	for _, faces := range []string{"vn 0 0 1", "f 1//2 2//1 3//3", "vn 0 0 1\nf -1//-1 2//2 1//1\nv 1 1 1"} {
		equal(t, meshNamed(t, "a.obj", start+faces).Vertices.Attributes, nil)
	}
}

func TestOBJRefusals(t *testing.T) {
	wantRefusalsAs(t, "a.obj", map[string]string{
		"line 4: the face uses vertex 4, but there are 3": threeVertices + "f 1 2 4\n",
		"vertex 0, but there are 3, counted from 1":       threeVertices + "f 0 1 2\n",
		"vertex -4, but only 3 come before":               threeVertices + "f -4 1 2\nv 1 1 1\n",
		`"x" is not a whole number`:                       threeVertices + "f 1 2 x\n",
		"the last face lacks corners":                     threeVertices + "f 1 2",
		"after line 4 the file is cut short":              threeVertices + "f 1 2 3 \\\n",
		"line 4: a vertex is x y z":                       threeVertices + "v 1 2",
		`line 1: "0,5" is not a number`:                   "v 0,5 1 2\n",
		"free-form surfaces":                              threeVertices + "surf 0 1 0 1 1 2 3\n",
		"name it .xyz":                                    "1 2 3\n",
		"no line is a vertex":                             "v,1,2,3\n",
		"continued line is longer than the limit":         strings.Repeat(strings.Repeat("f ", 1<<19)+"\\\n", 17),
	})
}

// randomStrip returns a mesh whose coordinates need every digit of T.
func randomStrip[T float32 | float64](n int) *geom.Mesh {
	random := rand.New(rand.NewPCG(1, 2))
	mesh := &geom.Mesh{}
	var points []T
	for i := range uint32(n) {
		points = append(points, T(5e6+random.Float64()), T(random.NormFloat64()), T(math.Ldexp(random.Float64(), random.IntN(160)-80)))
		if i >= 2 {
			mesh.Triangles = append(mesh.Triangles, i-2, i-1, i)
		}
	}
	mesh.Vertices = *geom.NewCloud(points)
	return mesh
}

// cornersOf lists the triangles' corners, whichever vertices they share and whatever their type.
func cornersOf(mesh *geom.Mesh) (corners []geom.Vec3) {
	for _, index := range mesh.Triangles {
		corners = append(corners, mesh.Vertices.Point(int(index)))
	}
	return corners
}

func TestOBJIsWrittenWithoutLoss(t *testing.T) {
	mesh := randomStrip[float64](200)
	values := mesh.Vertices.Points.Data.([]float64)
	for i := range values {
		mesh.Vertices.Colors = append(mesh.Vertices.Colors, float32(i)/float32(len(values)))
	}
	mesh.Vertices.Attributes = []geom.NamedArray{named("normals", values, 200, 3)}
	equal(t, meshNamed(t, "a.obj", written(t, "a.obj", mesh)), mesh)
	equal(t, meshNamed(t, "a.obj", written(t, "a.obj", &mesh.Vertices)), &geom.Mesh{Vertices: mesh.Vertices})

	narrow := randomStrip[float32](200)
	equal(t, cornersOf(meshNamed(t, "a.obj", written(t, "a.obj", narrow))), cornersOf(narrow))
	for _, points := range [][]float64{{}, {math.NaN(), math.Inf(1), math.Inf(-1)}} {
		equal(t, &meshNamed(t, "a.obj", written(t, "a.obj", geom.NewCloud(points))).Vertices, geom.NewCloud(points))
	}
}

func TestOBJAndSTLNeedThreeCoordinates(t *testing.T) {
	for _, name := range []string{"a.obj", "a.stl"} {
		path := filepath.Join(t.TempDir(), name)
		wantError(t, format.Write(t.Context(), path, &geom.Cloud{Points: geom.NewArray([]float32{1, 2}, 1, 2)}), path, "2 coordinates")
	}
}

func TestOBJStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	file, err := format.Open(t.Context(), saveAs(t, "a.obj", awkwardOBJ), format.Options{Progress: func(done, total int64) {
		if done == 4 && total == 4 { // All the vertices have been read, and none of the faces.
			cancel()
		}
	}})
	check(t, err)
	_, err = file.Mesh(ctx)
	equal(t, errors.Is(err, context.Canceled), true)
	check(t, file.Close())
}

func FuzzOBJ(f *testing.F) {
	fuzz(f, readSoundMeshNamed("a.obj"), awkwardOBJ, "v 0 0 0 1 0 0\nv 1 1 1\nvn 0 0 1\nvn 0 1 0\nf 1//1 2//2 1//1 2//2 -1//-1\n")
}

func BenchmarkMeshFiles(b *testing.B) {
	for _, triangles := range []int{500_000, 5_000_000} {
		for _, name := range []string{"text.obj", "text.stl", "binary.stl"} {
			b.Run(fmt.Sprint(name, "/", triangles), func(b *testing.B) {
				generate := randomStrip[float64]
				if name == "binary.stl" {
					generate = randomStrip[float32]
				}
				path := filepath.Join(b.TempDir(), name)
				check(b, format.Write(b.Context(), path, generate(triangles+2)))
				for b.Loop() {
					mesh, err := load(b, path)
					check(b, err)
					equal(b, mesh.Len(), triangles)
				}
			})
		}
	}
}

func TestOBJPointsBesideFacesAreListed(t *testing.T) {
	equal(t, meshNamed(t, "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 5 5 5\np -1 2\nf 1 2 3\n").Points, []uint32{3, 1})
}
