package format_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// writeTile saves a cloud, and returns its path.
func writeTile[T float32 | float64](t *testing.T, path string, xyz []T, reference *geom.Georeference, attributes ...geom.NamedArray) string {
	t.Helper()
	cloud := geom.NewCloud(xyz)
	cloud.Attributes, cloud.Georeference = attributes, reference
	check(t, format.Write(t.Context(), path, cloud))
	return path
}

func joinTiles(t *testing.T, paths ...string) (geom.Cloud, *format.Tiles) {
	t.Helper()
	tiles, err := format.OpenTiles(t.Context(), paths, format.Options{})
	check(t, err)
	t.Cleanup(func() { check(t, tiles.Close()) })
	cloud, err := geom.Collect(t.Context(), tiles)
	check(t, err)
	return *cloud, tiles
}

func inZone(code uint16, scale float64) *geom.Georeference {
	return &geom.Georeference{GeoKeys: []uint16{1, 1, 0, 1, 3072, 0, 1, code}, Scale: geom.Vec3{scale, scale, scale}, Offset: geom.Vec3{5e5, 0, 0}}
}

func TestTilesKeepEveryValueOfEveryFile(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, format.Write(t.Context(), "red.ply", &geom.Cloud{Points: geom.NewArray([]float32{7, 8, float32(math.Inf(1))}, 1, 3), Colors: []float32{1, 0, 0}}))
	cloud, tiles := joinTiles(t,
		writeTile(t, "none.npz", []float32{}, nil, named("unused", []uint8{}, 0)),
		writeTile(t, "a.npz", []float32{1, 2, 3}, nil, named("label", []int8{-1}, 1), named("intensity", []uint16{65535}, 1)),
		writeTile(t, "b.npz", []float64{5000000.001, 0, 4}, nil, named("intensity", []float32{0.5}, 1), named("label", []uint8{200}, 1)),
		"red.ply")
	equal(t, cloud.Points, geom.NewArray([]float64{1, 2, 3, 5000000.001, 0, 4, 7, 8, math.Inf(1)}, 3, 3))
	equal(t, cloud.Colors, []float32{0, 0, 0, 0, 0, 0, 1, 0, 0})
	equal(t, cloud.Attributes, []geom.NamedArray{named("label", []int16{-1, 200, 0}, 3), named("intensity", []float32{65535, 0.5, float32(math.NaN())}, 3)})
	equal(t, tiles.Warnings(), []string{
		"a.npz (and 1 more) has no colours, which other tiles have; its points are black, and do not count towards a voxel's colour",
		`red.ply has no "label", which other tiles have; its points get zeros there`,
		`red.ply has no "intensity", which other tiles have; its points get NaN there`,
	})
	box, err := tiles.Bounds(t.Context())
	check(t, err)
	equal(t, box, geom.Box{Min: geom.Vec3{1, 0, 3}, Max: geom.Vec3{5000000.001, 2, 4}})

	cloud, _ = joinTiles(t, "none.npz", "none.npz")
	equal(t, cloud.Len(), 0)
}

func TestLASTilesKeepTheirSystemFinestScaleAndOneScanAngle(t *testing.T) {
	t.Chdir(t.TempDir())
	cloud, tiles := joinTiles(t,
		writeTile(t, "unknown.las", []float64{5e5, 0, 0}, inZone(0, 0.5), named("scan_angle", []int16{1}, 1)),
		writeTile(t, "none.las", []float64{}, inZone(26911, 0.001)),
		writeTile(t, "old.las", []float64{5e5 + 0.25, 1, 2}, inZone(26910, 0.25), named("scan_angle_rank", []int8{-30}, 1)),
		writeTile(t, "new.las", []float64{5e5 + 0.125, 3, 4}, inZone(26910, 0.125), named("scan_angle", []int16{1234}, 1)))
	equal(t, cloud.Points.Data, any([]float64{5e5, 0, 0, 5e5 + 0.25, 1, 2, 5e5 + 0.125, 3, 4}))
	equal(t, attribute(t, cloud, "scan_angle"), any([]int16{1, -5000, 1234}))
	equal(t, cloud.Georeference.GeoKeys, inZone(26910, 0).GeoKeys)
	equal(t, cloud.Georeference.Scale, geom.Vec3{0.125, 0.125, 0.125})
	equal(t, tiles.Warnings()[0], "unknown.las states no coordinate system; it is taken to be that of old.las")
}

