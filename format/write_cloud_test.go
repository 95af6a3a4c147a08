package format_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func rewritten(t *testing.T, name string, value any) *geom.Mesh {
	t.Helper()
	mesh, err := load(t, saveAs(t, name, written(t, name, value)))
	check(t, err)
	return mesh
}

func pointWith(attributes ...geom.NamedArray) *geom.Cloud {
	return &geom.Cloud{Points: geom.NewArray([]float32{1, 2, 3}, 1, 3), Attributes: attributes}
}

func surveyedCloud() *geom.Cloud {
	return &geom.Cloud{
		Points: geom.NewArray([]float64{500000.005, 5000000.1 + 0.2, -1e-300, math.NaN(), math.Inf(-1), 1e300}, 2, 3),
		Colors: []float32{1, 0.2, 0, 0, 0.4, 1},
		Attributes: []geom.NamedArray{
			named("normals", []float64{0, 0.6, 0.8, 1, 0, 0}, 2, 3), named("intensity", []uint16{0, 65535}, 2), named("gps_time", []float64{0.1, 1e9 + 1e-6}, 2),
			named("i1", []int8{-128, 1}, 2), named("u1", []uint8{255, 1}, 2), named("i2", []int16{-2, 1}, 2), named("i4", []int32{-1 << 31, 1}, 2),
			named("u4", []uint32{1<<32 - 1, 1}, 2), named("Größe", []float32{0.1, 1}, 2),
		},
	}
}

func TestBinaryFormatsKeepEveryValueAndType(t *testing.T) {
	for _, name := range []string{"a.ply", "a.PCD", "a.npz"} {
		for _, cloud := range []*geom.Cloud{surveyedCloud(), pointWith(), geom.NewCloud[float64](nil)} {
			equal(t, rewritten(t, name, cloud), &geom.Mesh{Vertices: *cloud})
			equal(t, format.Losses(name, cloud), nil)
		}
	}
	mesh := &geom.Mesh{Vertices: *surveyedCloud(), Triangles: []uint32{0, 1, 1, 1, 0, 0}}
	equal(t, rewritten(t, "a.ply", mesh), mesh)
	equal(t, rewritten(t, "a.npz", mesh), mesh)
	equal(t, rewritten(t, "a.npy", mesh).Vertices, geom.Cloud{Points: mesh.Vertices.Points})

	wide := pointWith(named("labels", []int64{-1<<62 - 1}, 1), named("features", []uint64{1<<64 - 1, 2}, 1, 2))
	equal(t, &rewritten(t, "a.pcd", wide).Vertices, wide)
}

func TestPCDAvoidsWhatOtherProgramsMisread(t *testing.T) {
	cloud := geom.NewCloud([]float64{5000000.1, 2, 3})
	cloud.Attributes = []geom.NamedArray{named("normals", []float32{0, 0, 1}, 1, 3), named("f", []uint8{4, 5}, 1, 2)}
	_, got, _ := strings.Cut(written(t, "a.pcd", cloud), "FIELDS ")
	equal(t, got, "x y z normal_x normal_y normal_z f__0 f__1\nSIZE 8 8 8 8 8 8 1 1\nTYPE F F F F F F U U\nCOUNT 1 1 1 1 1 1 1 1\n"+
		"WIDTH 1\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 1\nDATA binary\n"+pack([]float64{5000000.1, 2, 3, 0, 0, 1}, []uint8{4, 5}))
}

func TestArchivesUseTheInputNames(t *testing.T) {
	cloud := pointWith(named("Colors", []int64{7}, 1))
	cloud.Colors, cloud.RowSplits = []float32{0.123, 0, 1}, []int64{0, 0, 1}
	rest := []geom.NamedArray{named("row_splits", cloud.RowSplits, 3), named("colors", cloud.Colors, 1, 3), cloud.Attributes[0]}
	equal(t, arraysIn(t, written(t, "a.npz", cloud)), append([]geom.NamedArray{{Name: "points", Array: cloud.Points}}, rest...))
	equal(t, arraysIn(t, written(t, "a.npz", &geom.Mesh{Vertices: *cloud})),
		append([]geom.NamedArray{{Name: "vertices", Array: cloud.Points}, named[uint32]("triangles", nil, 0, 3)}, rest...))
}

