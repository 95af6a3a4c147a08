package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// writeTile saves random points in a square, with a scale and offset of its own.
func writeTile(t *testing.T, path string, x, y, side float64, seed uint64) {
	const rows, scale = 600, 1.0 / 64
	random, corner := rand.New(rand.NewPCG(seed, 1)), geom.Vec3{5e5 + x, 5e6 + y, 0}
	xyz, classes, intensities := []float64{}, make([]uint8, rows), make([]uint16, rows)
	for row := range rows {
		for axis, length := range []float64{side, side, 1} {
			xyz = append(xyz, corner[axis]+scale*float64(random.IntN(int(length/scale))))
		}
		classes[row], intensities[row] = uint8(random.IntN(3)), uint16(random.Uint32())
	}
	tile := geom.NewCloud(xyz)
	tile.Attributes = []geom.NamedArray{named("intensity", intensities, rows), named("classification", classes, rows)}
	tile.Georeference = &geom.Georeference{GeoKeys: zone10, Scale: geom.Vec3{scale, scale, scale}, Offset: corner}
	check(format.Write(t.Context(), path, tile))
}

// writeTiles saves a row of three tiles, one more that overlaps two of them, one across a gap, and one far away.
func writeTiles(t *testing.T) {
	inFolder(t)
	check(os.Mkdir("tiles", 0o700))
	for i, place := range [][2]float64{{0, 0}, {8, 0}, {16, 0}, {5, 6}, {-8.25, 0.5}, {100, 100}} {
		writeTile(t, fmt.Sprintf("tiles/%d.las", i), place[0], place[1], 8, uint64(i))
	}
}

// rowsIn returns each point or voxel of the files as text, with all its values, in sorted order.
func rowsIn(t *testing.T, glob string) (rows []string) {
	for _, path := range must(filepath.Glob(glob)) {
		cloud := readCloud(t, path)
		for row := range cloud.Len() {
			text := fmt.Sprint(cloud.Point(row))
			for _, attribute := range cloud.Attributes {
				values := reflect.ValueOf(attribute.Data)
				width := values.Len() / cloud.Len()
				text += fmt.Sprintf(" %s=%v", attribute.Name, values.Slice(row*width, (row+1)*width))
			}
			rows = append(rows, text)
		}
	}
	slices.Sort(rows)
	return rows
}

func TestBufferedTilesTogetherGiveTheWhole(t *testing.T) {
	writeTiles(t)
	for _, c := range []struct{ buffer, first, rest string }{
		{"1.5", "downsample", "--size 1.5 --origin world"},
		{"1.5", "downsample", "--size 1.5 --origin world --position nearest --feature nearest"},
		{"3.7", "downsample", "--size 0.7 --origin world --feature max then downsample --size 2.25 --origin world"},
		{"1.5", "grid", "--size 1.5 --origin 5e5,5e6,0"},
		{"1.5", "grid", "--size 1.5 --origin 5e5,5e6,0 then convert"},
	} {
		voxcast(t, c.first+" tiles "+c.rest+" -o whole.npz --json").succeeded(t)
		whole, chain := rowsIn(t, "whole.npz"), " --json -- "+c.first+" "+c.rest
		got := voxcast(t, "batch tiles --out out --buffer "+c.buffer+chain).printed(t, map[string]any{"ok": 6})
		if diff := cmp.Diff(whole, rowsIn(t, "out/*.npz")); diff != "" || strings.Contains(got.stderr, "seams") {
			t.Errorf("%s: %s (-whole +tiles):\n%s", chain, got.stderr, diff)
		}
		voxcast(t, "batch tiles --out out"+chain).printed(t, map[string]any{"ok": 6})
		if seams := rowsIn(t, "out/*.npz"); len(seams) <= len(whole) {
			t.Errorf("%s: without a buffer there are %d rows, and the whole has %d; no seam was put to the test", chain, len(seams), len(whole))
		}
	}
}

