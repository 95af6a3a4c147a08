package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// writeNoisyField has 900 points a unit apart, and three that float above them.
func writeNoisyField(name, more string) {
	text := "x,y,z\n500005,5,9\n500015,15,12\n500025,3,-10\n"
	for i := range 900 {
		text += fmt.Sprintf("%d,%d,0\n", 500000+i%30, i/30)
	}
	writeText(name, text+more)
}

func TestDenoise(t *testing.T) {
	inFolder(t)
	writeNoisyField("field.csv", "")
	eachDevice(t, func(t *testing.T, device string) {
		voxcast(t, "denoise field.csv --k 8 --json -o clean.npz"+device).printed(t, map[string]any{"points": 903, "kept_points": 900})
		if _, isThere := readArchive(t, "clean.npz")["classification"]; isThere {
			t.Error("a cloud that is not marked has gained a classification")
		}
		voxcast(t, "denoise field.csv --radius 1 --min-points 3 --mark --json -o marked.npz"+device).printed(t, map[string]any{"points": 903, "kept_points": 896})
		if classes := readArchive(t, "marked.npz")["classification"].Data.([]uint8); len(classes) != 903 || [5]uint8(classes) != [5]uint8{7, 7, 7, 7, 0} {
			t.Errorf("the classes start with %v", classes[:5])
		}
	})
	if run := voxcast(t, "denoise field.csv --mark then filter --where classification==7"); !strings.Contains(run.stdout, "Kept 3 points of 903") {
		t.Errorf("a chain gives %+v", run)
	}
	writeNoisyField("stray.csv", "0,0,0\nnan,1,1\n")
	if run := voxcast(t, "denoise stray.csv"); !strings.Contains(run.stderr, "run denoise twice") || !strings.Contains(run.stdout, "Kept 903 points of 905") || !strings.Contains(run.stdout, "1 not finite") {
		t.Errorf("a point at zero gives %+v", run)
	}
	if run := voxcast(t, "denoise field.csv --radius 0.1 --min-points 1"); !strings.Contains(run.stderr, "every point") {
		t.Errorf("a small radius gives %+v", run)
	}
	voxcast(t, "denoise field.csv --radius 1").failed(t, exitUsage, "--min-points")
	voxcast(t, "denoise field.csv --radius 1 --min-points 2 --k 5").failed(t, exitUsage, "one pair")
	voxcast(t, "denoise field.csv --k 1").failed(t, exitUsage, "--k")
	writeText("degrees.csv", "longitude,latitude,z\n-123.07,44.05,120\n-123.071,44.051,125\n")
	voxcast(t, "denoise degrees.csv").failed(t, exitFailed, "degrees", "reproject")
}

func TestDenoiseOfBufferedTilesIsThatOfTheWholeOrIsRefused(t *testing.T) {
	inFolder(t)
	writeNoisyField("field.csv", "")
	voxcast(t, "convert field.csv -o field.las --json").succeeded(t)
	voxcast(t, "split field.las --length 16 --out tiles --json").succeeded(t)
	voxcast(t, "batch tiles --out out --buffer 1 -- denoise").failed(t, exitUsage, "mean of the whole", "--radius")
	voxcast(t, "batch tiles --out out --ext npz --buffer 1 --json -- denoise --radius 1 --min-points 4").succeeded(t)
	names, err := filepath.Glob("out/*.npz")
	check(err)
	kept := 0
	for _, name := range names {
		kept += readArchive(t, name)["points"].Rows()
	}
	if len(names) < 4 || kept != 28*28 {
		t.Errorf("%d tiles keep %d points, want all but the field's edge", len(names), kept)
	}
}