func TestColorsKeepTheirDepth(t *testing.T) {
	for _, c := range []struct {
		colors   []float32
		ply, pcd string
	}{
		{[]float32{1, 0.2, 0}, "uchar red", "z rgb\nSIZE 4 4 4 4\nTYPE F F F F\n"},
		{[]float32{0, 0, 0}, "uchar red", "z rgb\n"},
		{[]float32{65280.0 / 65535, 1.0 / 65535, 0}, "uchar blue\nproperty uint16 red_fine", "z rgb red green blue\nSIZE 4 4 4 4 2 2 2\n"},
		{[]float32{0.1234567, 1, 0}, "uchar blue\nproperty float red_fine", "z rgb red green blue\nSIZE 4 4 4 4 4 4 4\n"},
		{[]float32{200.0 / 65535, 0, 0}, "float red_fine", "z rgb red"},
		{[]float32{1.0 / 255, 0, 0}, "uint16 red_fine", "z rgb red"},
	} {
		cloud := pointWith()
		cloud.Colors = c.colors
		for name, want := range map[string]string{"a.ply": c.ply, "a.pcd": c.pcd, "a.csv": "red", "a.txt": "red", "a.xyz": "red"} {
			if got := written(t, name, cloud); !strings.Contains(got, want) {
				t.Errorf("%s of %v lacks %q: %q", name, c.colors, want, got)
			}
			got := rewritten(t, name, cloud).Vertices
			equal(t, got.Colors, c.colors)
			equal(t, got.Attributes, nil)
		}
	}
}

func TestTextHasEveryDigit(t *testing.T) {
	cloud := geom.NewCloud([]float32{0.1, 5e6, -0.5})
	equal(t, written(t, "a.xyz", cloud), "0.10000000149011612 5000000 -0.5\n")
	cloud.Attributes = []geom.NamedArray{named("id", []uint64{1<<64 - 1}, 1), named("tilt", []int8{-3}, 1)}
	const row = "0.10000000149011612 5000000 -0.5 18446744073709551615 -3\n"
	equal(t, written(t, "a.xyz", cloud), "# x y z id tilt\n"+row)
	equal(t, written(t, "a.txt", cloud), "x y z id tilt\n"+row)
	equal(t, written(t, "a.csv", cloud), strings.ReplaceAll("x y z id tilt\n"+row, " ", ","))
	for _, name := range []string{"a.csv", "a.txt", "a.xyz"} {
		want := surveyedCloud()
		got := rewritten(t, name, want).Vertices
		equal(t, got.Points, want.Points)
		equal(t, attribute(t, got, "gps_time"), attribute(t, *want, "gps_time"))
		equal(t, len(got.Attributes), len(want.Attributes))
		equal(t, rewritten(t, name, geom.NewCloud[float64](nil)).Vertices.Len(), 0)
	}
}

func TestAttributeNamesStayText(t *testing.T) {
	cloud := pointWith()
	for i, name := range []string{"a b", "a_b", `say "hi", 2`, "a\nend_header", "=1+1", " +A1", "#c", "X", "rgb", "", "../up", "points"} {
		cloud.Attributes = append(cloud.Attributes, named(name, []float64{float64(i) + 0.5}, 1))
	}
	const words = "a_b|a_b_2|say__hi_,_2|a_end_header|=1+1|_+A1|_c|X_2|rgb_2|unnamed|../up|points"
	for name, want := range map[string]string{
		"a.ply": words, "a.pcd": words,
		"a.csv": `a b|a_b|say "hi", 2|a_end_header|'=1+1|'+A1|#c|X_2|rgb_2|unnamed|../up|points`,
		"a.txt": "a_b|a_b_2|say__hi___2|a_end_header|'=1+1|_+A1|_c|X_2|rgb_2|unnamed|../up|points",
		"a.npz": `a b|a_b|say "hi", 2|a_end_header|=1+1| +A1|#c|X|rgb|unnamed|.._up|points_2`,
	} {
		var names []string
		renamed := 0
		for i, got := range rewritten(t, name, cloud).Vertices.Attributes {
			if names = append(names, got.Name); got.Name != cloud.Attributes[i].Name {
				renamed++
			}
			equal(t, fmt.Sprint(got.Data), fmt.Sprint(cloud.Attributes[i].Data))
		}
		equal(t, strings.Join(names, "|"), want)
		equal(t, len(format.Losses(name, cloud)), renamed)
	}
}