func TestBufferedShardsOnAGPUGiveTheWhole(t *testing.T) {
	requireGPU(t)
	writeTiles(t)
	const flags = " --size 1.5 --origin world --json"
	voxcast(t, "downsample tiles -o whole.npz"+flags).succeeded(t)
	for _, shard := range []string{"1/2", "0/2"} {
		result := voxcast(t, "batch tiles --out out --buffer 2 --device gpu --shard "+shard+" -- downsample"+flags).succeeded(t)
		if !strings.HasPrefix(result["device"].(string), "gpu:") {
			t.Errorf("it ran on %v", result["device"])
		}
	}
	if diff := cmp.Diff(rowsIn(t, "whole.npz"), rowsIn(t, "out/*.npz")); diff != "" {
		t.Error(diff)
	}
}

func TestABufferedTileKeepsItsOwnOffset(t *testing.T) {
	writeTiles(t)
	voxcast(t, "batch tiles --out out --ext las --buffer 1 --json -- downsample --size 1 --origin world --position nearest").succeeded(t)
	if got, want := readCloud(t, "out/2.las").Georeference, readCloud(t, "tiles/2.las").Georeference; !cmp.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestABufferedTileIsRedoneWhenANeighbourChanges(t *testing.T) {
	writeTiles(t)
	redoes := func(buffer string, want ...string) {
		t.Helper()
		voxcast(t, "batch tiles --out out --buffer "+buffer+" -- downsample --size 1 --origin world")
		var got []string
		for input, line := range reportIn("out/report.jsonl") {
			if line["status"] == "ok" {
				got = append(got, strings.TrimSuffix(filepath.Base(input), ".las"))
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%q were done, want %q", got, want)
		}
	}
	redoes("1", "0", "1", "2", "3", "4", "5")
	redoes("1")
	writeTile(t, "tiles/2.las", 16, 0, 8, 99)
	redoes("1", "1", "2")
	writeText("tiles/4.las", "damaged")
	redoes("1", "0")
	writeTile(t, "tiles/6.las", 108, 100, 8, 6)
	redoes("1", "5", "6")
	redoes("1.5", "0", "1", "2", "3", "5", "6")
	if screen := onTerminal(t.Context(), t, "batch tiles/[0-3].las --out out --buffer 1.5 -- downsample --size 1 --origin world"); strings.Contains(screen, "bounds") {
		t.Errorf("a rerun measured the tiles again: %q", screen)
	}
}

func TestABufferThatCannotHideTheSeamsIsNamed(t *testing.T) {
	writeTiles(t)
	const batch = "batch tiles --out out --buffer 1 --json -- "
	for chain, part := range map[string]string{
		"downsample --size 1":           "add --origin world",
		"grid --size 1":                 "add --origin 0,0,0",
		"convert then render":           "step 2 (render): --buffer cannot hide the seams, since render shows the whole scene",
		"voxelize --size 1":             "use downsample",
		"convert scan.ply then convert": "move scan.ply before the --",
	} {
		refused(t, batch+chain, exitUsage, part)
	}
	refused(t, "batch tiles --out out --buffer -1 -- convert", exitUsage, "--buffer", "0 or more")
	voxcast(t, "batch tiles --out thin --ext las --buffer 1 --json -- downsample --size 2 --origin world").
		printed(t, map[string]any{"ok": 6}).noted(t, "downsample reaches further than --buffer 1", "--buffer 2 would")
	voxcast(t, batch+"downsample --size 1 --origin world then grid --size 1 --origin 5e5,5e6,0").noted(t, "grid reaches further", "--buffer 3 would")
	if got := voxcast(t, "batch tiles mesh.ply --out out --buffer 1 -- downsample --size 1 --origin world"); got.status != exitFailed || !strings.Contains(got.stderr, "mesh.ply is a mesh") {
		t.Errorf("a mesh among the tiles gave %+v", got)
	}
}
