package format_test

import (
	"archive/zip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func npy(descr, shape, data string) string {
	dictionary := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", descr, shape)
	return "\x93NUMPY\x01\x00" + pack(uint16(len(dictionary))) + dictionary + data
}

func fortran(file string) string { return strings.Replace(file, "False", "True ", 1) }

// npz archives names and contents, which alternate.
func npz(method uint16, members ...string) string {
	var file strings.Builder
	archive := zip.NewWriter(&file)
	for member := range slices.Chunk(members, 2) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: member[0] + ".npy", Method: method})
		if err == nil {
			_, err = io.WriteString(w, member[1])
		}
		if err != nil {
			panic(err)
		}
	}
	if err := archive.Close(); err != nil {
		panic(err)
	}
	return file.String()
}

var twoPoints = npy("<f4", "2, 3", pack([]float32{1, 2, 3, 4, 5, 6}))

func TestPointsAsNumPySavesThem(t *testing.T) {
	narrow, wide := geom.NewCloud([]float32{1, 2, 3, 4, 5, 6}), geom.NewCloud([]float64{1, 2, 3, 4, 5, 6})
	for content, want := range map[string]*geom.Cloud{
		twoPoints: narrow,
		"\x93NUMPY\x02\x00" + twoPoints[8:10] + "\x00\x00" + twoPoints[10:]:                narrow,
		"\x93NUMPY\x03\x00" + twoPoints[8:10] + "\x00\x00" + twoPoints[10:]:                narrow,
		npy("<f2", "2, 3", pack([]uint16{0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600})): narrow,
		fortran(npy(">f8", "2, 3", packIn(binary.BigEndian, []float64{1, 4, 2, 5, 3, 6}))): wide,
		npy("<i8", "2L, 3L", pack([]int64{1, 2, 3, 4, 5, 6})):                              wide,
		npy("|u1", "2, 3", "\x01\x02\x03\x04\x05\x06"):                                     wide,
		npy("<f4", "0, 3", ""):                     geom.NewCloud[float32](nil),
		npy("<f8", "0,", ""):                       geom.NewCloud[float64](nil),
		npy("<f8", "1, 1", pack(math.Inf(1))):      {Points: geom.NewArray([]float64{math.Inf(1)}, 1, 1)},
		npy("<f8", "1, 8", pack([8]float64{7: 1})): {Points: geom.NewArray([]float64{0, 0, 0, 0, 0, 0, 0, 1}, 1, 8)},
	} {
		for _, file := range []string{content, npz(zip.Store, "points", content), npz(zip.Deflate, "arr_0", content)} {
			equal(t, cloudOf(t, file), *want)
		}
	}
}

func awkwardArchive(method uint16) string {
	return npz(method,
		"labels", npy(">i2", "2,", packIn(binary.BigEndian, []int16{-1, 300})),
		"points", twoPoints,
		"name", npy("<U1", "", "a\x00\x00\x00"),
		"pose", npy("<f8", "1,", pack(1.0)),
		"normals", npy("<f8", "0, 3", ""),
		"row_splits", npy("<i4", "4,", pack([]int32{0, 1, 1, 2})),
		"features", fortran(npy("|u1", "2, 1, 2", "\x01\x03\x02\x04")),
		"valid", npy("|b1", "2,", "\x00\x01"),
		"colors", npy("|u1", "2, 4", "\xff\x33\x00\xff\x00\x00\xff\xff"))
}

func TestArchiveOfACloud(t *testing.T) {
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		equal(t, cloudOf(t, awkwardArchive(method)), geom.Cloud{
			Points:    geom.NewArray([]float32{1, 2, 3, 4, 5, 6}, 2, 3),
			Colors:    []float32{1, 0.2, 0, 0, 0, 1},
			Omitted:   []string{`the array "name"`, `the array "pose"`, "the colours' alpha"},
			RowSplits: []int64{0, 1, 1, 2},
			Attributes: []geom.NamedArray{
				named("labels", []int16{-1, 300}, 2), named("features", []uint8{1, 2, 3, 4}, 2, 1, 2), named("valid", []bool{false, true}, 2),
			},
		})
	}
	unrounded := npz(zip.Store, "points", twoPoints, "colors", npy("<f8", "2, 3", pack([]float64{0.123, 0, 1, 0.5, 0.5, 0.5})))
	equal(t, cloudOf(t, unrounded).Colors, []float32{0.123, 0, 1, 0.5, 0.5, 0.5})
}

