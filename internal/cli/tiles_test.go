package cli

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

const surveyTiles = "tiles/0.las tiles/1.las tiles/2.las tiles/3.las"

var zone10 = []uint16{1, 1, 0, 1, 3072, 0, 1, 26910}

// streaming makes any tiles too large to read whole.
func streaming(ctx context.Context) context.Context {
	return outofcore.WithMostRows(ctx, 600)
}

// writeSurvey saves overlapping tiles with scales and offsets of their own, and all their points as whole.npz.
// The first tile is empty, and every header's bounds are zeros.
func writeSurvey(t *testing.T) {
	const boundsAt, boundsBytes = 179, 48
	check(os.Mkdir("tiles", 0o700))
	random := rand.New(rand.NewPCG(8, 3))
	var xyz []float64
	var classes []uint8
	var intensities []uint16
	last := func(rows int) *geom.Cloud {
		cloud, first := geom.NewCloud(xyz[len(xyz)-3*rows:]), len(classes)-rows
		cloud.Attributes = []geom.NamedArray{named("intensity", intensities[first:], rows), named("classification", classes[first:], rows)}
		return cloud
	}
	for number, rows := range []int{0, 700, 900, 500} {
		scale, offset := 1/float64(int(16)<<number), geom.Vec3{5e5 + float64(number), 5e6, 0}
		for range rows {
			for _, start := range offset {
				xyz = append(xyz, start+scale*float64(random.IntN(int(3/scale))))
			}
			classes, intensities = append(classes, uint8(random.IntN(24))), append(intensities, uint16(random.Uint32()))
		}
		tile, path := last(rows), fmt.Sprintf("tiles/%d.las", number)
		tile.Georeference = &geom.Georeference{GeoKeys: zone10, Scale: geom.Vec3{scale, scale, scale}, Offset: offset}
		check(format.Write(t.Context(), path, tile))
		content := must(os.ReadFile(path))
		clear(content[boundsAt:][:boundsBytes])
		writeText(path, string(content))
	}
	check(format.Write(t.Context(), "whole.npz", last(len(classes))))
}

// requireSameArrays compares the arrays of want.npz with those of got.npz, which may have more.
func requireSameArrays(t *testing.T) {
	t.Helper()
	for name, array := range readArchive(t, "want.npz") {
		requireArrays(t, "got.npz", geom.NamedArray{Name: name, Array: array})
	}
}

func TestTilesGiveTheResultOfOneCloudInMemory(t *testing.T) {
	inFolder(t)
	writeSurvey(t)
	for _, command := range []string{"downsample", "downsample --origin world --position nearest --feature max", "grid", "grid --origin 5e5,5e6,0"} {
		command += " --size 1.5 --json --device cpu "
		voxels := voxcast(t, command+"whole.npz -o want.npz").succeeded(t)["voxels"]
		for _, ctx := range []context.Context{t.Context(), streaming(t.Context())} {
			got := voxcastWith(ctx, command+surveyTiles+" -o got.npz").printed(t, map[string]any{"points": 2100, "voxels": voxels})
			if requireSameArrays(t); strings.Contains(got.stderr, ".las") {
				t.Errorf("%s warns: %s", command, got.stderr)
			}
		}
	}
}

func TestStreamedTilesAreReadAgainAfterALostDevice(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	writeSurvey(t)
	voxcast(t, "grid whole.npz --size 1 --json --device cpu -o want.npz").succeeded(t)
	voxcastWith(losing(streaming(t.Context()), 1, 8), "grid --size 1 --json --device gpu -o got.npz "+surveyTiles).
		printed(t, map[string]any{"points": 2100}).noted(t, "opened again")
	requireSameArrays(t)
}

func TestThinnedTilesKeepTheirSystemAndDigits(t *testing.T) {
	inFolder(t)
	writeSurvey(t)
	const command = "downsample --size 1 --position nearest --json "
	voxcast(t, command+"whole.npz -o want.npz").succeeded(t)
	voxcastWith(streaming(t.Context()), command+"-o thin.las "+surveyTiles).printed(t, map[string]any{"lost": []string{}, "device": "cpu"})
	voxcast(t, "convert thin.las --json -o got.npz").succeeded(t)
	requireSameArrays(t)
	thinned := readCloud(t, "thin.las").Georeference
	if fmt.Sprint(thinned.GeoKeys) != fmt.Sprint(zone10) || thinned.Scale[0] != 1.0/128 {
		t.Errorf("the georeference is %+v, want the tiles' keys and finest scale", thinned)
	}
	// Means are rounded far below the tiles' scale. That is a loss only beside a file that may have had such digits.
	voxcast(t, "downsample --size 1 --json -o thin.las "+surveyTiles).printed(t, map[string]any{"lost": []string{}})
	if got := voxcast(t, "downsample --size 1 -o thin.las whole.npz "+surveyTiles); !strings.Contains(got.stderr, "last digits") {
		t.Errorf("got %+v, want a warning of rounding", got)
	}
}

func TestTilesComeFromFoldersAndGlobsOnceEach(t *testing.T) {
	inFolder(t)
	writeSurvey(t)
	writeText("tiles/README.txt", "Flown in May.")
	for arguments, points := range map[string]int{"tiles": 2100, "tiles/[12].las": 1600, "./tiles/2.las tiles tiles/*.las": 2100} {
		voxcast(t, "downsample --size 1 --json "+arguments).printed(t, map[string]any{"points": points})
	}
	refused(t, "grid --size 1 tiles tiles/*.laz", exitFailed, "tiles/*.laz", "check the path")
}

func TestTilesThatDoNotMatchAreNamed(t *testing.T) {
	inFolder(t)
	writeSurvey(t)
	voxcast(t, "grid --size 1 --json scan.ply mesh.ply").printed(t, map[string]any{"points": 8, "dropped_points": 1})
	voxcast(t, "grid --size 1 --json whole.npz tiles/1.las").printed(t, map[string]any{"points": 2800}).noted(t, "whole.npz", "no coordinate system")
	refused(t, "grid --size 1 --solid mesh.ply scan.ply", exitUsage, "--solid", "one mesh")
	refused(t, "downsample --size 1 -o tiles/2.las "+surveyTiles, exitUsage, "would overwrite")

	east := geom.NewCloud([]float64{5e5, 5e6, 0})
	east.Georeference = &geom.Georeference{WKT: `PROJCS["11N",AUTHORITY["EPSG","26911"]]`}
	check(format.Write(t.Context(), "east.las", east))
	refused(t, "downsample --size 1 -o out.las "+surveyTiles+" east.las", exitFailed, "east.las: ", `11N (EPSG:26911)"`, `tiles/1.las has "NAD83 / UTM zone 10N (EPSG:26910)"`, "reproject")
	check(os.Truncate("tiles/2.las", 1000))
	refused(t, "grid --size 1 -o out.npz "+surveyTiles, exitFailed, "voxcast: tiles/2.las: ", "cut short")
}

func TestEachStageOfTilesShowsOnATerminal(t *testing.T) {
	inFolder(t)
	writeSurvey(t)
	screen := onTerminal(streaming(t.Context()), t, "downsample --size 1 --device cpu "+surveyTiles)
	if !strings.Contains(screen, "Opening 4 files") || !strings.Contains(screen, "Reading 4 files") || !strings.HasSuffix(screen, "\r") {
		t.Errorf("the terminal got %q, want a bar for each stage that is wiped at the end", screen)
	}
}