func TestPLYTakesTheNearestTypeAndShape(t *testing.T) {
	cloud := &geom.Cloud{Points: geom.NewArray([]float32{1, 2, 3, 4}, 1, 4), Attributes: []geom.NamedArray{
		named("labels", []int64{-1}, 1), named("big", []uint64{1 << 40}, 1), named("stamp", []int64{1<<60 + 1}, 1),
		named("seen", []bool{true}, 1), named("features", []int16{5, 6}, 1, 2, 1),
	}}
	equal(t, &rewritten(t, "a.ply", cloud).Vertices, pointWith(
		named("coordinate_3", []float32{4}, 1), named("labels", []int32{-1}, 1), named("big", []float64{1 << 40}, 1), named("stamp", []float64{1 << 60}, 1),
		named("seen", []uint8{1}, 1), named("features", []int16{5, 6}, 1, 2)))
	equal(t, format.Losses("a.ply", cloud), []string{
		"4 coordinates (those after z are now attributes)", `the type of "labels" (int64, now int32 with the same values)`,
		`the type of "big" (uint64, now float64 with the same values)`, `the last digits of "stamp" (int64, now float64)`,
		`the type of "seen" (bool, now uint8 with the same values)`, `the shape of "features" (now 2 columns)`,
	})
	path := filepath.Join(t.TempDir(), "a.ply")
	wantError(t, format.Write(t.Context(), path, &geom.Cloud{Points: geom.NewArray([]float32{1, 2}, 1, 2)}), path, "needs x, y and z")
}

func TestLossesAreNamed(t *testing.T) {
	mesh := &geom.Mesh{Triangles: []uint32{0, 1, 2}, Vertices: geom.Cloud{
		Points: geom.NewArray([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0}, 3, 3), Colors: make([]float32, 9), RowSplits: []int64{0, 1, 3},
		Attributes: []geom.NamedArray{named("intensity", []uint16{1, 2, 3}, 3)}, Georeference: &geom.Georeference{WKT: `LOCAL_CS["site"]`},
	}}
	for name, want := range map[string]string{
		"a.ply": "the coordinate system; the row splits",
		"a.CSV": "the faces; the coordinate system; the row splits",
		"a.npy": `the faces; the colours; the attribute "intensity"; the coordinate system; the row splits`,
		"a.npz": "",
		"a.las": "the faces; the row splits",
		"a.obj": `the attribute "intensity"; the coordinate system; the row splits`,
		"a.stl": `the colours; the attribute "intensity"; the coordinate system; the row splits`,
	} {
		equal(t, strings.Join(format.Losses(name, mesh), "; "), want)
	}
	equal(t, format.Losses("a.obj", pointWith(named("normals", []float32{0, 0, 1}, 1, 3))), nil)
	equal(t, format.Losses("a.stl", &geom.Mesh{Vertices: *geom.NewCloud(make([]float32, 9)), Triangles: []uint32{0, 1, 1}}), []string{"the points that no face uses (1)"})
}

func TestLossesInLAS(t *testing.T) {
	cloud := geom.NewCloud([]float64{0, 0, 0, 1 << 20, 0, 0, 1.0 / 3, 0, 0, math.NaN(), 0, 0})
	cloud.Colors, cloud.Attributes = make([]float32, 12), []geom.NamedArray{named("intensity", []float32{0.5, 0, 0, 0}, 4), named("f", make([]float32, 16), 4, 2, 2)}
	cloud.Colors[0] = 0.1234567
	equal(t, format.Losses("a.las", cloud), []string{
		"the points that are not finite (1)", "colours finer than 16 bits", "the coordinates' last digits (they move by up to 0.00016)",
		`the name "intensity" (now "extra_intensity")`, `the shape of "f" (now 4 columns)`,
	})
	large := geom.NewCloud(slices.Repeat([]float64{500000.005, 5000000.015, 1}, 100_000))
	equal(t, format.Losses("a.las", large), nil)
	large.Points.Data.([]float64)[2] = 1000.0 / 3
	equal(t, len(format.Losses("a.las", large)), 1)
}

func TestACancelledWriteLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	folder := t.TempDir()
	if err := format.Write(ctx, filepath.Join(folder, "a.ply"), surveyedCloud()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	entries, err := os.ReadDir(folder)
	check(t, err)
	equal(t, len(entries), 0)
}

func TestCloudsWithoutPointsKeepTheirColourFields(t *testing.T) {
	for _, name := range []string{"a.npz", "a.ply", "a.pcd", "a.las", "a.csv", "a.txt", "a.xyz"} {
		for _, colors := range [][]float32{nil, {}} {
			file := open(t, saveAs(t, name, written(t, name, &geom.Cloud{Points: geom.NewArray([]float32{}, 0, 3), Colors: colors})))
			cloud, err := file.Cloud(t.Context())
			check(t, err)
			if file.HasColor() != (colors != nil) || (cloud.Colors != nil) != (colors != nil) {
				t.Errorf("%s: wrote the colours %#v, and read %#v", name, colors, cloud.Colors)
			}
		}
	}
}
