package format_test

import (
	"archive/zip"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func written(t testing.TB, name string, value any) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, format.CanWrite(path, value))
	check(t, format.Write(t.Context(), path, value))
	return contentOf(t, path)
}

func arraysIn(t *testing.T, content string) (arrays []geom.NamedArray) {
	t.Helper()
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	check(t, err)
	for _, member := range archive.File {
		equal(t, member.Modified.Year(), 1980)
		stored, err := fs.ReadFile(archive, member.Name)
		check(t, err)
		array, err := format.ReadArray(t.Context(), save(t, string(stored)))
		check(t, err)
		arrays = append(arrays, geom.NamedArray{Name: strings.TrimSuffix(member.Name, ".npy"), Array: array})
	}
	return arrays
}

func TestArraysOfEveryTypeSurvive(t *testing.T) {
	arrays := []geom.NamedArray{
		named("b", []bool{true, false}, 2), named("i1", []int8{-1}, 1), named("u1", []uint8{255}, 1, 1),
		named("i2", []int16{-2}), named("u2", []uint16{2}, 1), named("i4", []int32{-4, 4}, 1, 2, 1), named("u4", []uint32{1 << 31}, 1),
		named("i8", []int64{-1 << 62}, 1), named("u8", []uint64{1<<64 - 1}, 1), named[float32]("f4", nil, 0, 3), named("f8", []float64{0.1}, 1),
	}
	equal(t, arraysIn(t, written(t, "all.NPZ", arrays)), arrays)
}

func TestArrayBytes(t *testing.T) {
	const dictionary = "{'descr': '<i4', 'fortran_order': False, 'shape': (2,), }"
	want := "\x93NUMPY\x01\x00\x76\x00" + dictionary + strings.Repeat(" ", 117-len(dictionary)) + "\n" + pack([]int32{1, -2})
	equal(t, written(t, "a.npy", geom.NewArray([]int32{1, -2}, 2)), want)
}

func twoVoxels(colors ...float32) *geom.Voxels {
	return &geom.Voxels{Origin: geom.Vec3{500000.005, 1, 2}, Size: 0.1, Index: []int32{-1, 0, 0, 1, 2, 3}, Colors: colors, Counts: []uint32{4, 5}}
}

func TestGridArchive(t *testing.T) {
	colors := []float32{0.123, 0, 1, 1, 1, 1}
	want := []geom.NamedArray{
		named("grid_index", []int32{-1, 0, 0, 1, 2, 3}, 2, 3), named("origin", []float64{500000.005, 1, 2}, 3), named("voxel_size", []float64{0.1}),
		named("colors", colors, 2, 3), named("counts", []uint32{4, 5}, 2), named("has_color", []bool{true}), named("format_version", []int32{1}),
	}
	equal(t, arraysIn(t, written(t, "grid.npz", twoVoxels(colors...))), want)
	want[3].Data, want[5].Data = make([]float32, 6), []bool{false}
	equal(t, arraysIn(t, written(t, "grid.npz", twoVoxels())), want)
}

func TestGridPLY(t *testing.T) {
	placement := pack([]float64{500000.005, 1, 2}, []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}, 0.1)
	for colors, voxels := range map[[6]uint8]*geom.Voxels{{128, 0, 255, 51, 0, 255}: twoVoxels(0.5, -1, 2, 0.2, 0, 1), {}: twoVoxels()} {
		header, body, _ := strings.Cut(written(t, "grid.ply", voxels), "end_header\n")
		equal(t, body, placement+pack([]float64{-1, 0, 0}, colors[:3], []float64{1, 2, 3}, colors[3:]))
		var elements []string
		for line := range strings.Lines(header) {
			if element, ok := strings.CutPrefix(line, "element "); ok {
				elements = append(elements, element)
			}
		}
		equal(t, elements, []string{"origin 1\n", "rotation 1\n", "voxel_size 1\n", "vertex 2\n"})
	}
}

func TestPicture(t *testing.T) {
	picture := image.NewGray(image.Rect(0, 0, 2, 1))
	picture.Pix[1] = 200
	got, err := png.Decode(strings.NewReader(written(t, "picture.png", picture)))
	check(t, err)
	equal[image.Image](t, got, picture)
}

func TestCanWrite(t *testing.T) {
	folder := t.TempDir()
	for name, value := range map[string]any{"a.ply": (*geom.Voxels)(nil), "a.npz": []geom.NamedArray(nil), "a.npy": geom.Array{}, "a.png": (*image.RGBA)(nil)} {
		check(t, format.CanWrite(filepath.Join(folder, name), value))
	}
	check(t, os.Mkdir(filepath.Join(folder, "folder.npz"), 0o700))
	for name, cause := range map[string]string{"a.txt": "must be .npz, .ply or .binvox", "absent/a.npz": "does not exist", "folder.npz": "this is a folder"} {
		path := filepath.Join(folder, name)
		wantError(t, format.CanWrite(path, twoVoxels()), path, cause)
		wantError(t, format.Write(t.Context(), path, twoVoxels()), path, cause)
	}
	entries, err := os.ReadDir(folder)
	check(t, err)
	equal(t, len(entries), 1)
}

func TestBadValuesWriteNothing(t *testing.T) {
	good := named("a", []int8{1}, 1)
	for cause, value := range map[string]any{
		"no format holds a string": "text",
		"is nil":                   (*geom.Voxels)(nil),
		"do not fit together":      twoVoxels(1),
		"not whole triangles":      &geom.Mesh{Vertices: *pointWith(), Triangles: []uint32{0, 0, 1}},
		"there are 1 points":       pointWith(named("a", []int8{1, 2}, 2)),
		"a name of its own":        []geom.NamedArray{good, good},
		"needs 2 values":           []geom.NamedArray{good, named("b", []int8{1}, 2)},
	} {
		path := filepath.Join(t.TempDir(), "out.npz")
		wantError(t, format.Write(t.Context(), path, value), path, cause)
		entries, err := os.ReadDir(filepath.Dir(path))
		check(t, err)
		equal(t, len(entries), 0)
	}
}