func TestAnErrorNamesItsTile(t *testing.T) {
	t.Chdir(t.TempDir())
	point := []float64{5e5, 0, 0}
	first := writeTile(t, "first.las", point, inZone(26910, 1), named("key", []uint64{1}, 1))
	check(t, format.Write(t.Context(), "flat.npy", geom.NewArray([]float32{1, 2}, 1, 2)))
	for path, cause := range map[string]string{
		writeTile(t, "east.las", point, inZone(26911, 1)):                       `(EPSG:26911)", but that of first.las has "NAD83 / UTM zone 10N (EPSG:26910)"`,
		writeTile(t, "wide.npz", point, nil, named("key", []uint8{1, 2}, 1, 2)): "of first.las",
		writeTile(t, "signed.npz", point, nil, named("key", []int8{-1}, 1)):     "cannot be joined",
		"flat.npy":    "[N,3]",
		"missing.las": "check the path",
	} {
		_, err := format.OpenTiles(t.Context(), []string{first, path}, format.Options{})
		wantError(t, err, path, cause)
	}

	_, tiles := joinTiles(t, first, writeTile(t, "growing.las", point, nil))
	writeTile(t, "growing.las", append(point, point...), nil)
	_, err := geom.Collect(t.Context(), tiles)
	wantError(t, err, "growing.las", "changed")
}

func TestTilesAreOpenOneAtATime(t *testing.T) {
	const descriptors = "/proc/self/fd"
	before, err := os.ReadDir(descriptors)
	if errors.Is(err, os.ErrNotExist) {
		t.Skip("this system does not list open files")
	}
	paths := []string{writeTile(t, filepath.Join(t.TempDir(), "tile.las"), []float64{1, 2, 3}, nil)}
	for len(paths) < 200 {
		paths = append(paths, paths[0])
	}
	_, tiles := joinTiles(t, paths...)
	for _, err := range tiles.Pieces(t.Context()) {
		check(t, err)
		if now, err := os.ReadDir(descriptors); err != nil || len(now) > len(before)+20 {
			t.Fatalf("%d files are open, and %d were before: %v", len(now), len(before), err)
		}
	}
}

func TestTilesOfOddFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	twice := save(t, "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\n"+
		"property int64 a\nproperty float a\nend_header\n1 2 3 4 5\n")
	cloud, _ := joinTiles(t, twice, writeTile(t, "column.npz", []float32{1, 2, 3}, nil, named("a", []int8{6}, 1, 1)))
	equal(t, cloud.Attributes, []geom.NamedArray{named("a", []int64{4, 6}, 2), named("a_2", []float32{5, float32(math.NaN())}, 2)})

	none := writeTile(t, "none.npz", []float32{}, nil, named("label", []uint8{}, 0))
	cloud, _ = joinTiles(t, none, none)
	equal(t, cloud.Attributes, []geom.NamedArray{named("label", []uint8{}, 0)})

	check(t, format.Write(t.Context(), "batch.npz", &geom.Cloud{Points: geom.NewArray(make([]float32, 6), 2, 3), RowSplits: []int64{0, 1, 2}}))
	_, tiles := joinTiles(t, none, "batch.npz")
	equal(t, tiles.Warnings(), []string{"batch.npz has row splits; its items are joined like the tiles"})

	check(t, format.Write(t.Context(), "grid.npz", twoVoxels(1, 0, 0, 0, 1, 0)))
	tiles, err := format.OpenTiles(t.Context(), []string{"grid.npz", saveAs(t, "red.xyzrgb", "1 2 3 255 0 0\n")}, format.Options{SkipAttributes: true})
	check(t, err)
	equal(t, tiles.Warnings(), []string{"grid.npz is a voxel grid; its voxels' centres are used"})
	check(t, tiles.Close())
}
