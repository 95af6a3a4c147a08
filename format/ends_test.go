package format_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// zeroed is content as a download leaves it that has stopped so many bytes short.
func zeroed(content string, bytes int) string {
	return content[:len(content)-bytes] + strings.Repeat("\x00", bytes)
}

// ramp is so many float32 points, none of them at the origin.
func ramp(points int) string {
	values := make([]float32, 3*points)
	for i := range values {
		values[i] = float32(i) + 1.1
	}
	return pack(values)
}

func binaryPLY(vertices int, rest string) string {
	return plyFile("binary_little_endian", fmt.Sprintf("element vertex %d\n%s%s", vertices, floatXYZ, rest))
}

func binaryPCD(points int) string {
	return fmt.Sprintf("FIELDS x y z\nPOINTS %d\nDATA binary\n", points)
}

func rampSTL(count, facets int) string {
	return strings.Repeat(" ", 80) + pack(uint32(count)) + strings.Repeat(ramp(4)+"\x00\x00", facets)
}

func plyWithFaces(count, faces int) string {
	return binaryPLY(3, fmt.Sprintf("element face %d\nproperty list uchar int vertex_indices\n", count)) +
		ramp(3) + strings.Repeat(pack(uint8(3), []int32{0, 1, 2}), faces)
}

func TestNULBytesInTextAreAnError(t *testing.T) {
	for name, content := range map[string]string{
		"a.xyz":        strings.Repeat("1 2 3.125\n", 2000),
		"a.obj":        "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 3 2 1\n",
		"a.ply":        plyFile("ascii", "element vertex 1\n"+floatXYZ) + "1 2 3.125\n",
		"a.pcd":        "FIELDS x y z\nPOINTS 1\nDATA ascii\n1 2 3.125\n",
		"a.off":        "OFF 1 0 0\n1 2 3.125\n",
		"a.ptx":        twoScans,
		"points3D.txt": colmapPoints,
	} {
		for _, damaged := range []string{zeroed(content, 3), content + strings.Repeat("\x00", 100_000)} {
			path := saveAs(t, name, damaged)
			_, err := load(t, path)
			wantError(t, err, path, "NUL bytes")
		}
	}
	cloud := cloudOf(t, binaryPLY(1, "comment made by \x00\n\x00\nproperty uchar ring\x00\n")+ramp(1)+"\x07")
	equal(t, attribute(t, cloud, "ring"), any([]uint8{7}))
}

func TestALongRunOfZerosAtTheEndIsWarnedOf(t *testing.T) {
	las := lasFile{minor: 2, points: slices.Repeat([]string{lasPoint(0, [3]int32{1, 2, 3}, [3]uint16{})}, 400)}
	glb := gltfFile{
		parts:     []string{ramp(400)},
		accessors: `{"bufferView":0,"componentType":5126,"count":400,"type":"VEC3"}`,
		rest:      `"meshes":[{"primitives":[{"mode":0,"attributes":{"POSITION":0}}]}]`,
	}
	for _, c := range []struct {
		name, content string
		stride        int
		things        string
	}{
		{"a.las", las.String(), 20, "points"},
		{"a.ply", binaryPLY(400, "") + ramp(400), 12, "points"},
		{"lists.ply", binaryPLY(400, "property list uchar int seen\n") + strings.Repeat(ramp(1)+"\x00", 400), 13, "points"},
		{"a.pcd", binaryPCD(400) + ramp(400), 12, "points"},
		{"a.npy", npy("<f4", "400, 3", ramp(400)), 12, "points"},
		{"fortran.npy", fortran(npy("<f4", "400, 3", ramp(400))), 4, "values"},
		{"a.bin", strings.Repeat(pack([]float32{1, 2, 3, 4}), 400), 16, "points"},
		{"a.stl", rampSTL(400, 400), 50, "triangles"},
		{"mesh.ply", plyWithFaces(400, 400), 13, "faces"},
		{"a.glb", glb.glb(), 12, "elements"},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantWarning(t, saveAs(t, c.name, zeroed(c.content, 2*c.stride)), "")
			wantWarning(t, saveAs(t, c.name, zeroed(c.content, 350*c.stride)), "ends in 350 "+c.things+" of nothing but zeros")
		})
	}
	wantWarning(t, save(t, lazParts(t, 3, 1).oneStream()+strings.Repeat("\x00", 300)), "bytes of nothing but zeros")
	wantWarning(t, save(t, zeroed(binaryPLY(10, "")+ramp(10), 60)), "5 points")
	wantWarning(t, save(t, zeroed(fortran(npy("<f4", "400, 3", ramp(400))), 1600)), "")
}

func TestSamplesWithAZeroedTailDoNotPassUnsaid(t *testing.T) {
	for _, s := range samples(t) {
		if path.Ext(s.Path) == ".gltf" || s.Points < 16 { // The one needs the files beside it, and the other is all header.
			continue
		}
		t.Run(s.Path, func(t *testing.T) {
			content := contentOf(t, sharedtest.Path(t, "data/"+s.Path))
			file, err := format.Open(t.Context(), saveAs(t, path.Base(s.Path), zeroed(content, len(content)/3)), format.Options{})
			if err != nil {
				return
			}
			defer func() { check(t, file.Close()) }()
			if mesh, err := file.Mesh(t.Context()); err == nil && file.Warnings() == nil {
				whole, err := load(t, sharedtest.Path(t, "data/"+s.Path))
				check(t, err)
				equal(t, mesh, whole)
			}
		})
	}
}

func TestPointsPastACountAreCounted(t *testing.T) {
	e57 := e57Paged(e57Logical([]e57Scan{e57OnX([]float64{1, 2, 3, 4, 5, 6, 7, 8, 9})}, `recordCount="9"`, `recordCount="4"`))
	for _, c := range []struct {
		name, content string
		points        int
		warning       string
	}{
		{"a.pts", "1\n1 2 3\n4 5 6\n1\n1 2 3\n4 5 6\n", 2, "2 points past a count, left out from line 3"},
		{"a.ply", binaryPLY(4, "") + ramp(10) + "\n", 4, "6 points past its count"},
		{"unfinished.ply", binaryPLY(0, "element face 0\nproperty list uchar int vertex_indices\n") + ramp(10), 0, "10 points"},
		{"padded.ply", binaryPLY(4, "") + ramp(4) + strings.Repeat("\r\n", 20), 4, ""},
		{"mesh.ply", plyWithFaces(2, 5), 3, "3 faces"},
		{"a.pcd", binaryPCD(4) + ramp(10) + strings.Repeat("\x00", 5000), 4, "6 points"},
		{"padded.pcd", binaryPCD(4) + ramp(4) + strings.Repeat("\x00", 5000), 4, ""},
		{"a.npy", npy("<f4", "4, 3", ramp(10)), 4, "6 points"},
		{"a.stl", rampSTL(2, 5) + "\n", 6, "3 triangles"},
		{"a.e57", e57, 4, "5 points"},
	} {
		t.Run(c.name, func(t *testing.T) {
			equal(t, wantWarning(t, saveAs(t, c.name, c.content), c.warning).Vertices.Len(), c.points)
		})
	}
}

func TestTilesPassOnTheirFilesWarnings(t *testing.T) {
	short := saveAs(t, "short.ply", binaryPLY(4, "")+ramp(10))
	tiles, err := format.OpenTiles(t.Context(), []string{save(t, binaryPLY(1, "")+ramp(1)), short}, format.Options{})
	check(t, err)
	equal(t, tiles.Warnings(), open(t, short).Warnings())
	equal(t, len(tiles.Warnings()), 1)
}
