package format_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
)

func voxelsIn(t *testing.T, path string) (*geom.Voxels, error) {
	file, err := format.Open(t.Context(), path, format.Options{SkipAttributes: true})
	if err != nil {
		return nil, err
	}
	defer func() { check(t, file.Close()) }()
	return file.Voxels(t.Context())
}

func TestSavedGridsSurvive(t *testing.T) {
	for _, name := range []string{"grid.npz", "grid.ply"} {
		for _, want := range []*geom.Voxels{twoVoxels(1, 0, 0.2, 0, 1, 0), twoVoxels(), {Size: 2, Index: []int32{}}} {
			content := written(t, name, want)
			got, err := voxelsIn(t, save(t, content))
			check(t, err)
			if name == "grid.ply" {
				want.Counts = nil
			}
			equal(t, got, want)
			equal(t, cloudOf(t, content).Points, want.Centers().Points)
		}
	}
}

const smallBinvox = "#binvox 1\ndim 2 2 2\ntranslate 0 0 0\nscale 1\ndata\n\x00\x03\x01\x05"

func FuzzBinvox(f *testing.F) { fuzz(f, readSoundMesh, smallBinvox) }

func TestBadGridsNameTheCause(t *testing.T) {
	const header = "ply\nformat ascii 1.0\nelement origin 1\nproperty double x\nproperty double y\nproperty double z\n" +
		"element voxel_size 1\nproperty double val\nelement vertex 1\nproperty double x\nproperty double y\nproperty double z\nend_header\n"
	index, origin, size := named("grid_index", []int64{1, 2, 3}, 1, 3), named("origin", []float32{0, 0, 0}, 3), named("voxel_size", []int32{1})
	archive := func(arrays ...geom.NamedArray) string { return written(t, "grid.npz", arrays) }
	for cause, content := range map[string]string{
		"whole number":             header + "0 0 0\n1\n0.5 0 0\n",
		"size above 0":             header + "0 0 0\n0\n0 0 0\n",
		"property val":             strings.Replace(header, "val", "size", 1) + "0 0 0\n1\n0 0 0\n",
		"rotated":                  strings.Replace(written(t, "grid.ply", twoVoxels()), pack(1.0, 0.0, 0.0, 0.0, 1.0), pack(0.0, 1.0, 0.0, -1.0, 0.0), 1),
		"more cells":               smallBinvox[:len(smallBinvox)-1] + "\xff",
		"dim is [2 0 2]":           strings.Replace(smallBinvox, "2 2 2", "2 0 2", 1),
		"lacks a number":           strings.Replace(smallBinvox, "scale 1", "scale x", 1),
		table.ErrTruncated.Error(): smallBinvox[:len(smallBinvox)-2],
		"no origin":                archive(index, size),
		"version 2":                archive(index, origin, size, named("format_version", []int32{2})),
		"one number":               archive(index, origin, size, named("counts", []int32{1, 2}, 2)),
		"2 columns":                archive(named("grid_index", []int32{1, 2}, 1, 2), origin, size),
		"not a saved voxel ":       archive(named("points", []float32{1, 2, 3}, 1, 3)),
	} {
		path := save(t, content)
		_, err := voxelsIn(t, path)
		wantError(t, err, path, cause)
	}
}

func TestBinvoxRunsAlongYThenZThenX(t *testing.T) {
	voxels := &geom.Voxels{Origin: geom.Vec3{10, 20, 30}, Size: 0.5, Index: []int32{5, 0, 0, -2, 0, 0, -2, 1, 0, -2, 0, 1}}
	equal(t, written(t, "grid.binvox", voxels),
		"#binvox 1\ndim 8 8 8\ntranslate 9 20 30\nscale 4\ndata\n\x01\x02\x00\x06\x01\x01\x00\xff\x00\xb8\x01\x01\x00\x3f")
	got, err := voxelsIn(t, save(t, written(t, "grid.binvox", voxels)))
	check(t, err)
	equal(t, got, &geom.Voxels{Origin: geom.Vec3{9, 20, 30}, Size: 0.5, Index: []int32{0, 0, 0, 0, 1, 0, 0, 0, 1, 7, 0, 0}})
	got, err = voxelsIn(t, save(t, written(t, "grid.binvox", &geom.Voxels{Size: 0.1, Index: []int32{0, 0, 0, 2, 0, 0}})))
	check(t, err)
	equal(t, got.Size == 0.1, true)
	path := save(t, "") + ".binvox"
	wantError(t, format.Write(t.Context(), path, &geom.Voxels{Size: 1, Index: []int32{0, 0, 0, 9999, 0, 0}}), path, "at least 2.47")
}

// Every later release must read this file, so it is never written again. It came from
// `voxcast grid points.xyz --size 0.5 --origin 500000,-2,0.25`.
func TestGridOfVersion1Opens(t *testing.T) {
	got, err := voxelsIn(t, "testdata/grid-v1.npz")
	check(t, err)
	equal(t, got, &geom.Voxels{
		Origin: geom.Vec3{500000, -2, 0.25}, Size: 0.5,
		Index:  []int32{-1, 0, 0, 2, 1, 0, 0, -3, 4},
		Colors: []float32{0.5, 0, 0.5, 0, 1, 0, 0.25, 0.5, 0.75},
		Counts: []uint32{2, 1, 3},
	})
}

func TestArchivedGridsTellNoColourFromBlack(t *testing.T) {
	for _, want := range []*geom.Voxels{twoVoxels(), twoVoxels(0, 0, 0, 0, 0, 0), {Size: 1}, {Size: 1, Colors: []float32{}}} {
		path := save(t, written(t, "grid.npz", want))
		got, err := voxelsIn(t, path)
		check(t, err)
		equal(t, got, want)
		equal(t, got.HasColor(), want.HasColor())

		file, err := format.Open(t.Context(), path, format.Options{})
		check(t, err)
		centers, err := file.Cloud(t.Context())
		check(t, err)
		check(t, file.Close())
		equal(t, centers.HasColor(), want.HasColor())
	}
}

func TestAnOccupancyMapWithoutAVersionOpensAsItsOccupiedVoxels(t *testing.T) {
	got, err := voxelsIn(t, save(t, written(t, "map.npz", []geom.NamedArray{
		named("occupied_index", []int32{2, 0, 0}, 1, 3), named("free_index", []int32{1, 0, 0}, 1, 3),
		named("origin", []float64{1, 2, 3}, 3), named("voxel_size", []float64{0.5}), named("labels", []int32{-1, -1, 7}, 3, 1, 1),
	})))
	check(t, err)
	equal(t, got, &geom.Voxels{Origin: geom.Vec3{1, 2, 3}, Size: 0.5, Index: []int32{2, 0, 0}})
}

func TestASavedGridKeepsSumsOfColors(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sums.npz")
	check(t, format.Write(t.Context(), path, &geom.Voxels{Size: 1, Index: []int32{0, 0, 0}, Colors: []float32{2.5, 0.5, 300}}))
	voxels, err := voxelsIn(t, path)
	check(t, err)
	centers, err := load(t, path)
	check(t, err)
	equal(t, [][]float32{voxels.Colors, centers.Vertices.Colors}, [][]float32{{2.5, 0.5, 300}, {1, 0.5, 1}})
}
