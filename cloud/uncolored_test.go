package cloud_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raster"
	"github.com/voxcast/voxcast/voxel"
)

// partlyColored has three voxels of size 10. The first has a red point and one without a colour, the second a white,
// a truly black and such a point, and the third only such a point.
func partlyColored(t *testing.T, repeats int) *format.Tiles {
	colored := geom.NewCloud(slices.Repeat([]float64{1, 1, 1, 11, 1, 1, 12, 1, 1}, repeats))
	colored.Colors = slices.Repeat([]float32{1, 0, 0, 1, 1, 1, 0, 0, 0}, repeats)
	var paths []string
	for i, tile := range []*geom.Cloud{colored, geom.NewCloud(slices.Repeat([]float64{2, 1, 1, 13, 1, 1, 21, 1, 1}, repeats))} {
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprint(i, ".las")))
		must(format.WriteCloud(t.Context(), paths[i], tile))
	}
	return closeAtEnd(t, must(format.OpenTiles(t.Context(), paths, format.Options{})))
}

func TestATileWithoutColoursDarkensNoVoxel(t *testing.T) {
	const means, minima = "[1.0 0.0 0.0 0.5 0.5 0.5 -0.0 -0.0 -0.0]", "[1.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0]"
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, repeats := range []int{1, 100, 300} { // These fit at once, in parts, and not even a voxel at a time.
			ctx, src := outofcore.WithMostRows(t.Context(), 256), partlyColored(t, repeats)
			if got := fmt.Sprintf("%.1f", must(thinned(ctx, dev, src, voxel.PoolOptions{Size: 10, Cells: voxel.WorldCells})).Colors); got != means {
				t.Errorf("%d repeats: thinned to %s, want %s", repeats, got, means)
			}
			once := must(thinned(ctx, dev, src, voxel.PoolOptions{Size: 0.5}))
			if got := fmt.Sprintf("%.1f", must(thinned(ctx, dev, once, voxel.PoolOptions{Size: 10, Cells: voxel.WorldCells})).Colors); got != means {
				t.Errorf("%d repeats: thinned twice to %s, want %s", repeats, got, means)
			}
			reds, _, err := raster.FromPoints(ctx, dev, src, raster.Options{Size: 10, Statistic: raster.Mean, Of: "red"})
			if got := fmt.Sprintf("%.1f", must(reds, err).Values.Data); got != "[1.0 0.5]" {
				t.Errorf("%d repeats: the raster of red is %s", repeats, got)
			}
			for mode, want := range map[voxel.ColorMode]string{voxel.ColorMean: strings.ReplaceAll(means, "-", ""), voxel.ColorMin: minima} {
				grid := must(closeAtEnd(t, must(voxel.NewGrid(ctx, dev, src, voxel.GridOptions{Size: 10, Origin: &geom.Vec3{}, Color: mode}))).Read(ctx))
				if got := fmt.Sprintf("%.1f", grid.Colors); got != want || grid.Counts[1] != uint32(3*repeats) {
					t.Errorf("%d repeats, mode %d: got %s with counts %d, want %s", repeats, mode, got, grid.Counts, want)
				}
			}
		}
	})
}

func TestAPointWithoutAColourIsBlackToFiltersAndFiles(t *testing.T) {
	src := partlyColored(t, 1)
	black := must(geom.Collect(t.Context(), src))
	black.PartlyColored, black.Colors = false, append(black.Colors[:9:9], make([]float32, 9)...)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		ctx, points := t.Context(), closeAtEnd(t, must(cloud.Load(t.Context(), dev, src)))
		if got := must(closeAtEnd(t, must(cloud.Filter(ctx, points, cloud.FilterOptions{Where: "red == 0 && blue >= 0"}))).Count(ctx)); got != 4 {
			t.Errorf("%d points are black, want 4", got)
		}
		for _, name := range []string{"a.ply", "a.pcd", "a.las", "a.csv", "a.obj", "a.glb"} {
			saved := func(src geom.Source) []byte {
				path := filepath.Join(t.TempDir(), name)
				must(format.WriteCloud(ctx, path, src))
				return must(os.ReadFile(path))
			}
			if got, want := saved(points), saved(black); !bytes.Equal(got, want) {
				t.Errorf("%s differs from that of black points", name)
			}
		}
	})
}
