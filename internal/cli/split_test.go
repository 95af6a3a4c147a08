package cli

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	inFolder(t)
	eachDevice(t, func(t *testing.T, device string) {
		check(os.RemoveAll("tiles"))
		voxcast(t, "filter scan.ply --where intensity>0 then transform --translate=-2,0,0 then split --length 1.5 --out tiles --ext npz --json"+device).
			noted(t, "dropped 1 point")
		if got := must(filepath.Glob("tiles/*")); !slices.Equal(got, []string{filepath.Join("tiles", "tile_-1.5_0.npz"), filepath.Join("tiles", "tile_0_0.npz")}) {
			t.Fatalf("got %v", got)
		}
		requireArrays(t, "tiles/tile_-1.5_0.npz", named("points", []float64{-1.5, 0.5, 0.5, -1.25, 0.5, 0.5}, 2, 3), named("intensity", []float32{2, 4}, 2))
	})
	voxcast(t, "split scan.ply --length 9 --out whole --json").printed(t, map[string]any{
		"points": 4, "dropped_points": 1, "tiles": []any{map[string]any{"file": filepath.Join("whole", "tile_0_0.ply"), "corner": []int{0, 0}, "points": 3}},
	})
	voxcast(t, "split whole --length 1 --out whole").failed(t, exitFailed, "tile_0_0.ply", "new or empty")
	voxcast(t, "split scan.ply --length 1 --out new --ext e57").failed(t, exitUsage, "--ext", ".las")
	voxcast(t, "split scan.ply --length 1 --out new then info").failed(t, exitUsage, "split gives nothing")
	voxcast(t, "batch scan.ply --out each -- split --length 1 --out new").failed(t, exitUsage, "cannot run")
}

func TestASplitThatFailsLeavesNoTile(t *testing.T) {
	inFolder(t)
	writeText("tall.xyz", "0 0 0\n5 5 0.123456\n5 5 1e12\n")
	voxcast(t, "split tall.xyz --length 1 --out tiles --ext las").failed(t, exitFailed, filepath.Join("tiles", "tile_5_5.las")+": z runs")
	if _, err := os.Stat("tiles"); err == nil {
		t.Error("the folder is left")
	}
}

func TestTilesOfMixedInputsTakeNeitherOnesFormat(t *testing.T) {
	inFolder(t)
	voxcast(t, "filter scan.ply --where x==x --json -o scan.pcd").succeeded(t)
	voxcast(t, "split scan.ply scan.pcd --length 9 --out mixed --json").succeeded(t)
	if got := must(filepath.Glob("mixed/*")); !slices.Equal(got, []string{filepath.Join("mixed", "tile_0_0.ply")}) {
		t.Errorf("got %v", got)
	}
}

func TestTilesOfLAZAreLAZUnlessTheyHaveWaveforms(t *testing.T) {
	for pointFormat, want := range map[string]string{"3": ".laz", "5": ".las"} {
		input, folder := must(filepath.Glob("../../format/internal/laz/testdata/" + pointFormat + "-*.laz"))[0], filepath.Join(t.TempDir(), "tiles")
		voxcast(t, "split "+input+" --length 1e6 --device cpu --json --out "+folder).printed(t, map[string]any{"points": 120})
		if got := filepath.Ext(must(os.ReadDir(folder))[0].Name()); got != want {
			t.Errorf("point format %s gives %s, want %s", pointFormat, got, want)
		}
	}
}
