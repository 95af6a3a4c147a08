package format_test

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// writtenGLB is the part of a GLB that viewers depend on, and our reader does not.
type writtenGLB struct {
	Nodes     []struct{ Matrix, Translation []float64 }
	Accessors []struct{ Min, Max []float64 }
	Buffers   []struct{ ByteLength int }
	values    []float32
}

func takeApart(t *testing.T, file string) (doc writtenGLB) {
	t.Helper()
	word := func(at int) int { return int(binary.LittleEndian.Uint32([]byte(file[at:]))) }
	equal(t, []int{word(4), word(8), word(12) % 4}, []int{2, len(file), 0})
	end := 20 + word(12)
	check(t, json.Unmarshal([]byte(file[20:end]), &doc))
	if len(doc.Buffers) == 0 {
		equal(t, end, len(file))
		return doc
	}
	equal(t, []int{word(end), len(file) - end - 8}, []int{doc.Buffers[0].ByteLength, doc.Buffers[0].ByteLength})
	for at := end + 8; at < len(file); at += 4 {
		doc.values = append(doc.values, math.Float32frombits(uint32(word(at))))
	}
	return doc
}

func oneTriangle[T float32 | float64](xyz ...T) *geom.Mesh {
	return &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: []uint32{0, 1, 2}}
}

func TestGLBStandsUprightAndComesBackAsItWas(t *testing.T) {
	for frame, up := range map[geom.Frame]geom.Vec3{geom.WorldFrame: {0, 0, 1}, geom.CameraFrame: {0, -1, 0}, geom.YUpFrame: {0, 1, 0}} {
		want := oneTriangle[float32](0.1, 2, 3, 4, -5, 6, 7, 8, 9.3)
		want.Vertices.Frame = frame
		file := written(t, "mesh.glb", want)
		got, err := load(t, save(t, file))
		check(t, err)
		equal(t, got, want)

		turn := geom.Identity()
		if m := takeApart(t, file).Nodes[0].Matrix; m != nil {
			turn = geom.Mat3{geom.Vec3(m[0:]), geom.Vec3(m[4:]), geom.Vec3(m[8:])}.Transpose()
		}
		equal(t, turn.Apply(up) == geom.Vec3{0, 1, 0}, true)
		check(t, geom.Pose{Rotation: turn}.Validate())
	}
}

func TestAGLBThatWasTurnedSinceIsReadAsItStands(t *testing.T) {
	file := strings.Replace(written(t, "mesh.glb", oneTriangle[float32](1, 2, 3, 0, 0, 0, 1, 0, 0)), `"matrix":[1,`, `"matrix":[2,`, 1)
	got, err := load(t, save(t, file))
	check(t, err)
	equal(t, []any{got.Vertices.Point(0), got.Vertices.Frame}, []any{geom.Vec3{2, 3, -2}, geom.YUpFrame})
}

func TestGLBKeepsMapCoordinatesThroughATranslation(t *testing.T) {
	want := oneTriangle(500000.001, 4000000.002, 12.003, 500900.004, 4000000.005, 12.006, 500000.007, 4000900.008, 40.009)
	file := written(t, "mesh.glb", want)
	got, err := load(t, save(t, file))
	check(t, err)
	for i := range 3 {
		equal(t, got.Vertices.Point(i).Sub(want.Vertices.Point(i)).Length() < 3e-5, true)
	}
	equal(t, format.Losses("mesh.glb", want), []string{})
	doc := takeApart(t, file)
	for axis := range 3 {
		stored := []float64{float64(doc.values[axis]), float64(doc.values[3+axis]), float64(doc.values[6+axis])}
		equal(t, []float64{doc.Accessors[0].Min[axis], doc.Accessors[0].Max[axis]}, []float64{slices.Min(stored), slices.Max(stored)})
	}
	equal(t, format.Losses("mesh.glb", oneTriangle[float64](0, 0, 0, 1e5, 0, 0, 0, 1, 0)), []string{"the coordinates' last digits (they move by up to 0.0039)"})
}

func TestGLBHasLinearColoursAndNormalsOfLengthOne(t *testing.T) {
	cloud := geom.NewCloud([]float32{1, 2, 3})
	cloud.Colors, cloud.Attributes = []float32{0, 0.5, 1}, []geom.NamedArray{named("normals", []float32{0, 0, 2}, 1, 3), named("intensity", []uint8{7}, 1)}
	file := written(t, "cloud.glb", cloud)
	equal(t, takeApart(t, file).values, []float32{1, 2, 3, 0, 0.21404114, 1, 0, 0, 1})
	equal(t, format.Losses("cloud.glb", cloud), []string{`the attribute "intensity"`})
	got, err := load(t, save(t, file))
	check(t, err)
	equal(t, got.Vertices.Colors, cloud.Colors)

	cloud.Attributes = []geom.NamedArray{named("normals", []float32{0, 0, 0}, 1, 3)}
	equal(t, len(takeApart(t, written(t, "cloud.glb", cloud)).values), 6)
	equal(t, format.Losses("cloud.glb", cloud), []string{`the attribute "normals"`})
}

func TestGLBLeavesOutWhatIsNotFinite(t *testing.T) {
	mesh := &geom.Mesh{Vertices: *geom.NewCloud([]float32{float32(math.NaN()), 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}), Triangles: []uint32{0, 1, 2, 1, 2, 3}}
	got, err := load(t, save(t, written(t, "mesh.glb", mesh)))
	check(t, err)
	equal(t, got, oneTriangle[float32](1, 0, 0, 0, 1, 0, 0, 0, 1))
	equal(t, format.Losses("mesh.glb", mesh), []string{"the points that are not finite (1)"})
	equal(t, mesh.Triangles, []uint32{0, 1, 2, 1, 2, 3})

	path := save(t, "") + ".glb"
	wantError(t, format.Write(t.Context(), path, oneTriangle(-1e300, 0, 0, 1e300, 0, 0, 0, 1, 0)), path, "too far apart")
}

func TestAnEmptyGLBHasNoBuffer(t *testing.T) {
	file := written(t, "empty.glb", &geom.Mesh{Vertices: *geom.NewCloud[float64](nil)})
	equal(t, len(takeApart(t, file).Accessors), 0)
	got, err := load(t, save(t, file))
	check(t, err)
	equal(t, got.Vertices.Len(), 0)
}
