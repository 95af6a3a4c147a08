package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// reportIn returns a report's lines by input.
func reportIn(path string) map[string]map[string]any {
	lines := map[string]map[string]any{}
	for text := range bytes.Lines(must(os.ReadFile(path))) {
		var line map[string]any
		check(json.Unmarshal(text, &line))
		lines[filepath.ToSlash(line["input"].(string))] = line
	}
	return lines
}

// archivesIn returns the bytes of a folder's outputs by name.
func archivesIn(folder string) map[string]string {
	archives := map[string]string{}
	for _, path := range must(filepath.Glob(folder + "/*.npz")) {
		archives[filepath.Base(path)] = string(must(os.ReadFile(path)))
	}
	return archives
}

func TestBatchWritesWhatEachCommandWrites(t *testing.T) {
	inFolder(t)
	writeText("poses.txt", "1 0 0 0 0 1 0 0 0 0 1 0\n")
	writeText("camera.json", `{"extrinsic":[1,0,0,0,0,1,0,0,0,0,1,0,0,0,5,1],"intrinsic":{"width":4,"height":4,"intrinsic_matrix":[2,0,0,0,2,0,2,2,1]}}`)
	check(format.Write(t.Context(), "mask.png", image.NewGray(image.Rect(0, 0, 4, 4))))
	voxcast(t, "grid scan.ply --size 1 -o grid.npz --json").succeeded(t)
	for _, c := range []struct{ input, output, line string }{
		{"scan.ply", "scan.npz", "voxelize %s --size 1 --max-points 2 --padded"},
		{"scan.ply", "scan.las", "downsample %s --size 1"},
		{"scan.ply", "scan.binvox", "grid %s --size 1"},
		{"scan.ply", "scan.pcd", "convert %s"},
		{"scan.ply", "scan.npz", "cast %s mesh.ply --size 1 --rays rays.npy"},
		{"mesh.ply", "mesh.ply", "cast %s --lidar vlp16 --lidar-columns 8 --eye 1,1,0.1"},
		{"mesh.ply", "mesh.npz", "distance %s --points scan.ply"},
		{"mesh.ply", "mesh.png", "render %s --image 8x8"},
		{"scan.ply", "scan.npz", "occupancy %s --poses poses.txt --size 1"},
		{"grid.npz", "grid.npz", "carve camera.json mask.png --by silhouette --grid=%s"},
	} {
		single := "single" + filepath.Ext(c.output)
		alone := voxcast(t, fmt.Sprintf(c.line, c.input)+" --json -o "+single).succeeded(t)
		line := fmt.Sprintf("batch %s --out out --ext %s -- %s --json", c.input, filepath.Ext(c.output)[1:], strings.NewReplacer("--grid=%s", "", "%s", "").Replace(c.line))
		voxcast(t, line).printed(t, map[string]any{"ok": 1, "device": "cpu"})
		if !bytes.Equal(must(os.ReadFile(single)), must(os.ReadFile("out/"+c.output))) {
			t.Errorf("%s: the output differs from that of the command alone", line)
		}
		voxcast(t, line).printed(t, map[string]any{"ok": 0, "skipped": 1})
		reported := reportIn("out/report.jsonl")[c.input]
		for key, value := range alone {
			if key != "seconds" && fmt.Sprint(reported[key]) != fmt.Sprint(value) {
				t.Errorf("%s: the report's %s is %v, want %v", line, key, reported[key], value)
			}
		}
	}
}

func TestBatchChecksItsFlagsBeforeAnyWork(t *testing.T) {
	inFolder(t)
	for line, part := range map[string]string{
		"scan.ply --out out":                                      "after --",
		"scan.ply --out out voxelize --size 1":                    "after --",
		"--out out -- voxelize --size 1":                          "needs a file",
		"scan.ply -- voxelize --size 1":                           "out",
		"scan.ply --out out -- view":                              "cannot run",
		"scan.ply --out out -- voxelize":                          "size",
		"scan.ply --out out -- voxelize --size 0":                 "--size",
		"scan.ply --out out -- voxelize --size 1 -o a.npz":        "leave out -o",
		"scan.ply --out out -- voxelize --size 1 --padded":        "--max-points",
		"scan.ply --out out -- voxelize --size 1 --min 2 --max 1": "swap them",
		"scan.ply --out out --ext png -- voxelize --size 1":       ".npz",
		"scan.ply --out out --shard 2/2 -- voxelize --size 1":     "--shard",
		"mesh.ply --out out -- cast --rays scan.ply":              "not a .npy",
		"mesh.ply --out out -- cast --lidar vlp99":                "vlp16",
		"mesh.ply --out out -- distance --points no.npy":          "no.npy",
	} {
		voxcast(t, "batch "+line).failed(t, exitUsage, part)
		if _, err := os.Stat("out"); err == nil {
			t.Fatalf("%s made the folder", line)
		}
	}
}

