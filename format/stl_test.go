package format_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

const twoSolids = `solid facet and vertex
 facet normal 0 0 1
  outer loop
   vertex 500000.005 5000000.015 0
   vertex 1 0 0
   vertex 0 1.0e+00 0
  endloop
 endfacet
endsolid facet and vertex
solid
facet normal nan -1.#IND 0 outer loop vertex 1 2 3 vertex 4 5 6 vertex 7 8 9 end loop end facet
end solid
`

func binarySTL(title string, count uint32, facets int) string {
	return fmt.Sprintf("%-80s", title) + pack(count) + strings.Repeat(pack([]float32{0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9}, uint16(0x7c1f)), facets)
}

func TestTextSTLWithSeveralSolids(t *testing.T) {
	equal(t, meshOf(t, twoSolids), &geom.Mesh{
		Vertices:  *geom.NewCloud([]float64{500000.005, 5000000.015, 0, 1, 0, 0, 0, 1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9}),
		Triangles: []uint32{0, 1, 2, 3, 4, 5},
	})
	wantSameWhenResaved(t, "a.stl", twoSolids)
}

func TestBinarySTLWhateverItsTitle(t *testing.T) {
	want := &geom.Mesh{Vertices: *geom.NewCloud([]float32{1, 2, 3, 4, 5, 6, 7, 8, 9}), Triangles: []uint32{0, 1, 2}}
	for _, title := range []string{"", "solid part", "solid part\n facet normal 0 0 1\nendsolid\n", "\xff\xfe"} {
		equal(t, meshNamed(t, "a.STL", binarySTL(title, 1, 1)), want)
	}
	equal(t, meshNamed(t, "a.stl", binarySTL("solid padded", 1, 1)+"\r\n\x00"), want)
}

func TestSTLCutAnywhereIsAnError(t *testing.T) {
	oneSolid := twoSolids[:strings.Index(twoSolids, "endsolid")+len("endsolid")]
	for _, whole := range []string{oneSolid, binarySTL("solid part", 2, 2)} {
		for length := range len(whole) {
			if mesh, err := load(t, saveAs(t, "a.stl", whole[:length])); err == nil {
				t.Errorf("%q gives %d triangles", whole[:length], mesh.Len())
			}
		}
	}
}

func TestSTLRefusals(t *testing.T) {
	wantRefusalsAs(t, "a.stl", map[string]string{
		"promises 4294967295 triangles":                   binarySTL("solid", 1<<32-1, 1),
		"counts 1 triangles, but the file has room for 2": binarySTL("", 1, 2),
		"line 6: a facet must have three vertices":        strings.Replace(twoSolids, "1 0 0", "1 0 0 vertex 1 1 0", 1),
		"line 9: a facet must have three vertices":        strings.Replace(twoSolids, "vertex 1 0 0", "", 1),
		"line 5: it has 2 of 3 numbers":                   strings.Replace(twoSolids, "1 0 0", "1 0", 1),
		`line 4: "500000,005" is not a number`:            strings.ReplaceAll(twoSolids, ".", ","),
		"there is no endsolid":                            strings.TrimSuffix(twoSolids, "end solid\n"),
		"neither binary STL nor text":                     "<html>Not found</html>",
	})
}

func TestSTLIsBinaryOnlyIfThatLosesNothing(t *testing.T) {
	const n = 30_000 // Both forms fill more than a piece, which ends inside a facet.
	widened := &geom.Mesh{Vertices: *geom.NewCloud([]float64{0, 0, 0, 0.5, 0, 0, 0, 2, 0, 0.1, 0.1, 0.1}), Triangles: []uint32{0, 1, 2, 0, 0, 0}}
	for mesh, binary := range map[*geom.Mesh]bool{randomStrip[float32](n): true, randomStrip[float64](n): false, widened: true, randomStrip[float64](0): true} {
		content := written(t, "a.stl", mesh)
		equal(t, []bool{len(content) == 84+50*mesh.Len(), !strings.HasPrefix(content, "solid")}, []bool{binary, binary})
		equal(t, slices.Equal(cornersOf(meshNamed(t, "a.stl", content)), cornersOf(mesh)), true)
	}
	content := written(t, "a.stl", widened)
	equal(t, []string{content[84:][:12], content[134:][:12]}, []string{pack([]float32{0, 0, 1}), pack([]float32{0, 0, 0})})
}

func TestSTLRefusesPointsWithoutTriangles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.stl")
	wantError(t, format.Write(t.Context(), path, geom.NewCloud([]float32{1, 2, 3})), path, "only triangles")
}

func FuzzSTL(f *testing.F) {
	fuzz(f, readSoundMeshNamed("a.stl"), twoSolids, binarySTL("solid", 2, 2))
}