func meshArchive(corners ...int64) string {
	return npz(zip.Store, "vertices", twoPoints, "triangles", npy("<i8", fmt.Sprint(len(corners)/3, ", 3"), pack(corners)))
}

func TestArchiveOfAMesh(t *testing.T) {
	equal(t, meshOf(t, meshArchive(0, 1, 1, 1, 0, 0)), &geom.Mesh{
		Vertices: *geom.NewCloud([]float32{1, 2, 3, 4, 5, 6}), Triangles: []uint32{0, 1, 1, 1, 0, 0},
	})
	equal(t, open(t, save(t, meshArchive())).HasFaces(), false)
}

func TestReadArray(t *testing.T) {
	for content, want := range map[string]geom.Array{
		fortran(npy(">u2", "2, 2, 2", packIn(binary.BigEndian, []uint16{0, 4, 2, 6, 1, 5, 3, 7}))): geom.NewArray([]uint16{0, 1, 2, 3, 4, 5, 6, 7}, 2, 2, 2),
		npy(">f2", "2,", "\xc0\x00\x38\x00"): geom.NewArray([]float32{-2, 0.5}, 2),
		npy("<f8", "", pack(2.5)):            geom.NewArray([]float64{2.5}),
		fortran(npy("<f4", "0, 4, 6", "")):   geom.NewArray([]float32{}, 0, 4, 6),
	} {
		got, err := format.ReadArray(t.Context(), save(t, content))
		check(t, err)
		equal(t, got, want)
	}
	for cause, content := range map[string]string{"not a .npy": meshArchive(), "cut short": twoPoints[:len(twoPoints)-1]} {
		path := save(t, content)
		_, err := format.ReadArray(t.Context(), path)
		wantError(t, err, path, cause)
	}
}

func TestNumPyRefusals(t *testing.T) {
	with := func(name, content string) string { return npz(zip.Store, "points", twoPoints, name, content) }
	wantRefusals(t, map[string]string{
		"shape [3]; reshape":          npy("<f4", "3,", pack([3]float32{})),
		"shape [3 9]; reshape":        npy("<f4", "3, 9", pack([27]float32{})),
		`dtype "c8"`:                  npy("<c8", "1, 1", pack(0.0)),
		`dtype "O"`:                   npy("|O", "1, 3", ""),
		"nested fields":               strings.Replace(twoPoints, "'<f4'", "[('x'", 1),
		"header is damaged":           npy("<f4", "-1, 3", ""),
		"promises shape":              npy("<f4", "4611686018427387904, 4", ""),
		"holds no NumPy arrays":       npz(zip.Store),
		`holds "scan, rgb"`:           npz(zip.Store, "scan", twoPoints, "rgb", twoPoints),
		"saved voxel grid":            npz(zip.Store, "voxel_coords", twoPoints),
		"but there are 2 points":      with("labels", npy("|u1", "3,", "abc")),
		"colours must be numbers":     with("colors", npy("|u1", "2,", "ab")),
		"it is [0 1]; it must start":  with("row_splits", npy("|u1", "2,", "\x00\x01")),
		"convert them with astype":    with("row_splits", npy("<f8", "2,", pack(0.0, 2.0))),
		"uses vertex 2":               meshArchive(0, 1, 2),
		"the archive is damaged (zip": strings.Replace(meshArchive(), pack(float32(6)), pack(float32(7)), 1),
	})
}

func TestReadingAnArrayStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	path := filepath.Join(t.TempDir(), "points.npy")
	if err := format.Write(t.Context(), path, geom.NewCloud([]float32{1, 2, 3})); err != nil {
		t.Fatal(err)
	}
	for _, read := range []func(context.Context, string) (geom.Array, error){format.ReadArray, format.ReadImage} {
		if _, err := read(ctx, path); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want a cancellation", err)
		}
	}
}