func TestBatchGoesOnAfterABadInput(t *testing.T) {
	inFolder(t)
	writeText("cut.ply", scanPLY[:len(scanPLY)-30])
	got := voxcast(t, "batch cut.ply gone.ply scan.ply --out out --json -- voxelize --size 1")
	if got.status != exitFailed || !strings.Contains(got.stdout, `"ok":1,"skipped":0,"failed":2`) || !strings.Contains(got.stderr, "voxcast: cut.ply: ") {
		t.Errorf("got %+v", got)
	}
	report := reportIn("out/report.jsonl")
	if good := report["scan.ply"]; good["status"] != "ok" || good["voxels"] != 2.0 || good["device"] != "cpu" || good["warnings"] == nil {
		t.Errorf("the good input's line is %v", good)
	}
	for _, input := range []string{"cut.ply", "gone.ply"} {
		if line := report[input]; line["status"] != "failed" || !strings.Contains(fmt.Sprint(line["error"]), input) {
			t.Errorf("the line of %s is %v", input, line)
		}
	}
}

func TestBatchRedoesWorkWhenItsOptionsChange(t *testing.T) {
	inFolder(t)
	redoes := func(want int, flags string) {
		t.Helper()
		voxcast(t, "batch mesh.ply --out out --json -- cast "+flags).printed(t, map[string]any{"ok": want, "skipped": 1 - want})
	}
	redoes(1, "--rays rays.npy --tfar 9")
	redoes(0, "--tfar=9 --rays rays.npy")
	redoes(1, "--rays rays.npy --tfar 8")
	check(format.Write(t.Context(), "rays.npy", geom.NewArray([]float32{1.5, 0.5, 5, 0, 0, -1}, 1, 6)))
	redoes(1, "--rays rays.npy --tfar 8")
}

func TestShardsMakeTheWhole(t *testing.T) {
	inFolder(t)
	writeScans("in/a", 6, 50)
	writeScans("in/b", 4, 60)
	voxcast(t, "batch in --out whole --json -- voxelize --size 1").printed(t, map[string]any{"ok": 10})
	t.Setenv("VOXCAST_SHARD_COUNT", "3")
	var inputs []string
	for index := range 3 {
		t.Setenv("JOB_COMPLETION_INDEX", fmt.Sprint(index))
		result := voxcast(t, "batch in --out parts --json -- voxelize --size 1").succeeded(t)
		inputs = slices.AppendSeq(inputs, maps.Keys(reportIn(result["report"].(string))))
	}
	if len(inputs) != 10 || !maps.Equal(archivesIn("whole"), archivesIn("parts")) {
		t.Errorf("the shards took %q, and wrote %d files", inputs, len(archivesIn("parts")))
	}
}

func TestBatchSurvivesItsDevices(t *testing.T) {
	inFolder(t)
	requireGPU(t)
	writeScans("in", 12, 500)
	const job = " --json -- voxelize --size 1"
	voxcast(t, "batch in --out cpu"+job).succeeded(t)
	voxcast(t, "batch in --out gpu --device gpu"+job).printed(t, map[string]any{"ok": 12})
	for input, line := range reportIn("gpu/report.jsonl") {
		if !strings.HasPrefix(line["device"].(string), "gpu:") {
			t.Errorf("%s ran on %v", input, line["device"])
		}
	}
	voxcastWith(losing(t.Context(), 99, 2), "batch in --out again --device gpu"+job).failed(t, exitFailed, "lost twice", "go on from here")
	voxcastWith(losing(t.Context(), 1, 2), "batch in --out again --device gpu"+job).noted(t, "opened again")
	voxcastWith(losing(t.Context(), 99, 2), "batch in --out both --device cpu,gpu"+job).printed(t, map[string]any{"ok": 12, "shares": map[string]any{"cpu": 1}})
	for _, folder := range []string{"gpu", "again", "both"} {
		if !maps.Equal(archivesIn("cpu"), archivesIn(folder)) {
			t.Errorf("the outputs in %s differ from those of cpu", folder)
		}
	}
}

func TestBatchReplacesOnlyWhatItMade(t *testing.T) {
	inFolder(t)
	writeText("scan.las", "another survey")
	const line = "batch scan.ply mesh.ply --out . --ext las --json "
	if got := voxcast(t, line+"-- convert"); got.status != exitFailed || !strings.Contains(got.stdout, `"ok":1,"skipped":0,"failed":1`) ||
		!strings.Contains(got.stderr, "scan.las is there already") || string(must(os.ReadFile("scan.las"))) != "another survey" {
		t.Errorf("got %+v", got)
	}
	voxcast(t, line+"--overwrite -- convert").printed(t, map[string]any{"ok": 1, "skipped": 1})
}

func TestBatchListsTheOutputsThatItDoesNotAccountFor(t *testing.T) {
	inFolder(t)
	lists := func(words string, want ...string) outcome {
		t.Helper()
		for i, name := range want {
			want[i] = filepath.Join("out", name)
		}
		return voxcast(t, "batch --out out --json "+words+" -- convert").printed(t, map[string]any{"unaccounted": want})
	}
	lists("scan.ply mesh.ply")
	lists("scan.ply", "mesh.npz").noted(t, "mesh.npz")
	lists("scan.ply --ext ply", "mesh.npz", "scan.npz")
	check(os.Remove("out/scan.ply"))
	lists("scan.ply out/mesh.npz")
}
