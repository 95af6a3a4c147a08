package cli

import (
	"os"
	"strings"
	"testing"
)

// markedScan is a small triangle in one voxel, and three points in two others.
const markedScan = "v 0.25 0.25 0.5\nv 0.75 0.25 0.5\nv 0.25 0.75 0.5\nv 5 5 5\nv 5.5 5 5\nv 7 5 5\nf 1 2 3\np 4 5 6\n"

func TestPointsBesideTrianglesAreKeptOrCounted(t *testing.T) {
	inFolder(t)
	writeText("marked.obj", markedScan)
	voxcast(t, "grid marked.obj --size 1 --origin 0,0,0 --json").printed(t, map[string]any{"voxels": 3, "triangles": 1})
	voxcast(t, "transform marked.obj --translate 1,0,0 then grid --size 1 --origin 0,0,0 -o moved.npz --json").succeeded(t)
	voxcast(t, "info moved.npz --json").printed(t, map[string]any{"voxels": 3})
	for _, command := range []string{"render marked.obj -o a.png", "cast marked.obj --projection orthographic"} {
		voxcast(t, command+" --size 0.25 --image 8x8 --json").printed(t, map[string]any{"voxels": 3, "points": 3, "triangles": 1})
	}
	voxcast(t, "distance marked.obj --resolution 2 --json").noted(t, "marked.obj has 3 points beside its triangles")
	voxcast(t, "convert marked.obj -o a.ply --json").printed(t, map[string]any{"lost": []string{"which vertices are points beside the faces"}})
}

func TestAFoldersPaperworkIsTakenIfItIsACloudAndElseCounted(t *testing.T) {
	inFolder(t)
	check(os.Mkdir("site", 0o755))
	for name, content := range map[string]string{
		"a.xyz": "1 2 3\n", "calibration_field.txt": "4 5 6\n7 8 9\n", "notes.txt": "x y z\n1 1 1\n",
		"README.txt": "Flown in May.\n", "times.txt": "0.1\n0.2\n", "photo.jpg": "?",
		"poses.txt":         strings.Repeat("1 0 0 4 0 1 0 5 0 0 1 6\n", 40),
		"calib.txt":         "P0: 700 0 600 0 0 700 180 0 0 0 1 0\nP1: 700 0 600 -380 0 700 180 0 0 0 1 0\n",
		"calib_camera.txt":  "700 0 600\n0 700 180\n0 0 1\n",
		"calib_scanner.txt": "2 0 0 1\n0 2 0 1\n0 0 2 1\n0 0 0 1\n",
	} {
		writeText("site/"+name, content)
	}
	voxcast(t, "grid site --size 1 --json").printed(t, map[string]any{"points": 4}).noted(t, "left out 7 files", "README.txt")
	if result := voxcast(t, "batch site --out out -- convert"); !strings.Contains(result.stderr, "left out 7 files") {
		t.Errorf("batch said %q", result.stderr)
	}
}

func TestAFilesWarningsReachEveryKindOfCommand(t *testing.T) {
	inFolder(t)
	writeText("short.pts", "1\n1 2 3\n4 5 6\n")
	writeText("pose.txt", "1 0 0 0 0 1 0 0 0 0 1 0\n")
	for _, command := range []string{"info", "downsample --size 1", "occupancy --size 1 --poses pose.txt"} {
		voxcast(t, command+" short.pts --json").noted(t, "short.pts has 1 point past a count")
	}
}

func TestTheFolderOfABatchIsReadWithoutAWordOnItsReports(t *testing.T) {
	inFolder(t)
	writeText("a.xyz", "1 2 3\n")
	for _, shard := range []string{"0/1", "0/2", "1/2"} {
		voxcast(t, "batch a.xyz --out out --ext ply --json --shard "+shard+" -- convert").succeeded(t)
	}
	if run := voxcast(t, "info out"); run.stderr != "" || !strings.Contains(run.stdout, "1 finite") {
		t.Errorf("got %+v, want one point and no warning", run)
	}
}
